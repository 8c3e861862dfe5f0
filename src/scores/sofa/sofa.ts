/** Sequential Organ Failure Assessment: each organ's worst points of the last 24 hours, added. */

import type { Chart } from "../../clinical/chart/chart.js";
import { memoryOf } from "../../clinical/chart/chart.js";
import { lowest } from "../../clinical/chart/newest.js";
import { peakWithin, type Tracker } from "../../clinical/chart/tracker.js";
import { LOINC, type ScoreDefinition } from "../definition.js";
import { ADULTS } from "../population.js";
import { ALL_CLEAR, type ScoredPatient, type Verdict } from "../rule.js";
import { addParts, missingPart, type Part, type Score, type ScoreResult, statusAt } from "../score.js";
import { headline, scoreFinding, scoringParts } from "../score-finding.js";
import { DRUGS, drugHistoryAt, drugTracker, nextDrugHourAt } from "./drugs.js";
import {
  bilirubinTracker,
  brainHistoryAt,
  brainTracker,
  creatinineTracker,
  FIO2_WINDOW,
  type OrganHistory,
  type OrganPoints,
  plateletTracker,
  pressureTracker,
  respirationTracker,
  urineTracker,
} from "./organs.js";
import { SOFA_WINDOW_MS } from "./table.js";

const NONE: OrganHistory = [];

/** A total this far over the patient's baseline is a warning. */
const WARNING_RISE = 2;

function worse(a: OrganPoints | undefined, b: OrganPoints | undefined): OrganPoints | undefined {
  if (!a || !b) return a ?? b;
  return (b.points - a.points || b.at - a.at) > 0 ? b : a;
}

/** Circulation and kidneys each have two kinds of evidence, so each passes two histories. */
function organPart(name: string, now: number, first: OrganHistory, second = NONE): Part {
  const newestAt = Math.max(first.at(-1)?.at ?? -Infinity, second.at(-1)?.at ?? -Infinity);
  // An expired organ keeps the points that it had in its last valid millisecond.
  const judgedAt = Math.min(now, newestAt + SOFA_WINDOW_MS - 1);
  const seen = worse(
    peakWithin(first, judgedAt, SOFA_WINDOW_MS),
    peakWithin(second, judgedAt, SOFA_WINDOW_MS),
  );
  if (seen === undefined) return missingPart(name);
  const status = statusAt(now, newestAt, SOFA_WINDOW_MS);
  const expiresAt = status === "expired" ? undefined : seen.at + SOFA_WINDOW_MS;
  return {
    name,
    status,
    points: seen.points,
    readings: seen.readings,
    expiresAt,
    note: seen.note,
    lowerBound: seen.lowerBound,
  };
}

function scoreSofa(chart: Chart, now: number): ScoreResult {
  const of = <Memory>(tracker: Tracker<Memory>): Memory => memoryOf(chart, tracker);
  return addParts([
    organPart("respiration", now, of(respirationTracker)),
    organPart("coagulation", now, of(plateletTracker)),
    organPart("liver", now, of(bilirubinTracker)),
    organPart("cardiovascular", now, of(pressureTracker), drugHistoryAt(of(drugTracker), now)),
    organPart("cns", now, brainHistoryAt(of(brainTracker), now)),
    organPart("renal", now, of(creatinineTracker), of(urineTracker)),
  ]);
}

function verdict(score: Score, { chart }: ScoredPatient): Verdict {
  const baseline = lowest(chart.charted.SOFA_BASELINE)?.value ?? 0;
  if ((score.totalWithExpired ?? 0) < baseline + WARNING_RISE) return ALL_CLEAR;
  if ((score.total ?? 0) < baseline + WARNING_RISE) return { finding: undefined, lingering: "warning" };
  const organs = scoringParts(score).map(({ name, points }) => `${name} ${points}`);
  const message = `${headline(score)} against a baseline of ${baseline}, review organ function: ${organs.join(", ")}`;
  return { finding: scoreFinding("warning", score, message), lingering: "warning" };
}

const TRACKERS: readonly Tracker<unknown>[] = [
  respirationTracker,
  plateletTracker,
  bilirubinTracker,
  pressureTracker,
  drugTracker,
  brainTracker,
  creatinineTracker,
  urineTracker,
];

export const SOFA: ScoreDefinition = {
  name: "sofa",
  label: "SOFA",
  codings: [{ system: LOINC, code: "96790-1" }],
  appliesTo: ADULTS,
  inputs: [...new Set(TRACKERS.flatMap(({ codes }) => codes)), "SOFA_BASELINE"],
  windows: [FIO2_WINDOW],
  trackers: TRACKERS,
  partNames: ["respiration", "coagulation", "liver", "cardiovascular", "cns", "renal"],
  worse: "higher",
  bestTotal: 0,
  compute: scoreSofa,
  nextRiseAt: (chart, now) => nextDrugHourAt(memoryOf(chart, drugTracker), now),
  alert: {
    verdict,
    quietOnceAcknowledged: true,
    returnsQuietly: true,
    updatesOnlyOnChange: true,
    // Until its last dose is charted, an infusion that was stopped looks as if it had run until now.
    waitsFor: [(chart) => (memoryOf(chart, drugTracker).running.length > 0 ? DRUGS : [])],
  },
};
