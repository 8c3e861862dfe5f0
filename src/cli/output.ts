/** Prints rows as a table for people, or as CSV or JSON for programs. */
import { type CsvCell, writeCsv } from "../formats/write-csv.js";
import type { Format } from "./flags.js";
import { note, printable, printableJson, printableLines, type Style, styled, write } from "./terminal.js";
import { localTime, utcTime } from "./times.js";

/**
 * Rows are printed in pages to bound memory. Small pages are quicker, but a table needs many rows to size its
 * columns.
 */
const PAGE_ROWS: Readonly<Record<Format, number>> = { table: 2000, csv: 100, json: 100 };

/** A Date is local time in a table, and RFC 3339 in UTC elsewhere. */
export type Cell = CsvCell | Date;

export interface Column<Row> {
  /** The name is in snake case. It is the CSV header, the JSON key and, in capitals, the table's heading. */
  readonly name: string;
  readonly value: (row: Row) => Cell;
  /** A table shows this in place of the value. */
  readonly show?: (row: Row) => Cell;
  readonly style?: (row: Row) => Style | undefined;
  /** "people" shows the column only in tables, "programs" only in CSV and JSON, and "json" only in JSON. */
  readonly only?: "people" | "programs" | "json";
}

export interface Listing<Row> {
  readonly columns: readonly Column<Row>[];
  /** Gives a row's JSON. By default that is an object with a key for each column. */
  readonly json?: (row: Row) => unknown;
  /** This message is printed in place of a table with no rows. */
  readonly empty?: string;
}

/** Turns each page of rows into text. `end` gives whatever must follow the last. */
export interface Renderer<Row> {
  page(rows: readonly Row[]): string;
  end(): string;
}

export async function printRows<Row>(
  format: Format,
  listing: Listing<Row>,
  rows: Iterable<Row> | AsyncIterable<Row>,
): Promise<void> {
  const renderer = { table: tableRenderer, csv: csvRenderer, json: jsonRenderer }[format](listing);
  const page: Row[] = [];
  let isEmpty = true;
  const flush = (): Promise<void> => {
    isEmpty &&= page.length === 0;
    return write(renderer.page(page.splice(0)));
  };
  if (Symbol.iterator in rows) {
    for (const row of rows) if (page.push(row) === PAGE_ROWS[format]) await flush();
  } else {
    for await (const row of rows) if (page.push(row) === PAGE_ROWS[format]) await flush();
  }
  await flush();
  await write(renderer.end());
  if (isEmpty && format === "table" && listing.empty) note(listing.empty);
}

/** Prints one row as `printRows` would, except that its JSON is an object and not a list. */
export function printRow<Row>(format: Format, listing: Listing<Row>, row: Row): Promise<void> {
  return format === "json" ? printJson(jsonOf(listing, row)) : printRows(format, listing, [row]);
}

export function printJson(value: unknown): Promise<void> {
  return write(`${printableJson(value, 2)}\n`);
}

export function forPeople<Row>({ columns }: Listing<Row>): Column<Row>[] {
  return columns.filter(({ only = "people" }) => only === "people");
}

function forPrograms<Row>({ columns }: Listing<Row>): Column<Row>[] {
  return columns.filter(({ only }) => only !== "people");
}

function asData(cell: Cell): CsvCell {
  return cell instanceof Date ? utcTime(cell.getTime()) : cell;
}

function jsonOf<Row>(listing: Listing<Row>, row: Row): unknown {
  if (listing.json) return listing.json(row);
  return Object.fromEntries(
    forPrograms(listing).map(({ name, value }) => [name, asData(value(row)) ?? null]),
  );
}

function jsonRenderer<Row>(listing: Listing<Row>): Renderer<Row> {
  let count = 0;
  return {
    page: (rows) =>
      rows.map((row) => `${count++ === 0 ? "[" : ","}\n  ${printableJson(jsonOf(listing, row))}`).join(""),
    end: () => (count === 0 ? "[]\n" : "\n]\n"),
  };
}

export function csvRenderer<Row>(listing: Listing<Row>): Renderer<Row> {
  const columns = forPrograms(listing).filter(({ only }) => only !== "json");
  const header: CsvCell[][] = [columns.map(({ name }) => name)];
  return {
    page: (rows) =>
      printableLines(
        writeCsv([...header.splice(0), ...rows.map((row) => columns.map(({ value }) => asData(value(row))))]),
      ),
    end: () => "",
  };
}

export function asShown(cell: Cell): string {
  if (cell instanceof Date) return localTime(cell.getTime());
  if (typeof cell === "boolean") return cell ? "yes" : "no";
  return printable(String(cell ?? ""));
}

/** Columns only ever widen, and the heading is repeated when one does. */
export function tableRenderer<Row>(listing: Listing<Row>): Renderer<Row> {
  const columns = forPeople(listing);
  const headings = columns.map(({ name }) => name.toUpperCase().replaceAll("_", " "));
  let widths: number[] = [];
  const line = (cells: string[], styleOf: (index: number) => Style | undefined): string => {
    const padded = cells.map(
      (cell, index) => styled(styleOf(index), cell) + " ".repeat((widths[index] ?? 0) - cell.length),
    );
    return `${padded.join("  ").trimEnd()}\n`;
  };
  return {
    page(rows) {
      if (rows.length === 0) return "";
      const cells = rows.map((row) => columns.map(({ value, show = value }) => asShown(show(row))));
      const before = widths.join();
      widths = headings.map((heading, index) =>
        cells.reduce(
          (width, row) => Math.max(width, row[index]?.length ?? 0),
          widths[index] ?? heading.length,
        ),
      );
      const lines = rows.map((row, at) => line(cells[at] ?? [], (index) => columns[index]?.style?.(row)));
      return (widths.join() === before ? "" : line(headings, () => "bold")) + lines.join("");
    },
    end: () => "",
  };
}
