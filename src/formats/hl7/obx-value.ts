import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { quote } from "../../clinical/input.js";
import { UNDECODED } from "../charset.js";
import { answerOf, type Scored, unitOf } from "../terminology/codings.js";
import { readText, type SentResult, withOffScaleFlag } from "../terminology/results.js";
import { Fault } from "./fault.js";
import type { Segment } from "./message.js";
import { flagsOf } from "./result-status.js";
import { undecodedFault } from "./undecoded.js";

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)$/;
/** These statuses of HL7 table 0085 come with a result. */
export const WITH_RESULT = ["", "F", "P", "R", "S", "V", "B", "C", "A"];
export const CODED_TYPES = ["CE", "CWE", "CNE"];
/** These types are a numeric array, a multiplexed array and a channel definition. */
export const WAVEFORM_TYPES = ["NA", "MA", "CD"];
const PLAIN_TYPES = ["NM", "ST", "TX", "FT", "ID", "IS", ""];

/** The result is empty if the OBX has none. */
export function readObxValue(obx: Segment, scored: Scored, vocabulary: Vocabulary): SentResult | Fault {
  const value = obx.has(5) ? readGivenValue(obx, scored, vocabulary) : {};
  if (value instanceof Fault) return value;
  if (value.unit?.includes(UNDECODED)) return undecodedFault(obx, 6);
  if (value.text?.includes(UNDECODED)) return undecodedFault(obx, 5);
  return withOffScaleFlag(value, flagsOf(obx), scored);
}

function readGivenValue(obx: Segment, scored: Scored, vocabulary: Vocabulary): SentResult | Fault {
  const { code } = scored;
  const values = obx.repetitions(5).filter((parts) => parts.some((part) => part !== ""));
  if (values.length > 1)
    return new Fault(obx, 5, "invalid", `OBX-5 has ${values.length} values for one ${code}`);
  const type = obx.get(2).toUpperCase();
  const unit = obxUnit(obx, scored.name, vocabulary);
  if (CODED_TYPES.includes(type)) {
    const codings = obx
      .codings(5)
      .map((coding) =>
        coding.display && coding.display === obx.get(5, 2)
          ? { ...coding, display: wholeText(obx, 2) }
          : coding,
      );
    const text = answerOf(scored, codings, vocabulary, { text: wholeText(obx, 9) });
    // Some senders give a measurement a coded type, and its number means nothing without its unit.
    const isMeasured = text !== undefined && scored.meaning.definition.unit !== "";
    return isMeasured ? readText(text, unit, scored, vocabulary) : { text };
  }
  if (type !== "SN" && !PLAIN_TYPES.includes(type))
    return new Fault(
      obx,
      2,
      "invalid",
      `${code} is read from the types NM, SN, ST and CWE, not ${quote(type)}`,
    );
  return readText(obxText(obx), unit, scored, vocabulary);
}

/** Text has no subcomponents, so "awake & confused" was sent unescaped, and must not be cut to "awake". */
function wholeText(obx: Segment, component: number): string {
  if (!obx.raw(5).includes("&")) return obx.get(5, component);
  return obx
    .subcomponents(5, component)
    .filter((part) => part)
    .join(" and ");
}

/** A structured number reads as it would be written: "<5", "120/80", "3-5". */
export function obxText(obx: Segment): string {
  const parts = obx.components(5);
  if (obx.get(2).toUpperCase() !== "SN")
    return [wholeText(obx, 1), ...parts.slice(1)].join("^").replace(/\^+$/, "");
  const [comparator = "", first = "", separator = "", second = ""] = parts;
  // Joined with nothing between them, two numbers would read as one.
  return `${comparator === "=" ? "" : comparator}${NUMBER.test(comparator) && first ? " " : ""}${first}${separator || (second && " ")}${second}`;
}

/** "10^9/L" is often sent with its caret unescaped, which splits it into two components. */
export function obxUnit(obx: Segment, name: string, vocabulary: Vocabulary): string | undefined {
  const [first = "", second = ""] = obx.components(6);
  if (/^[x×*]? ?10$/i.test(first) && /^\d+\//.test(second)) return `${first}^${second}`;
  return unitOf(obx.codings(6), name, vocabulary);
}
