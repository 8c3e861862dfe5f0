/** Reads a CSV file that has a row for each encounter, with the time of its outcome if it had one. */

import { plainName } from "../clinical/codes/chart-names.js";
import { Problem, quote } from "../clinical/input.js";
import { DayAndMonthReader } from "../formats/csv/dates.js";
import {
  cleanCell,
  type Header,
  MAX_TITLE_LINES,
  possibleHeaders,
  ROLE_NAMES,
} from "../formats/csv/header.js";
import { type CsvText, forEachRecord } from "../formats/csv/records.js";
import { TimeColumn } from "../formats/csv/time-column.js";
import { type DateOrder, type ReadOptions, UnreadableFile } from "../formats/observation-file.js";
import { checkTimezone, openCsv } from "../formats/read-file.js";
import { WallClock } from "../formats/wall-clock.js";

/** The first of these headings that the file has is used. A patient's id names a stay that has no id of its own. */
const STAY_HEADINGS = `${ROLE_NAMES.encounter} ${ROLE_NAMES.patient} id`.split(" ");
/** Spreadsheets, R, pandas and databases write an empty cell in these ways. */
const NO_OUTCOME = /^(?:|-|\.|#?n\/?a|nan|nat|null|none|no|false|0|\\n)$/i;
const YES = /^(?:1|1\.0|y|yes|true)$/i;

export interface OutcomesFile {
  /** The time of each encounter's outcome. If it has several, this is the earliest. */
  readonly times: Map<string, number | undefined>;
  /** The encounters of these rows are left out of `times`, because the time of their first outcome is unknown. */
  readonly unreadable: readonly { readonly line: number; readonly problem: Problem }[];
}

type TimeOptions = Pick<ReadOptions, "timezone" | "dateOrder">;

export async function readOutcomesFile(
  path: string,
  column: string,
  options: TimeOptions,
): Promise<OutcomesFile> {
  checkTimezone(options.timezone);
  try {
    return await readOutcomes(await openCsv(path), column, options);
  } catch (error) {
    throw error instanceof UnreadableFile ? new UnreadableFile(`--outcomes: ${error.message}`) : error;
  }
}

async function readOutcomes(text: CsvText, column: string, options: TimeOptions): Promise<OutcomesFile> {
  const header = headerOf(text.head, column);
  const clock = new WallClock(header.inUtc ? "UTC" : options.timezone);
  const read = async (order: DateOrder | undefined): Promise<OutcomesFile> => {
    const days = new DayAndMonthReader(order);
    const times = new TimeColumn(clock, days);
    const file = await readRows(text, header, times);
    if (days.orderLearned()) return read(days.orderLearned());
    const need = file.unreadable.find(({ problem }) => problem === times.unmetNeed);
    if (need) throw new UnreadableFile(`line ${need.line}: ${need.problem.message}`);
    return file;
  };
  const file = await read(options.dateOrder);
  const [first] = file.unreadable;
  if (first && [...file.times.values()].every((at) => at === undefined))
    throw new UnreadableFile(
      `no time in ${quote(column)} can be read; line ${first.line}: ${first.problem.message}`,
    );
  return file;
}

function headerOf(text: string, column: string): Header {
  let nearest: readonly string[] | undefined;
  for (const header of possibleHeaders(text)) {
    const plain = header.names.map(plainName);
    const encounter = STAY_HEADINGS.map((name) => plain.indexOf(name)).find((index) => index >= 0);
    if (encounter === undefined) continue;
    nearest ??= header.names;
    const wanted = plainName(column);
    const bare = plain.includes(wanted) ? plain : plain.map((name) => name.replace(/(?:utc|gmt|local)$/, ""));
    const time = bare.indexOf(wanted);
    if (time === -1) continue;
    if (bare.lastIndexOf(wanted) !== time)
      throw new UnreadableFile(`line ${header.line} has two columns named ${quote(column)}; remove one`);
    return {
      ...header,
      columns: { encounter, time },
      measures: [],
      repeated: [],
      inUtc: /(?:utc|gmt)$/.test(plain[time] ?? ""),
    };
  }
  throw new UnreadableFile(
    nearest
      ? `there is no column ${quote(column)}; the columns are ${nearest.map(quote).join(", ")}`
      : `the first ${MAX_TITLE_LINES} lines hold no header with an encounter_id column`,
  );
}

async function readRows(text: CsvText, header: Header, column: TimeColumn): Promise<OutcomesFile> {
  const times = new Map<string, number | undefined>();
  const unreadable: { line: number; problem: Problem }[] = [];
  const unknown = new Set<string>();
  await forEachRecord(text, header, (record, line) => {
    const cells = record.map(cleanCell);
    const [id = "", cell = ""] = [cells[header.columns.encounter ?? 0], cells[header.columns.time ?? 0]];
    if (id === header.names[header.columns.encounter ?? 0] || cells.every((each) => each === "")) return;
    const at = problemOf(cells, header, id, cell) ?? (NO_OUTCOME.test(cell) ? undefined : column.read(cell));
    if (at instanceof Problem) {
      unreadable.push({ line, problem: at });
      unknown.add(id);
    } else times.set(id, at === undefined ? times.get(id) : Math.min(at, times.get(id) ?? at));
  });
  for (const id of unknown) times.delete(id);
  return { times, unreadable };
}

function problemOf(
  cells: readonly string[],
  { names }: Header,
  id: string,
  cell: string,
): Problem | undefined {
  if (id === "") return new Problem("encounter_id", "missing", "the row names no encounter");
  if (cells.slice(names.length).some((each) => each !== ""))
    return new Problem(
      "observed_at",
      "invalid",
      "the row has more cells than the header; quote any that holds the delimiter",
    );
  if (YES.test(cell))
    return new Problem(
      "observed_at",
      "invalid",
      `${quote(cell)} does not say when; the column must hold the outcome's time`,
    );
  return undefined;
}
