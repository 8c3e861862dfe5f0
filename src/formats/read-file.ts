import { quote } from "../clinical/input.js";
import { DEFAULT_CHARSET, decode, decodeChunks, findCharset, findHl7Charset } from "./charset.js";
import { readCsv } from "./csv/read-csv.js";
import { type CsvText, surveyCsv } from "./csv/records.js";
import { readFhir } from "./fhir/read-fhir.js";
import { FileContent, MAX_WHOLE_BYTES } from "./file-content.js";
import { isHl7, readHl7 } from "./hl7/read-hl7.js";
import { type ObservationFile, type ReadOptions, UnreadableFile } from "./observation-file.js";
import { isTimezone } from "./wall-clock.js";

export { type ObservationFile, type ReadOptions, UnreadableFile } from "./observation-file.js";

/** A file's format, and a CSV file's header, must show within this much of its start. */
const HEAD_BYTES = 1024 * 1024;

/** Reads CSV, FHIR or HL7 v2, gzipped or not, telling them apart by content. "-" is standard input. */
export async function readObservationFile(path: string, options: ReadOptions): Promise<ObservationFile> {
  return readObservations(await FileContent.open(path), options);
}

/** Opens any other CSV file, gzipped or not. A spreadsheet's "Unicode text" names UTF-16 in its first two bytes. */
export async function openCsv(path: string, charsetName?: string): Promise<CsvText> {
  const content = await FileContent.open(path);
  const start = await content.head(HEAD_BYTES);
  const isUtf16 = ["fffe", "feff"].includes(start.toString("hex", 0, 2));
  const charset = namedCharset(charsetName) ?? (isUtf16 ? "utf-16" : DEFAULT_CHARSET);
  return surveyCsv(decode(start, charset), () => textOf(content.chunks(), charset));
}

function namedCharset(name: string | undefined): string | undefined {
  const charset = name === undefined ? undefined : findCharset(name);
  if (name === undefined || charset !== undefined) return charset;
  throw new UnreadableFile(
    `${quote(name)} is not a character set; use a name such as windows-1252 or 8859/1`,
  );
}

export function checkTimezone(timezone: string | undefined): void {
  if (timezone === undefined || isTimezone(timezone)) return;
  throw new UnreadableFile(`${quote(timezone)} is not a time zone; use a name such as Europe/London or UTC`);
}

export async function readObservations(content: FileContent, options: ReadOptions): Promise<ObservationFile> {
  checkTimezone(options.timezone);
  const start = await content.head(HEAD_BYTES);
  const named = namedCharset(options.charset);
  if (isHl7(start))
    return readHl7(await content.whole(), {
      ...withNoPatient(options),
      charset: named && findHl7Charset(named),
    });
  const charset = named ?? DEFAULT_CHARSET;
  const head = decode(start, charset);
  if (/^\s*<(?:\?xml|[A-Z]\w+[\s>])/.test(head))
    throw new UnreadableFile(
      "the file is XML, which is not read; use FHIR's JSON, or HL7 v2 with its usual delimiters",
    );
  if (!/\S/.test(head)) throw new UnreadableFile("the file is empty");
  if (!/^\s*(?:\{|\[\s*[{\]])/.test(head))
    return readCsv(await surveyCsv(head, () => textOf(content.chunks(), charset)), options);
  let text = "";
  for await (const piece of textOf(content.chunks(MAX_WHOLE_BYTES), charset)) text += piece;
  return readFhir(text, withNoPatient(options));
}

function withNoPatient(options: ReadOptions): ReadOptions {
  if (!options.patientId && !options.encounterId) return options;
  throw new UnreadableFile("--patient and --encounter are for CSV; HL7 v2 and FHIR name their own patients");
}

async function* textOf(chunks: AsyncIterable<Buffer>, charset: string): AsyncGenerator<string> {
  for await (const text of decodeChunks(chunks, charset)) {
    if (text === undefined)
      throw new UnreadableFile(
        `the file is not ${charset.toUpperCase()} text; give --charset, such as windows-1252, or from a spreadsheet save it as "CSV UTF-8"`,
      );
    yield text;
  }
}
