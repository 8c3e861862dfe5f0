import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { UnreadableFile } from "../observation-file.js";
import type { Header } from "./header.js";

const CHUNK_BYTES = 64 * 1024;
const MAX_RECORD_BYTES = 1024 * 1024;

/**
 * Visits the header and each record below it. Lines are counted here, because csv-parse's `info`
 * option is slow.
 */
export async function forEachRecord(
  text: string,
  header: Header,
  visit: (cells: string[], line: number) => void,
): Promise<void> {
  const body = text.slice(header.offset).replace(/\r\n?/g, "\n");
  const hasQuotes = body.includes('"');
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: "\n",
    relax_quotes: true,
    relax_column_count: true,
    ltrim: hasQuotes,
    max_record_size: MAX_RECORD_BYTES,
  });
  let line = header.line;
  parser.on("data", (cells: string[]) => {
    try {
      visit(cells, line++);
      if (hasQuotes) for (const cell of cells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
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

function* chunksOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    yield bytes.subarray(start, start + CHUNK_BYTES);
}
