import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { MAX_FILE_ITEMS, UnreadableFile } from "../observation-file.js";
import { type Header, MAX_COLUMNS } from "./header.js";

const MAX_RECORD_BYTES = 1024 * 1024;
const MAX_CELLS = 2 * MAX_COLUMNS;
const LINE_FEED = 0x0a;

/** This is a file's text, which can be read again a piece at a time, with what a first reading found. */
export interface CsvText {
  /** The header is looked for in this first part of the text. */
  readonly head: string;
  readonly breaks: number;
  /** This is an offset in the text, or -1 if it has no quote. */
  readonly lastQuoteAt: number;
  readonly hasCarriageReturns: boolean;
  pieces(): AsyncIterable<string>;
}

export type HeaderLine = Pick<Header, "delimiter" | "line" | "offset">;

type Visit = (cells: string[], line: number, spansLines: boolean) => void;

export async function surveyCsv(head: string, pieces: CsvText["pieces"]): Promise<CsvText> {
  let [offset, breaks, lastQuoteAt, hasCarriageReturns] = [0, 0, -1, false];
  for await (const piece of withBreaksWhole(pieces())) {
    breaks += countBreaks(piece);
    if (piece.includes('"')) lastQuoteAt = offset + piece.lastIndexOf('"');
    hasCarriageReturns ||= piece.includes("\r");
    offset += piece.length;
  }
  return { head, breaks, lastQuoteAt, hasCarriageReturns, pieces };
}

/** Visits the header and each record below it. */
export async function forEachRecord(text: CsvText, header: HeaderLine, visit: Visit): Promise<void> {
  if (text.breaks - header.line > MAX_FILE_ITEMS)
    throw new UnreadableFile(`the file has more than ${MAX_FILE_ITEMS} rows; split it by encounter`);
  await (text.lastQuoteAt >= header.offset ? parseQuoted : splitLines)(text, header, visit);
}

/** With no quotes, a record is a line. Splitting it is several times quicker than a parser. */
async function splitLines(text: CsvText, header: HeaderLine, visit: Visit): Promise<void> {
  let { line } = header;
  let rest = Buffer.alloc(0);
  const take = (bytes: Buffer, start: number, end: number): void => {
    if (end - start > MAX_RECORD_BYTES) throw tooLong(line);
    // A cell keeps the string that it was cut from alive, so each line is decoded by itself.
    visit(bytes.toString("utf8", start, end).split(header.delimiter, MAX_CELLS), line++, false);
  };
  for await (const piece of withBreaksWhole(piecesFrom(text, header.offset))) {
    const bytes = Buffer.concat([
      rest,
      Buffer.from(text.hasCarriageReturns ? piece.replace(/\r\n?/g, "\n") : piece),
    ]);
    let start = 0;
    for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED, start)) {
      take(bytes, start, end);
      start = end + 1;
    }
    rest = bytes.subarray(start);
    if (rest.length > MAX_RECORD_BYTES) throw tooLong(line);
  }
  if (rest.length > 0) take(rest, 0, rest.length);
}

/** Lines are counted here, because csv-parse's `info` option is slow. */
async function parseQuoted(text: CsvText, header: HeaderLine, visit: Visit): Promise<void> {
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: text.hasCarriageReturns ? ["\r\n", "\n", "\r"] : "\n",
    relax_quotes: true,
    relax_column_count: true,
    ltrim: true,
    // max_record_size counts no delimiters, so this is what bounds a row of nothing else.
    ignore_last_delimiters: MAX_CELLS,
    max_record_size: MAX_RECORD_BYTES,
  });
  let { line } = header;
  parser.on("data", (cells: string[]) => {
    try {
      const breaks = cells.reduce((sum, cell) => sum + countBreaks(cell), 0);
      visit(cells, line, breaks > 0);
      line += 1 + breaks;
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  try {
    await pipeline(Readable.from(piecesFrom(text, header.offset)), parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === "CSV_MAX_RECORD_SIZE") throw tooLong(line, ", or opens a quote that is never closed");
    throw new UnreadableFile(`the row on line ${line} opens a quote that is never closed`);
  }
}

function tooLong(line: number, otherwise = ""): UnreadableFile {
  return new UnreadableFile(`the row on line ${line} is longer than 1 MiB${otherwise}`);
}

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  for (let at = text.indexOf("\r"); at >= 0; at = text.indexOf("\r", at + 1))
    if (text[at + 1] !== "\n") count++;
  return count;
}

async function* piecesFrom(text: CsvText, offset: number): AsyncGenerator<string> {
  let toSkip = offset;
  for await (const piece of text.pieces()) {
    if (piece.length > toSkip) yield piece.slice(toSkip);
    toSkip = Math.max(0, toSkip - piece.length);
  }
}

/** A CRLF that two pieces shared would count as two breaks. */
async function* withBreaksWhole(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let held = "";
  for await (const piece of pieces) {
    const text = held + piece;
    held = text.endsWith("\r") ? "\r" : "";
    yield held ? text.slice(0, -1) : text;
  }
  yield held;
}
