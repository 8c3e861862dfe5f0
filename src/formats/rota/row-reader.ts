import { plainName } from "../../clinical/codes/chart-names.js";
import { Problem, quote } from "../../clinical/input.js";
import { readBeds } from "./beds.js";
import {
  checkDigits,
  isAway,
  isUnfilled,
  isYes,
  NOT_PAGED,
  type RoleLevel,
  readLevel,
  readWards,
  tidyCell,
} from "./cells.js";
import type { ColumnName, RotaHeader } from "./header.js";
import type { RotaFile, RotaOptions } from "./rota-file.js";
import { looksLikeDate, type ShiftTimes, splitRange, type Times } from "./shift-times.js";

/** A flag that gives the hours of E also gives those of Early. */
const SHORT_CODES: Readonly<Record<string, string>> = {
  early: "e",
  late: "l",
  day: "d",
  days: "d",
  longday: "ld",
  night: "n",
  nights: "n",
};

const AWAY = "days off and leave";

interface Row {
  readonly line: number;
  readonly personId: string;
  readonly name: string;
  readonly wardIds: readonly string[];
  cell(column: ColumnName): string;
}

/** Turns a rota's rows into shifts, whether a row is one shift or one person's line of a grid. */
export class RotaRowReader {
  readonly file: RotaFile;
  readonly #roles: ReadonlyMap<string, RoleLevel>;
  readonly #codes: ReadonlyMap<string, string>;
  /** A grid's dates, by column. */
  #dates: readonly (number | Problem | undefined)[] = [];
  /** A spreadsheet saves a merged cell in its first row only. */
  #dateAbove = "";

  constructor(
    private readonly header: RotaHeader,
    private readonly times: ShiftTimes,
    private readonly options: RotaOptions,
  ) {
    const hasNoIds = (header.columns.personId ?? header.columns.email) === undefined;
    this.file = { shifts: [], unreadable: [], passedOver: new Map(), days: new Map(), hasNoIds };
    this.#roles = new Map(options.roles?.map(([name, level]) => [plainName(name), level]));
    this.#codes = new Map(options.shiftCodes?.map(([code, hours]) => [shortCode(code), hours]));
  }

  read(raw: readonly string[], line: number): void {
    const { columns, names, isGrid } = this.header;
    const cells = raw.map(tidyCell);
    if (!cells.some(Boolean)) return;
    const cell = (column: ColumnName): string => cells[columns[column] ?? -1] ?? "";
    const name = cell("name") || `${cell("firstName")} ${cell("lastName")}`.trim();
    const personId = this.file.hasNoIds ? name : cell(columns.personId === undefined ? "email" : "personId");
    const wardIds = cell("ward") ? readWards(cell("ward")) : (this.options.wardIds ?? []);
    const row = { line, personId, name, wardIds, cell };
    const isHeader = Object.values(columns).every(
      (at) => plainName(cells[at] ?? "") === plainName(names[at] ?? ""),
    );
    if (isGrid) this.#readGridRow(row, cells, isHeader);
    else if (!isHeader) this.#readListRow(row, cells);
  }

  #readListRow(row: Row, cells: readonly string[]): void {
    const { cell } = row;
    const filled = cells.filter(Boolean);
    const hasTimes = Boolean(cell("start") || cell("end") || cell("times") || cell("shift"));
    if (filled.length === 1 || (!hasTimes && !cell("level") && !looksLikeDate(cell("date")))) {
      this.#dateAbove = filled.find(looksLikeDate) ?? "";
      this.#passOver("headings and notes");
      return;
    }
    const date = cell("date") || this.#dateAbove;
    this.#dateAbove = date;
    const dated =
      looksLikeDate(cell("start")) && cell("start").length > "00.00".length ? cell("start") : date;
    const day = dated ? this.times.readDay(dated) : undefined;
    this.#noteDay(row, day);
    this.#add(row, () => {
      if ([cell("status"), cell("shift"), cell("times"), cell("start")].some((text) => this.#isAway(text)))
        return AWAY;
      // A start that has its own date needs no other, and may be a form that only a time can have.
      if (day instanceof Problem && dated === date) return day;
      const known = typeof day === "number" ? day : undefined;
      if (!cell("start") && !cell("end")) return this.#hoursOf(cell("times") || cell("shift"), known);
      const endDay = cell("endDate") ? this.times.readDay(cell("endDate")) : undefined;
      return endDay instanceof Problem ? endDay : this.times.read(known, cell("start"), cell("end"), endDay);
    });
  }

  /** Each further week may come under a row of its own dates. */
  #readGridRow(row: Row, cells: readonly string[], isHeader: boolean): void {
    const named = new Set(Object.values(this.header.columns));
    const others = cells.map((text, at) => (named.has(at) ? "" : text));
    const dates = others.filter(looksLikeDate).length;
    if (
      isHeader ||
      (dates > 0 && (!row.cell("level") || !row.name) && dates * 2 > others.filter(Boolean).length)
    ) {
      this.#dates = others.map((text) => (looksLikeDate(text) ? this.times.readDay(text) : undefined));
      return;
    }
    if (/^totals?\b/i.test(row.name) || !(row.name || row.personId)) {
      this.#passOver("headings and notes");
      return;
    }
    if (others.some(Boolean) && this.#dates.every((day) => day === undefined))
      this.#add(
        row,
        () =>
          new Problem("date", "missing", "no heading above this row is a date with its month, such as 4 Jan"),
      );
    for (const [at, day] of this.#dates.entries()) {
      const text = cells[at] ?? "";
      this.#noteDay(row, day);
      if (day === undefined || text === "") continue;
      this.#add(row, () =>
        this.#isAway(text) ? AWAY : day instanceof Problem ? day : this.#hoursOf(text, day),
      );
    }
  }

  #isAway(text: string): boolean {
    return isAway(this.#codes.get(shortCode(text)) ?? text);
  }

  #hoursOf(text: string, day: number | undefined): Times | Problem {
    if (text === "") return new Problem("start", "missing", "the row has no times");
    const range = splitRange(text) ?? splitRange(this.#codes.get(shortCode(text)) ?? "");
    if (range) return this.times.read(day, ...range);
    const cause = `the shift ${quote(text)} has no hours; write them as 07:30-20:00, or give them with --shift`;
    return new Problem("shift", "invalid", cause);
  }

  #add(row: Row, readTimes: () => Times | Problem | typeof AWAY): void {
    const { line, personId, name, wardIds, cell } = row;
    const role = cell("level")
      ? readLevel(cell("level"), this.#roles)
      : (this.options.level ?? readLevel("", this.#roles));
    const times = readTimes();
    const beds = readBeds(cell("beds"));
    const contact = cell("contact") || cell("email");
    const rounded = checkDigits("person_id", personId) ?? checkDigits("contact", cell("contact"));
    const refuse = (problem: Problem): void => {
      const last = this.file.unreadable.at(-1);
      if (last?.line !== line || last.problem.message !== problem.message)
        this.file.unreadable.push({ line, personId: personId || name, problem });
    };
    if (isUnfilled(name || personId, contact !== "")) this.#passOver("unfilled shifts");
    else if (role === NOT_PAGED) this.#passOver("roles that are not paged");
    else if (times === AWAY) this.#passOver(AWAY);
    else if (role instanceof Problem) refuse(role);
    else if (times instanceof Problem) refuse(times);
    else if (beds instanceof Problem) refuse(beds);
    else if (rounded) refuse(rounded);
    else if (wardIds.length === 0)
      refuse(new Problem("ward", "missing", "the row has no ward; add one, or give --ward"));
    else
      this.file.shifts.push({
        ...{ line, name, wardIds, beds, ...times },
        // Agency staff often have no number, and must be paged all the same.
        personId: personId || name,
        contact,
        level: role === "nurse" && isYes(cell("inCharge")) ? "nurse-in-charge" : role,
        isShared: isYes(cell("shared")),
      });
  }

  #noteDay({ wardIds }: Row, day: number | Problem | undefined): void {
    if (typeof day !== "number") return;
    for (const wardId of wardIds) {
      const { first = day, last = day } = this.file.days.get(wardId) ?? {};
      this.file.days.set(wardId, { first: Math.min(first, day), last: Math.max(last, day) });
    }
  }

  #passOver(reason: string): void {
    this.file.passedOver.set(reason, (this.file.passedOver.get(reason) ?? 0) + 1);
  }
}

function shortCode(code: string): string {
  const plain = plainName(code);
  return Object.hasOwn(SHORT_CODES, plain) ? (SHORT_CODES[plain] ?? plain) : plain;
}
