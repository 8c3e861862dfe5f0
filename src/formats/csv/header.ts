import { parse } from "csv-parse/sync";
import { plainName } from "../../clinical/codes/chart-names.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { findCode } from "../../clinical/codes/vocabulary.js";
import { quote } from "../../clinical/input.js";
import { linesOf } from "../lines.js";
import { UnreadableFile } from "../observation-file.js";
import { findMeasure, type Measure } from "./measures.js";

export const MAX_COLUMNS = 2000;
export const MAX_TITLE_LINES = 50;
const MAX_HEADER_LENGTH = 100_000;
const DELIMITERS = [",", ";", "\t", "|"];

/** Where a file has two names for one role, the earlier in its list is taken. */
export const ROLE_NAMES = {
  encounter:
    "encounterid encounter encounterno encounternumber visitid visitnumber visitno visit stayid icustayid stay " +
    "admissionid admission hadmid csn episodeid spellid caseid hospitalizationid",
  patient: "patientid patient patientno patientnumber subjectid subject mrn nhsnumber hospitalnumber pid",
  ward: "wardid ward wardname",
  bed: "bed bedid bedno bednumber",
  time:
    "observedat observationtime observationdatetime obstime obsdatetime effectivedatetime measuredat takenat " +
    "charttime datetime dateandtime timestamp time recordedat recordedtime recorded observed when at timeofday " +
    "recordeddttm labcollectdttm",
  date: "date observationdate obsdate chartdate",
  code:
    "code loinc loinccode observationcode parameter measurement measure vital vitalsign observation variable test item label type name " +
    "vitalcategory labcategory assessmentcategory",
  value:
    "value valuenum numericvalue result resultvalue reading val vitalvalue labvaluenumeric numericalvalue",
  text: "text valuetext textvalue labvalue categoricalvalue",
  unit: "unit units uom valueuom unitofmeasure referenceunit",
  source: "source device",
  id: "id observationid",
  absentReason: "absentreason dataabsentreason",
  correction: "correction",
  birthDate: "birthdate dateofbirth dob born bornon birthday patientdob patientbirthdate",
  pregnant: "pregnant ispregnant currentlypregnant pregnancystatus pregnancy",
  gaveBirthOn: "gavebirthon gavebirth deliverydate dateofdelivery deliveredon deliverydatetime",
};

export type ColumnRole = keyof typeof ROLE_NAMES;
const LONG_ONLY: readonly ColumnRole[] = ["code", "value", "text", "unit", "absentReason"];

export interface Header {
  readonly delimiter: string;
  readonly names: readonly string[];
  readonly line: number;
  /** Where the header's line starts in the text. */
  readonly offset: number;
  readonly columns: Readonly<Partial<Record<ColumnRole, number>>>;
  /** The wide form has a column for each vital sign. In the long form this is empty. */
  readonly measures: readonly (Measure & { readonly column: number; readonly unitColumn?: number })[];
  /** These columns have the heading of an earlier measure. Nothing says what they hold, so they are not read. */
  readonly repeated: readonly number[];
  /** The time column's heading says "UTC". */
  readonly inUtc: boolean;
}

type Layout = Pick<Header, "columns" | "measures" | "repeated" | "inUtc">;

/** Yields each line that could be the header, split by each delimiter in turn. */
export function* possibleHeaders(text: string): Generator<Omit<Header, keyof Layout>> {
  let tried = 0;
  for (const { content, line, offset } of linesOf(text)) {
    if (++tried > MAX_TITLE_LINES) break;
    if (content.length > MAX_HEADER_LENGTH) continue;
    for (const delimiter of DELIMITERS) {
      const names = splitLine(content, delimiter);
      if (names.length > MAX_COLUMNS)
        throw new UnreadableFile(`line ${line} has more than ${MAX_COLUMNS} columns`);
      yield { delimiter, names, line, offset };
    }
  }
}

/** The header is the first line that, under some delimiter, says whose, when and what. */
export function findHeader(text: string, vocabulary: Vocabulary, isOfOnePatient = false): Header {
  let nearest: { line: number; lacking: string[] } | undefined;
  for (const header of possibleHeaders(text)) {
    const layout = layoutOf(header.names, vocabulary, isOfOnePatient);
    const lacking = lackingFrom(layout, isOfOnePatient);
    if (lacking.length === 0) return refuseRepeats({ ...layout, ...header });
    if (lacking.length < (nearest?.lacking.length ?? (isOfOnePatient ? 2 : 3)))
      nearest = { line: header.line, lacking };
  }
  if (nearest) {
    throw new UnreadableFile(
      `the header on line ${nearest.line} has no column for ${nearest.lacking.join(", or for ")}`,
    );
  }
  throw new UnreadableFile(
    `the file is not FHIR JSON or HL7 v2, and its first ${MAX_TITLE_LINES} lines hold no CSV header such as ` +
      "encounter_id,observed_at,code,value,unit",
  );
}

function splitLine(content: string, delimiter: string): string[] {
  const options = { delimiter, relax_quotes: true, ltrim: true, skip_records_with_error: true };
  return (parse(content, options)[0] ?? []).map(cleanCell);
}

/** A quote after a space is no quote to a CSV parser, though it is to the person who typed it. */
export function cleanCell(cell: string | undefined): string {
  const text = cell?.trim() ?? "";
  if (!text.endsWith('"')) return text;
  return /^=?"(.*)"$/.exec(text)?.[1]?.trim() ?? text;
}

function layoutOf(names: readonly string[], vocabulary: Vocabulary, isOfOnePatient: boolean): Layout {
  const plain = names.map(plainName);
  const bare = plain.map((name) => name.replace(/(?:utc|gmt|local|yyyymmdd|yn|yesno)$/, ""));
  const columns: Partial<Record<ColumnRole, number>> = {};
  for (const role of Object.keys(ROLE_NAMES) as ColumnRole[]) {
    const name = ROLE_NAMES[role].split(" ").find((candidate) => bare.includes(candidate));
    if (name !== undefined) columns[role] = bare.indexOf(name);
  }
  if (!isOfOnePatient && (columns.encounter ?? columns.patient ?? columns.bed) === undefined) {
    columns.encounter = columns.id;
    columns.id = undefined;
  }
  const inUtc = /(?:utc|gmt)$/.test(plain[columns.time ?? columns.date ?? -1] ?? "");
  const byName = new Map(plain.map((name, column) => [name, column]));
  const found = names.flatMap((name, column) => {
    const measure = findMeasure(name, vocabulary);
    const unitColumn = byName.get(`${plain[column]}unit`) ?? byName.get(`${plain[column]}units`);
    return measure ? [{ ...measure, column, unitColumn }] : [];
  });
  const isFirst = ({ column }: { column: number }): boolean => plain.indexOf(plain[column] ?? "") === column;
  const measures = found.filter(isFirst);
  const repeated = found.filter((each) => !isFirst(each)).map(({ column }) => column);
  // A wide file may well have columns called "name" and "result" beside its vital signs.
  const hasCodeAndValue = columns.code !== undefined && (columns.value ?? columns.text) !== undefined;
  // A code that a later release adds must not turn a long file, with a column such as "dialysis", into a wide one.
  const firstMeasures = measures.filter(({ code }) => !findCode(code, vocabulary)?.definition.since);
  if (hasCodeAndValue && (firstMeasures.length < 2 || byName.has("code")))
    return { columns, measures: [], repeated: [], inUtc };
  for (const role of LONG_ONLY) columns[role] = undefined;
  return { columns, measures, repeated, inUtc };
}

function lackingFrom({ columns, measures }: Layout, isOfOnePatient: boolean): string[] {
  const hasBed = columns.ward !== undefined && columns.bed !== undefined;
  const lacking: string[] = [];
  if ((columns.encounter ?? columns.patient) === undefined && !hasBed && !isOfOnePatient)
    lacking.push("encounter_id (or patient_id; for one patient's file, give --patient or --encounter)");
  if ((columns.time ?? columns.date) === undefined) lacking.push("observed_at");
  if (columns.code === undefined && measures.length === 0)
    lacking.push("code and value (or a vital sign, such as hr)");
  return lacking;
}

function refuseRepeats(header: Header): Header {
  const plain = header.names.map(plainName);
  for (const column of Object.values(header.columns)) {
    if (column !== undefined && plain.lastIndexOf(plain[column] ?? "") !== column) {
      throw new UnreadableFile(
        `the header on line ${header.line} has two columns named ${quote(header.names[column] ?? "")}; remove one`,
      );
    }
  }
  return header;
}
