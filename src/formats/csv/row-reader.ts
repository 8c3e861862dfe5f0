import { findAbsentReason } from "../../clinical/codes/answers.js";
import { plainName } from "../../clinical/codes/chart-names.js";
import { codingOf, standardKey } from "../../clinical/codes/coding.js";
import { type Correction, Problem, quote } from "../../clinical/input.js";
import { passOver } from "../../clinical/passed-over.js";
import { NO_READING } from "../../clinical/patient-details.js";
import { ObservationFile, type ReadOptions } from "../observation-file.js";
import { unscored } from "../terminology/codings.js";
import type { NamedResult } from "../terminology/results.js";
import { type CellReader, isNoResult, isNothing } from "./cell-result.js";
import type { DetailColumns } from "./detail-columns.js";
import { cleanCell, type Header } from "./header.js";
import { findMeasure, type Measure } from "./measures.js";
import type { TimeColumn } from "./time-column.js";

const MAX_REMEMBERED_CODES = 10_000;
const MAX_REMEMBERED_NAMES = 100_000;
/** This does not match "0.25", which is how a spreadsheet writes six o'clock. */
const STARTS_WITH_TIME_OF_DAY =
  /^(?!0\.)(?:\d\d?[:h]\d\d|\d\d?\.\d\d(?![./]\d{2,4} )|\d{4}$|\d\d? ?[ap]\.?m)/i;

type RowMeasure = Measure & { readonly isUnscored?: boolean };

function nameIn(cell: string | undefined): string | undefined {
  const name = cleanCell(cell);
  return isNothing(name) ? undefined : name;
}

/** Turns the rows under one header into observations. */
export class RowReader {
  readonly file: ObservationFile;
  readonly #measures = new Map<string, RowMeasure>();
  /** Ids and units repeat on most rows, so each is cleaned once. */
  readonly #names = new Map<string, string | undefined>();
  readonly #unread: { column: number; filled: number }[];
  /** CLIF's categories come from a list, so one that is unknown is no slip of the keyboard. */
  readonly #hasListedCodes: boolean;
  /** Some programs end each row with a delimiter, so the first row's width is allowed if its extra cells are empty. */
  #paddedWidth: number | undefined;

  constructor(
    private readonly header: Header,
    private readonly times: TimeColumn,
    private readonly details: DetailColumns,
    private readonly results: CellReader,
    private readonly options: ReadOptions,
  ) {
    this.file = new ObservationFile(header.measures.length > 0 ? "csv-wide" : "csv-long");
    const read = new Set([
      ...Object.values(header.columns),
      ...header.measures.flatMap(({ column, unitColumn }) => [column, unitColumn]),
    ]);
    this.#unread = header.names.flatMap((_, column) => (read.has(column) ? [] : [{ column, filled: 0 }]));
    for (const column of header.repeated) {
      const message = `column ${column + 1} repeats the heading ${quote(header.names[column] ?? "")}, and was not read; rename it`;
      this.file.add(header.line, new Problem("code", "conflict", message));
    }
    this.#hasListedCodes = plainName(header.names[header.columns.code ?? -1] ?? "").endsWith("category");
  }

  read(cells: readonly string[], line: number, spansLines: boolean): void {
    if (this.#holdsNoData(cells)) return;
    if (spansLines) this.#reportSwallowedRows(cells, line);
    const at = this.#checkWidth(cells) ?? this.times.read(this.#timeOf(cells));
    if (at instanceof Problem) {
      this.file.add(line, at);
      return;
    }
    for (const unread of this.#unread) if (cleanCell(cells[unread.column]) !== "") unread.filled++;
    const correction = this.#correctionOf(cells);
    if (correction instanceof Problem) {
      this.file.add(line, correction);
      return;
    }
    const { columns } = this.header;
    const isWide = this.file.format === "csv-wide";
    const id = columns.id === undefined ? undefined : nameIn(cells[columns.id]);
    const details = this.details.read(cells, at, (problem) => this.file.add(line, problem));
    const results: (NamedResult | Problem)[] = isWide
      ? this.#wideResults(cells)
      : this.#longResults(cells, correction);
    const hasReading = results.some((result) => !(result instanceof Problem));
    if (details && !hasReading) results.push({ code: NO_READING });
    for (const result of results) {
      if (result instanceof Problem) {
        this.file.add(line, result);
        continue;
      }
      this.file.add(line, {
        encounterId: this.#name(cells, columns.encounter) ?? this.options.encounterId,
        patientId: this.#name(cells, columns.patient) ?? this.options.patientId,
        wardId: this.#name(cells, columns.ward),
        bed: this.#name(cells, columns.bed),
        code: result.code,
        value: result.value,
        text: result.text,
        absentReason: result.absentReason,
        unit: result.unit,
        observedAt: at,
        id: id && (isWide || result.code !== this.#measureOf(cells).code) ? `${id}/${result.code}` : id,
        source: this.#name(cells, columns.source),
        correction,
        details,
      });
    }
  }

  finish(): ObservationFile {
    for (const { column, filled } of this.#unread) {
      const name = this.header.names[column];
      if (name || filled > 0)
        this.file.passOver(passOver("not-read", `column ${name ? quote(name) : column + 1}`), filled);
    }
    return this.file;
  }

  /** Tells whether a row is empty, is a comment, or is the header, which joined files repeat. */
  #holdsNoData(cells: readonly string[]): boolean {
    const first = cleanCell(cells[0]);
    if (first === "" && cells.every((cell) => cleanCell(cell) === "")) return true;
    if (first.startsWith("#") && cells.length < this.header.names.length) return true;
    const { names } = this.header;
    return first === names[0] && names.every((name, column) => cleanCell(cells[column]) === name);
  }

  /** Two stray quotes in a column of notes turn every row between them into one cell. */
  #reportSwallowedRows(cells: readonly string[], line: number): void {
    const { delimiter, names } = this.header;
    const laterLines = cells.flatMap((cell) => cell.split(/\r\n?|\n/).slice(1));
    if (!laterLines.some((text) => text.split(delimiter, names.length).length === names.length)) return;
    const message = `a quote opened here is not closed until line ${line + laterLines.length}, so the rows between were not read`;
    this.file.add(line, new Problem("value", "invalid", message));
  }

  /** A cell too many has moved every later value under the wrong heading. */
  #checkWidth(cells: readonly string[]): Problem | undefined {
    const width = this.header.names.length;
    const isPadded = cells.length > width && cells.slice(width).every((cell) => cell.trim() === "");
    this.#paddedWidth ??= isPadded ? cells.length : width;
    if (cells.length <= width) return undefined;
    if (isPadded && cells.length === this.#paddedWidth) return undefined;
    return new Problem(
      "value",
      "invalid",
      `the row has ${cells.length} cells and the header ${width}; a cell that holds ${quote(this.header.delimiter)} needs quotes`,
    );
  }

  #timeOf(cells: readonly string[]): string {
    const { date, time } = this.header.columns;
    const shown = cleanCell(cells[time ?? date ?? -1]);
    if (date === undefined || time === undefined) return shown;
    if (shown !== "" && !STARTS_WITH_TIME_OF_DAY.test(shown)) return shown;
    // A spreadsheet's date cell often carries a midnight of its own.
    return `${cleanCell(cells[date]).replace(/[ T]0?0:00(?::00)?$/, "")} ${shown}`.trim();
  }

  #correctionOf(cells: readonly string[]): Correction | Problem | undefined {
    const stated = this.#name(cells, this.header.columns.correction);
    if (stated === undefined) return undefined;
    const word = stated.toLowerCase();
    if (word === "amended" || word === "retracted") return word;
    return new Problem("correction", "invalid", `correction is amended or retracted, not ${quote(stated)}`);
  }

  #wideResults(cells: readonly string[]): (NamedResult | Problem)[] {
    const results: (NamedResult | Problem)[] = [];
    for (const { code, unit, column, unitColumn } of this.header.measures) {
      const cell = cleanCell(cells[column]);
      if (cell !== "" && !isNoResult(cell, code, this.options.vocabulary))
        results.push(...this.results.read(code, cell, this.#name(cells, unitColumn) ?? unit));
    }
    return results;
  }

  #longResults(cells: readonly string[], correction: Correction | undefined): (NamedResult | Problem)[] {
    const { columns } = this.header;
    const { code, unit, isUnscored } = this.#measureOf(cells);
    if (isUnscored) {
      this.file.passOver(unscored([codingOf(code)], { unit: this.#name(cells, columns.unit) }));
      return [];
    }
    const resultIn = (column: number | undefined): string | undefined => {
      const text = column === undefined ? "" : cleanCell(cells[column]);
      return isNoResult(text, code, this.options.vocabulary) ? undefined : text;
    };
    const value = resultIn(columns.value);
    // Programs write "None" in an empty value column, so an answer in the text column comes before it.
    const cell = value === undefined || isNothing(value) ? (resultIn(columns.text) ?? value) : value;
    if (cell !== undefined) return this.results.read(code, cell, this.#name(cells, columns.unit) ?? unit);

    const reason = this.#name(cells, columns.absentReason);
    if (reason !== undefined) {
      const absentReason = findAbsentReason(reason);
      if (absentReason) return this.results.read(code, absentReason, undefined);
      const message = `absent_reason is refused, no-equipment, unknown or unobtainable, not ${quote(reason)}`;
      return [new Problem("absent_reason", "invalid", message)];
    }
    if (correction === "retracted") return this.results.read(code, "unknown", undefined);
    this.file.passOver(passOver("no-result", "rows with no value"));
    return [];
  }

  /** An unknown code that could be a slip of the keyboard goes on as it is, to be refused with its line. */
  #measureOf(cells: readonly string[]): RowMeasure {
    const cell = cells[this.header.columns.code ?? -1] ?? "";
    let measure = this.#measures.get(cell);
    if (measure === undefined) {
      const name = cleanCell(cell);
      const isListed = name !== "" && (this.#hasListedCodes || standardKey(codingOf(name)) !== undefined);
      measure = findMeasure(name, this.options.vocabulary) ?? { code: name, isUnscored: isListed };
      if (this.#measures.size < MAX_REMEMBERED_CODES) this.#measures.set(cell, measure);
    }
    return measure;
  }

  #name(cells: readonly string[], column: number | undefined): string | undefined {
    const cell = column === undefined ? undefined : cells[column];
    if (!cell) return undefined;
    let name = this.#names.get(cell);
    if (name === undefined) {
      name = nameIn(cell);
      if (name === undefined) return undefined;
      if (this.#names.size >= MAX_REMEMBERED_NAMES) this.#names.clear();
      this.#names.set(cell, name);
    }
    return name;
  }
}
