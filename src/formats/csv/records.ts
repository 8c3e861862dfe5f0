import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { MAX_FILE_ITEMS, UnreadableFile } from "../observation-file.js";
import { type Header, MAX_COLUMNS } from "./header.js";

const CHUNK_BYTES = 64 * 1024;
const MAX_RECORD_BYTES = 1024 * 1024;

/**
 * Visits the header and each record below it. Lines are counted here, because csv-parse's `info`
 * option is slow.
 */
export async function forEachRecord(
  text: string,
  header: Header,
  visit: (cells: string[], line: number, spansLines: boolean) => void,
): Promise<void> {
  const body = text.slice(header.offset);
  if (countBreaks(body) > MAX_FILE_ITEMS + 1) {
    throw new UnreadableFile(`the file has more than ${MAX_FILE_ITEMS} rows; split it by encounter`);
  }
  const hasQuotes = body.includes('"');
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: body.includes("\r") ? ["\r\n", "\n", "\r"] : "\n",
    relax_quotes: true,
    relax_column_count: true,
    ltrim: hasQuotes,
    // max_record_size counts no delimiters, so this is what bounds a row of nothing else.
    ignore_last_delimiters: 2 * MAX_COLUMNS,
    max_record_size: MAX_RECORD_BYTES,
  });
  let line = header.line;
  parser.on("data", (cells: string[]) => {
    try {
      const breaks = hasQuotes ? cells.reduce((sum, cell) => sum + countBreaks(cell), 0) : 0;
      visit(cells, line, breaks > 0);
      line += 1 + breaks;
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  try {
    await pipeline(Readable.from(chunksOf(Buffer.from(body))), parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new UnreadableFile(
      error.code === "CSV_MAX_RECORD_SIZE"
        ? `the row on line ${line} is longer than 1 MiB, or opens a quote that is never closed`
        : `the row on line ${line} opens a quote that is never closed`,
    );
  }
}

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  for (let at = text.indexOf("\r"); at >= 0; at = text.indexOf("\r", at + 1))
    if (text[at + 1] !== "\n") count++;
  return count;
}

function* chunksOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    yield bytes.subarray(start, start + CHUNK_BYTES);
}
