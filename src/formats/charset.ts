/** Bytes become text by the character set that a message or a setting names. Nothing guesses one. */
import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";

export const DEFAULT_CHARSET = "utf-8";
/** A decoder puts this in place of bytes that its character set does not have. */
export const UNDECODED = "\uFFFD";

/** The decoder does not know these names from HL7 table 0211. */
const HL7_NAMES = new Map([
  ["UNICODE", "utf-8"],
  ["UNICODE UTF-8", "utf-8"],
  ["GB 18030-2000", "gb18030"],
  ["KS X 1001", "euc-kr"],
]);
const DELIMITERS = "MSH|^~\\&+-";

/** Takes an IANA name, such as windows-1252, or one of HL7's, such as 8859/1. */
export function findCharset(name: string): string | undefined {
  const upper = name.trim().toUpperCase();
  const charset = HL7_NAMES.get(upper) ?? upper.replace(/^8859\//, "ISO-8859-").toLowerCase();
  // The decoder also has codecs, such as base64, that are not character sets.
  const isCharset = /^[a-z][\w-]*$/.test(charset) && !/base64|hex|binary|internal/.test(charset);
  return isCharset && iconv.encodingExists(charset) ? charset : undefined;
}

/** HL7's delimiters and MLLP's frames are found in the bytes, so they need a character set that extends ASCII. */
export function findHl7Charset(name: string): string | undefined {
  const charset = findCharset(name);
  return charset && decode(Buffer.from(DELIMITERS), charset) === DELIMITERS ? charset : undefined;
}

export function decode(bytes: Buffer, charset: string): string {
  return iconv.decode(bytes, charset);
}

/** It is undefined if any of the bytes are not of the character set. */
export function decodeWhole(bytes: Buffer, charset: string): string | undefined {
  const text = decode(bytes, charset);
  // UTF-8 text may itself hold the replacement character.
  return text.includes(UNDECODED) && !(isUtf8Name(charset) && isUtf8(bytes)) ? undefined : text;
}

/** Decodes a piece at a time. It ends with undefined if any of the bytes are not of the character set. */
export async function* decodeChunks(
  chunks: AsyncIterable<Buffer>,
  charset: string,
): AsyncGenerator<string | undefined> {
  const decoder = iconv.getDecoder(charset);
  let last = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const text = decoder.write(chunk);
    if (text.includes(UNDECODED) && !(isUtf8Name(charset) && holdsReplacements(text, last, chunk)))
      return yield undefined;
    last = Buffer.concat([last, chunk.subarray(-2)]).subarray(-2);
    yield text;
  }
  const text = decoder.end() ?? "";
  yield text.includes(UNDECODED) ? undefined : text;
}

function isUtf8Name(charset: string): boolean {
  return /^utf-?8$/.test(charset);
}

/** Whether the bytes spell out each of the text's replacement characters. The first may begin in the bytes `before`. */
function holdsReplacements(text: string, before: Buffer, bytes: Buffer): boolean {
  const spelled = Buffer.from(UNDECODED).toString("latin1");
  return (
    Buffer.concat([before, bytes]).toString("latin1").split(spelled).length === text.split(UNDECODED).length
  );
}

/** A character that the set lacks becomes "?". */
export function encode(text: string, charset: string): Buffer {
  return iconv.encode(text, charset);
}
