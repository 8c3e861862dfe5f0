import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { quote } from "../../clinical/input.js";
import { passOver } from "../../clinical/passed-over.js";
import { runAtOnce, type Steps } from "../../clinical/steps.js";
import type { Movement } from "../../hospital/movement.js";
import { readAdt } from "./adt.js";
import { Fault } from "./fault.js";
import { MAX_SEGMENTS, type Message, parseMessage } from "./message.js";
import type { MllpFrame } from "./mllp.js";
import type { Results } from "./order-reader.js";
import { readResults } from "./oru.js";
import { MessageTimes } from "./times.js";
import { clearUndecoded } from "./undecoded.js";

/**
 * These messages of HL7 table 0003 carry a patient's results: unsolicited, from the point of care, or in
 * answer to a query.
 */
const RESULT_EVENTS = new Map([
  ["ORU", ["R01", "R30", "R31", "R32", ""]],
  ["OUL", ["R21", "R22", "R23", "R24"]],
  ["ORF", ["R04"]],
]);

/** An alarm repeats a value that the monitor has sent as a result, beside limits that have the same code. */
const DEVICE_REPORTS = new Map([
  ["R40", "alarm reports"],
  ["R42", "device event reports"],
  ["R43", "device association reports"],
  ["W01", "waveform messages"],
]);

/** These are the processing ids of HL7 table 0103, other than production. */
const NOT_PRODUCTION = new Map([
  ["T", "training"],
  ["D", "debugging"],
  ["N", "testing"],
  ["V", "validation"],
]);

export interface Hl7Options {
  readonly vocabulary: Vocabulary;
  /** This zone is for times with no offset. It must pass `isTimezone`. */
  readonly timezone?: string;
  /** For a message whose MSH-18 names none. It must pass `findHl7Charset`. Default: UTF-8. */
  readonly charset?: string;
  /** Without it, messages for training or debugging are refused. */
  readonly acceptTestMessages?: boolean;
  /** A live message's time of arrival settles a time that the clocks showed twice. */
  readonly receivedAt?: number;
}

export interface Hl7Reading extends Results {
  /** The acknowledgement is built from this. It is undefined if there is no MSH. */
  readonly message: Message | undefined;
  /** A swap or a merge gives several. They are applied in order. */
  readonly movements?: readonly Movement[];
  /** When the movement was entered, which may be long after it happened. */
  readonly recordedAt?: number;
}

/** Reads any bytes. Whatever is wrong with them is in `faults`. */
export function readHl7Message(frame: MllpFrame, options: Hl7Options): Hl7Reading {
  return runAtOnce(readHl7InSteps(frame, options));
}

export function* readHl7InSteps({ bytes, oversize }: MllpFrame, options: Hl7Options): Steps<Hl7Reading> {
  const message = yield* parseMessage(bytes, options.charset);
  const nothing = { items: [], faults: [], passedOver: [] };
  if (message instanceof Fault) return { ...nothing, message: undefined, faults: [message] };
  const fault = oversize
    ? new Fault(undefined, undefined, "invalid", "the message is over the size limit", 104)
    : (checkShape(message) ?? (options.acceptTestMessages ? undefined : checkIsReal(message)));
  if (fault) return { ...nothing, message, faults: [fault] };

  const { header, segments } = message;
  // Some senders give the structure, such as ORU_R01, in place of the type and the event.
  const [type = "", eventOfStructure = ""] = header.get(9).toUpperCase().split("_");
  const evn = segments.find(({ name }) => name === "EVN");
  // Version 2.1 has the event in EVN alone.
  const event = (header.get(9, 2) || eventOfStructure || (evn?.get(1) ?? "")).toUpperCase();
  const times = new MessageTimes(header, options.timezone, options.receivedAt);
  if (type === "ACK") return { ...nothing, message, passedOver: [passOver("not-read", "acknowledgements")] };
  const undecoded = clearUndecoded(message);
  if (RESULT_EVENTS.get(type)?.includes(event)) {
    const results = yield* readResults(message, times, options.vocabulary);
    if (!segments.some(({ name }) => name === "OBX")) {
      const { passedOver } = results;
      if (passedOver.length === 0) passedOver.push(passOver("no-result", "result messages with no OBX"));
      return { ...nothing, message, passedOver };
    }
    return { message, ...results, faults: [...undecoded, ...results.faults] };
  }
  const report = type === "ORU" ? DEVICE_REPORTS.get(event) : undefined;
  if (report) return { ...nothing, message, passedOver: [passOver("not-read", report)] };
  if (type === "ADT" && undecoded.length > 0) return { ...nothing, message, faults: undecoded };

  if (type === "ADT") return { ...nothing, message, ...readAdt(message, event, times) };
  // A result message with an unknown event is refused, so that its sender learns that the results were not read.
  if (/^[A-Z][A-Z\d]{2}$/.test(type) && !RESULT_EVENTS.has(type))
    return { ...nothing, message, passedOver: [passOver("not-read", `${type} messages`)] };
  const text = `${quote(`${type}^${event}`)} is not read; ADT is, and the results of ORU, OUL and ORF`;
  return {
    ...nothing,
    message,
    faults: [new Fault(header, 9, "invalid", text, RESULT_EVENTS.has(type) ? 201 : 200)],
  };
}

function checkIsReal({ header }: Message): Fault | undefined {
  const id = header.get(11).toUpperCase();
  const purpose = NOT_PRODUCTION.get(id);
  if (purpose === undefined) return undefined;
  const text = `MSH-11 is ${id}, so the message is for ${purpose}; only a test service should take it, with --accept-test-messages`;
  return new Fault(header, 11, "invalid", text, 202);
}

function checkShape({ segments }: Message): Fault | undefined {
  if (segments.length > MAX_SEGMENTS) {
    return new Fault(
      undefined,
      undefined,
      "invalid",
      `the message has more than ${MAX_SEGMENTS} segments`,
      104,
    );
  }
  // Read as one, the second message's results could go to the first one's patient.
  const second = segments.find(({ name, sequence }) => name === "MSH" && sequence > 1);
  return (
    second &&
    new Fault(second, undefined, "invalid", "there is a second MSH; send one message in each frame", 100)
  );
}
