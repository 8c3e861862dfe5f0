/** Writes scores as ORU^R01, with an order for each, and knows them again if they come back. */
import { LOINC, type ScoreDefinition, SNOMED_CT } from "../../scores/definition.js";
import { isValid, type Score } from "../../scores/score.js";
import { mayBeHigher, noteOn } from "../score-result.js";
import type { Segment } from "./message.js";
import {
  APPLICATION,
  components,
  type Envelope,
  escapeText,
  type Fields,
  header,
  OWN_CODING_SYSTEM,
  patientSegments,
  type Subject,
  segment,
  writeSegments,
  writeTime,
} from "./write.js";

/** These names are from HL7 table 0396. */
const CODING_SYSTEMS: Readonly<Record<string, string>> = { [LOINC]: "LN", [SNOMED_CT]: "SCT" };
/** OBX-11 is from HL7 table 0085, and OBR-25 from table 0123, which has no code for a withdrawal. */
const STATUSES = {
  preliminary: { result: "P", order: "P" },
  final: { result: "F", order: "F" },
  corrected: { result: "C", order: "C" },
  withdrawn: { result: "W", order: "C" },
};

export interface ScoreReport {
  /** This is OBR-3. A report that completes, corrects or withdraws another has the same one. */
  readonly id: string;
  readonly status: keyof typeof STATUSES;
  readonly score: Score;
  readonly definition: ScoreDefinition;
  /** This is the time of the score's newest reading. */
  readonly at: number;
}

/** A coded element has room for two codes, and the standard ones come first. */
function codeOf({ name, label, fullName = label, codings = [] }: ScoreDefinition): string {
  const standard = codings.map(({ code, system }) => [code, fullName, CODING_SYSTEMS[system] ?? system]);
  return components(...[...standard, [name, label, OWN_CODING_SYSTEM]].slice(0, 2).flat());
}

/** A total that may be too low has a comparator, so that it cannot pass for a whole one. */
function resultOf({ status, score, definition }: ScoreReport): Readonly<Record<number, string>> {
  if (status === "withdrawn") return { 2: "NM", 5: '""' };
  const total = score.total?.toFixed(score.decimals) ?? "";
  const value = mayBeHigher(score, definition)
    ? { 2: "SN", 5: components(">=", total) }
    : { 2: "NM", 5: total };
  return { ...value, 6: "{score}^^UCUM" };
}

function notesOn({ status, score, definition }: ScoreReport): string[] {
  if (status === "withdrawn") return ["Withdrawn: a reading that it rested on was withdrawn or corrected"];
  const parts = score.parts.filter(isValid);
  const points = parts.flatMap(({ name, points }) => (points === undefined ? [] : `${name} ${points}`));
  return [
    noteOn(score, definition),
    score.risk && `Risk: ${mayBeHigher(score, definition) ? "at least " : ""}${score.risk}`,
    points.length > 0 && `Points: ${points.join(", ")}`,
    parts.some(({ readings }) => readings.some(({ monitor }) => monitor)) &&
      "Includes readings from a monitor",
  ].filter((note) => typeof note === "string");
}

function orderOf(report: ScoreReport, index: number, issuedAt: number): Fields[] {
  const code = codeOf(report.definition);
  const status = STATUSES[report.status];
  const at = writeTime(report.at);
  return [
    segment("OBR", {
      1: String(index + 1),
      3: components(report.id, APPLICATION),
      4: code,
      7: at,
      22: writeTime(issuedAt),
      25: status.order,
    }),
    segment("OBX", { 1: "1", 3: code, ...resultOf(report), 11: status.result, 14: at, 15: APPLICATION }),
    ...notesOn(report).map((note, line) => segment("NTE", { 1: String(line + 1), 3: escapeText(note) })),
  ];
}

export function writeScores(envelope: Envelope, subject: Subject, reports: readonly ScoreReport[]): string {
  return writeSegments([
    header(envelope, { 9: "ORU^R01^ORU_R01", 12: "2.5.1" }),
    ...patientSegments(subject),
    ...reports.flatMap((report, index) => orderOf(report, index, envelope.at)),
  ]);
}

/**
 * A record system may pass on every result that it files, and a score such as GCS has the code of an input.
 * It rewrites the header and may drop fields, so any one of three marks is enough.
 */
export function isOwnScore(obx: Segment, obr: Segment | undefined): boolean {
  return (
    obx.get(15) === APPLICATION ||
    obx.codings(3).some(({ system }) => system === OWN_CODING_SYSTEM) ||
    (obr?.get(3, 2) === APPLICATION && obr.get(4) === obx.get(3))
  );
}
