import { plainName } from "../../clinical/codes/chart-names.js";
import { quote } from "../../clinical/input.js";
import { MAX_TITLE_LINES, possibleHeaders } from "../csv/header.js";
import type { HeaderLine } from "../csv/records.js";
import { UnreadableFile } from "../observation-file.js";
import { looksLikeDate } from "./shift-times.js";

/** Where a file has two names for one column, the earlier in its list is taken. */
const COLUMN_NAMES = {
  personId:
    "personid userid username login staffid staffnumber staffno employeeid employeenumber employeeno " +
    "assignmentnumber assignmentno payrollnumber payrollno esrnumber id",
  email: "email emailaddress mail",
  name: "name fullname staffname employeename personname staffmember person staff employee clinician who",
  firstName: "firstname forename forenames givenname",
  lastName: "lastname surname familyname",
  contact:
    "contact contactnumber contactno bleep bleepnumber bleepno pager pagernumber phone phonenumber phoneno " +
    "mobile mobilenumber telephone tel extension ext",
  level: "level escalation role jobrole jobtitle position designation post job grade stafftype band",
  inCharge: "incharge nic nurseincharge",
  ward: "wardid wardids ward wards wardname unit department dept location area",
  beds: "beds bed bednumbers bednos bedrange allocation allocatedbeds",
  shared: "shared",
  date: "date shiftdate dutydate startdate workdate rotadate day",
  endDate: "enddate finishdate",
  start: "startsat start starttime starts shiftstart startdatetime from timefrom begin begins on timein in",
  end: "endsat end endtime ends shiftend enddatetime finish finishtime finishes until to timeto off timeout out",
  times: "times time shifttimes shifttime shifthours",
  shift: "shift shiftcode shifttype shiftname duty code hours",
  status: "status absence",
};

export type ColumnName = keyof typeof COLUMN_NAMES;

export interface RotaHeader extends HeaderLine {
  readonly names: readonly string[];
  readonly columns: Readonly<Partial<Record<ColumnName, number>>>;
  /** A grid has a row for each person and a column for each date. Any other rota has a row for each shift. */
  readonly isGrid: boolean;
}

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|[a-z]*day)?\d*$/;

/** The header is the first line that, under some delimiter, says who and when. */
export function findRotaHeader(text: string, idColumn: string | undefined): RotaHeader {
  let nearest: string | undefined;
  for (const candidate of possibleHeaders(text)) {
    const { names, line } = candidate;
    const plain = names.map((name) => plainName(name.replace(/\(.*\)/, "")));
    const columns: Partial<Record<ColumnName, number>> = {};
    for (const column of Object.keys(COLUMN_NAMES) as ColumnName[]) {
      const name = COLUMN_NAMES[column].split(" ").find((each) => plain.includes(each));
      if (name !== undefined) columns[column] = plain.indexOf(name);
    }
    const idAt = idColumn === undefined ? -1 : names.map(plainName).indexOf(plainName(idColumn));
    if (idAt >= 0) columns.personId = idAt;
    const hasTimes = (columns.start ?? columns.times ?? columns.shift) !== undefined;
    const days = names.filter((name, at) => looksLikeDate(name) || WEEKDAY.test(plain[at] ?? ""));
    const isGrid = !hasTimes && days.length > 0;
    const hasPerson = (columns.personId ?? columns.email ?? columns.name ?? columns.lastName) !== undefined;
    if (hasPerson && (hasTimes || isGrid)) {
      if (idColumn !== undefined && idAt < 0)
        throw new UnreadableFile(`the header on line ${line} has no column named ${quote(idColumn)}`);
      const twice = Object.values(columns).find((at) => plain.lastIndexOf(plain[at] ?? "") !== at);
      if (twice !== undefined)
        throw new UnreadableFile(
          `the header on line ${line} has two columns named ${quote(names[twice] ?? "")}; remove one`,
        );
      return { ...candidate, columns, isGrid };
    }
    if (Object.keys(columns).length + days.length >= 2 && (hasPerson || hasTimes || isGrid))
      nearest ??= `the header on line ${line} has no column for ${
        hasPerson ? "the start and end, the shift, or a date such as 4 Jan" : "the person's name or person_id"
      }`;
  }
  throw new UnreadableFile(
    nearest ??
      `the file's first ${MAX_TITLE_LINES} lines hold no header such as name,role,ward,date,start,end`,
  );
}
