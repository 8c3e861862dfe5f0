import { linesOf } from "../lines.js";
import { ObservationFile, type ReadOptions } from "../observation-file.js";
import { MAX_MESSAGE_BYTES } from "./mllp.js";
import { readHl7Message } from "./read-message.js";

const HEAD_BYTES = 1024;
/**
 * A file may begin with a byte-order mark, read here as Latin-1, and with space or MLLP's start block, before
 * its header segment.
 */
const HEADER = /^(?:ï»¿)?\s*(?:MSH|FHS|BHS)[^\w\s]{3}/i;
const MESSAGE_START = /^\W{0,8}MSH\W/i;

export function isHl7(bytes: Buffer): boolean {
  return HEADER.test(bytes.toString("latin1", 0, HEAD_BYTES));
}

/** Reads messages that are bare, in MLLP frames or in a batch. Each declares its own character set. */
export function readHl7(bytes: Buffer, options: ReadOptions): ObservationFile {
  const file = new ObservationFile("hl7");
  let start: { offset: number; line: number } | undefined;
  const readUpTo = (end: number): void => {
    if (start) addMessage(file, bytes.subarray(start.offset, end), start.line, options);
  };
  for (const { content, line, offset } of linesOf(bytes.toString("latin1"))) {
    if (!MESSAGE_START.test(content)) continue;
    readUpTo(offset);
    start = { offset: offset + content.search(/MSH/i), line };
  }
  readUpTo(bytes.length);
  return file;
}

function addMessage(file: ObservationFile, framed: Buffer, line: number, options: ReadOptions): void {
  const endBlock = framed.lastIndexOf(0x1c);
  const bytes = framed.subarray(0, endBlock < 0 ? undefined : endBlock);
  const reading = readHl7Message({ bytes, oversize: bytes.length > MAX_MESSAGE_BYTES }, options);
  for (const { place, input } of reading.items) file.add(line + place.line - 1, input);
  for (const fault of reading.faults) file.add(line + (fault.place?.line ?? 1) - 1, fault);
  for (const item of reading.passedOver) file.passOver(item);
  for (const movement of reading.movements ?? []) file.add(line, movement);
}
