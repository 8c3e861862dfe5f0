import { DEFAULT_CHARSET, encode } from "../charset.js";
import { ERROR_CODES, type Fault } from "./fault.js";
import type { Message, Segment } from "./message.js";
import { escapeText, writeSegments, writeTime } from "./write.js";

const MAX_ERR_SEGMENTS = 100;
const MAX_MSA_TEXT_LENGTH = 80;
const DEFAULT_VERSION = "2.5";

/** A verdict says that all was stored, that the same bytes would fail again, or that they might succeed later. */
const VERDICTS = ["accepted", "do-not-resend", "try-again"] as const;
export type Verdict = (typeof VERDICTS)[number];

/**
 * These codes are from HL7 table 0008. A failure that is not the message's fault is AR in one mode, but CE in
 * the other.
 */
const CODES: Readonly<Record<"application" | "commit", Readonly<Record<Verdict, string>>>> = {
  application: { accepted: "AA", "do-not-resend": "AE", "try-again": "AR" },
  commit: { accepted: "CA", "do-not-resend": "CR", "try-again": "CE" },
};

export interface Answer {
  readonly verdict: Verdict;
  readonly faults?: readonly Fault[];
  /** These tell of results that are held or not mapped, which do not make the message an error. */
  readonly warnings?: readonly Fault[];
  /** This is the acknowledgement's own MSH-10. It must be unique, and have at most 20 characters. */
  readonly controlId: string;
  readonly now: number;
}

/** Returns the ACK, not yet framed, or undefined if the sender asked for none or sent an ACK itself. */
export function buildAcknowledgement(message: Message | undefined, answer: Answer): Buffer | undefined {
  const header = message?.header;
  const mode = modeOf(header, answer.verdict);
  if (mode === undefined) return undefined;
  const { faults: errors = [], warnings = [] } = answer;
  const faults = [...errors, ...warnings].slice(0, MAX_ERR_SEGMENTS);
  const summary = faults[0]?.message.slice(0, MAX_MSA_TEXT_LENGTH) ?? "";
  const segments = [
    headerOf(message, answer),
    ["MSA", CODES[mode][answer.verdict], escapeText(header?.get(10) ?? ""), escapeText(summary)],
    ...faults.map((fault, index) =>
      errorOf(fault, index < errors.length ? "E" : "W", /^2\.[1-4]/.test(header?.get(12) ?? "")),
    ),
  ];
  return encode(writeSegments(segments), header?.charset ?? DEFAULT_CHARSET);
}

/** MSH-15 and MSH-16 choose, by HL7 table 0155. With both empty, the original mode always answers. */
function modeOf(header: Segment | undefined, verdict: Verdict): keyof typeof CODES | undefined {
  if (header?.get(9).toUpperCase() === "ACK") return undefined;
  const isWanted = (condition: string): boolean =>
    condition !== "NE" && condition !== (verdict === "accepted" ? "ER" : "SU");
  if (isWanted(header?.get(15) || "NE")) return "commit";
  return isWanted(header?.get(16) ?? "") ? "application" : undefined;
}

function headerOf(message: Message | undefined, { controlId, now }: Answer): string[] {
  const copy = (position: number): string =>
    message?.header.components(position).map(escapeText).join("^") ?? "";
  const event = escapeText(message?.header.get(9, 2) ?? "");
  const route = [copy(5) || "WARDWATCH", copy(6), copy(3), copy(4)];
  const identity = [
    event ? `ACK^${event}^ACK` : "ACK",
    escapeText(controlId),
    copy(11) || "P",
    copy(12) || DEFAULT_VERSION,
  ];
  return ["MSH", "^~\\&", ...route, writeTime(now), "", ...identity, "", "", "", "", "", copy(18)];
}

/** Before version 2.5, ERR has only its first field. */
function errorOf(
  { place, position, errorCode, message }: Fault,
  severity: "E" | "W",
  isOld: boolean,
): string[] {
  const location = [place?.name ?? "", place?.sequence ?? "", position ?? ""].join("^");
  if (isOld) return ["ERR", `${location}^${errorCode}&${escapeText(message)}&HL70357`];
  const code = `${errorCode}^${ERROR_CODES[errorCode]}^HL70357`;
  return ["ERR", "", location.replace(/\^+$/, ""), code, severity, "", "", "", escapeText(message)];
}

/** Reads what a reply says of the message with this MSH-10. It is undefined if the reply is not about that message. */
export function readAcknowledgement(
  { segments }: Message,
  controlId: string,
): { readonly code: string; readonly verdict: Verdict } | undefined {
  const msa = segments.find(({ name }) => name === "MSA");
  if (msa?.get(2) !== controlId) return undefined;
  const code = msa.get(1).toUpperCase();
  const verdict = VERDICTS.find((each) => code === CODES.application[each] || code === CODES.commit[each]);
  return verdict && { code, verdict };
}
