/** Turns a patient's history into what each chart draws. */

import { AlertEventKind } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { Risk, type Score, type Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { meansOxygen, OXYGEN_CODES } from "../../src/clinical/chart/oxygen.js";
import type { Code } from "../../src/clinical/codes/codes.js";
import { showUnit, type Unit } from "../../src/clinical/codes/units.js";
import { inUsualUnit } from "../../src/clinical/reading.js";
import { type Bands, chartPoints } from "../../src/scores/bands.js";
import { scoreDefinition } from "../live/definitions.js";
import { severityClass } from "../show/alert-line.js";
import { findInput } from "../show/inputs.js";
import { bandsOf, hasChildScore, partReading, primaryOf } from "../show/primary-score.js";
import { RISK_TONES, toneOf } from "../show/score-mark.js";
import { toMs } from "../show/words.js";
import type { History } from "./history.js";
import type { Band, Mark, PlotSpec, Point } from "./plot-options.js";
import { type ShownResult, showResult } from "./results.js";
import { headingOf, inChartOrder, USUAL_SIGNS } from "./signs.js";

const REPEATS_PER_CHART = 24;
/** A score's chart has room for this many steps above zero, or above the total at which its risk is high. */
const HEADROOM_STEPS = 3;

const MARKED = [AlertEventKind.RAISED, AlertEventKind.WORSENED, AlertEventKind.REOPENED];

/** A table gives the top of each band. The edge is drawn halfway to the next value that can be charted. */
function toBands(table: Bands, step: number): Band[] {
  return table
    .filter(([, points], index) => points !== table[index + 1]?.[1])
    .map(([upTo, points], index, merged) => ({
      from: (merged[index - 1]?.[0] ?? -Infinity) + step / 2,
      to: upTo + step / 2,
      tone: toneOf(points),
      label: points > 0 ? `${points}` : "",
    }));
}

function marksOf(history: History, isWanted: (rule: string) => boolean): Mark[] {
  return history.timeline.flatMap(({ entry }): Mark[] => {
    if (entry.case !== "alertEvent" || !MARKED.includes(entry.value.kind)) return [];
    const { alert, at } = entry.value;
    return alert && !alert.silent && isWanted(alert.rule)
      ? [{ at: toMs(at), kind: severityClass(alert.severity) }]
      : [];
  });
}

type Range = PlotSpec["range"];

const scoreIn = (scores: Scores | undefined, name: string): Score | undefined =>
  scores?.all.find((score) => score.name === name);

/** A monitor gives a score each minute. Every change is kept, but of close repeats only the last. */
function withoutRepeats({ scores, since, until }: History, name: string): History["scores"] {
  const slotOf = ({ at }: Scores): number =>
    Math.floor((toMs(at) - since) / ((until - since) / REPEATS_PER_CHART));
  const isSame = (a: Score | undefined, b: Score | undefined): boolean =>
    a?.valueWithExpired === b?.valueWithExpired && a?.complete === b?.complete;
  return scores.filter((each, index) => {
    const next = scores[index + 1];
    return (
      !next || !isSame(scoreIn(each, name), scoreIn(scores[index - 1], name)) || slotOf(next) !== slotOf(each)
    );
  });
}

/** The edge of a risk is drawn halfway between its lowest total and the total below. */
function riskBands(mediumFrom = Infinity, highFrom = Infinity): Band[] {
  const edge = (total: number): number => Math.ceil(total) - 0.5;
  return [
    { from: edge(mediumFrom), to: edge(highFrom), tone: RISK_TONES[Risk.MEDIUM], label: "" },
    { from: edge(highFrom), to: Infinity, tone: RISK_TONES[Risk.HIGH], label: "" },
  ].filter(({ from, to }) => from < to);
}

function scoreSpec(history: History, { name, label, decimals }: Score): PlotSpec {
  const shown = withoutRepeats(history, name);
  const pointsOf = (scores: History["scores"]): Point[] =>
    scores.flatMap((each): Point[] => {
      const total = scoreIn(each, name)?.valueWithExpired;
      return total === undefined ? [] : [[toMs(each.at), total]];
    });
  const { mediumRiskFrom, highRiskFrom } = scoreDefinition(name) ?? {};
  return {
    title: label,
    unit: "",
    decimals,
    since: history.since,
    until: history.until,
    range: [0, (highRiskFrom ?? mediumRiskFrom ?? 0) + HEADROOM_STEPS / 10 ** decimals],
    bands: riskBands(mediumRiskFrom, highRiskFrom),
    traces: [
      { style: "steps", points: pointsOf(shown) },
      { style: "hollow", points: pointsOf(shown.filter((each) => !scoreIn(each, name)?.complete)) },
    ],
    marks: marksOf(history, (rule) => rule === name),
    spread: [],
  };
}

/** An adult's usual readings are always in view, so that a small change does not look like a large one. */
const RANGES: Record<string, Range> = {
  RESP_RATE: [6, 28],
  SPO2: [91, 100],
  O2_FLOW: [0, 6],
  FIO2: [21, 50],
  SYSTOLIC_BP: [80, 150],
  DIASTOLIC_BP: [50, 100],
  MAP: [60, 100],
  HEART_RATE: [40, 135],
  TEMPERATURE: [35, 39.5],
};
/** Any other chart has this share of its readings' size as room above and below them. */
const ROOM = 0.1;
const MAX_DECIMALS = 3;

/** The charts of air or oxygen and of the GCS show these. */
const SHOWN_ELSEWHERE = ["O2_DEVICE", "GCS_EYE", "GCS_VERBAL", "GCS_MOTOR", "GCS_TOTAL"];
/** These rules do not have their input in their name. */
const RULE_OF: Record<string, string> = {
  SUPPLEMENTAL_O2: "oxygen",
  ACVPU: "consciousness",
  CREATININE: "aki",
};

type Timed = Required<ShownResult> & { readonly at: number };

function resultsOf(observations: readonly StoredObservation[], code: string): Timed[] {
  return observations.flatMap(({ observation, retracted }): Timed[] => {
    if (retracted || observation?.code !== code) return [];
    const { value, usualValue, ...words } = showResult(observation);
    if (value === undefined || usualValue === undefined) return [];
    return [{ ...words, value, usualValue, at: toMs(observation.observedAt) }];
  });
}

/** Any of four inputs can tell air from oxygen. Where one set says both, a score takes oxygen. */
function airOrOxygen({ charted }: History): Point[] {
  const byTime = new Map<number, number>();
  for (const code of OXYGEN_CODES)
    for (const { at, usualValue: value } of resultsOf(charted, code))
      byTime.set(at, byTime.get(at) || Number(meansOxygen({ code, value, at, ordinal: 0 })));
  return [...byTime].sort(([a], [b]) => a - b);
}

/** Bands would mislead while something else decides the points, as CPAP does in PEWS. */
function bandsInForce(entry: BoardEntry, code: Code): ReturnType<typeof bandsOf> {
  const [row, part] = [bandsOf(entry, code), partReading(entry, [code])];
  const { value, unit } = part?.readings.find((reading) => reading.code === code) ?? {};
  if (!row || value === undefined) return row;
  const points = chartPoints(row.bands, inUsualUnit(code, value, unit as Unit), row.stepsPerUnit);
  return points === part?.points ? row : undefined;
}

/** The lowest and the highest band must show, if only their edges. */
function rangeOf(entry: BoardEntry, code: string, bands: Bands | undefined, points: readonly Point[]): Range {
  const [topOfLowest = Infinity, footOfHighest = -Infinity] = [bands?.[0]?.[0], bands?.at(-2)?.[0]];
  const usual = RANGES[code];
  // A well child's pulse and breathing can be above the whole of an adult's chart.
  if (usual)
    return [
      Math.min(usual[0], topOfLowest),
      Math.max(usual[1], hasChildScore(entry) ? footOfHighest : -Infinity),
    ];
  const values = [topOfLowest, footOfHighest, ...points.map(([, value]) => value)].filter(Number.isFinite);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = Math.max(Math.abs(low), Math.abs(high)) * ROOM || 1;
  return [low < 0 ? low - room : Math.max(0, low - room), high + room];
}

function inputSpec(entry: BoardEntry, history: History, code: Code): PlotSpec {
  const definition = findInput(code)?.definition;
  const row = bandsInForce(entry, code);
  const results = resultsOf(history.charted, code);
  const medians = resultsOf(history.monitored, code).map(({ at, usualValue }): Point => [at, usualValue]);
  // Staff know a result in their own laboratory's unit. Bands and mixed units need the usual one.
  const units = new Set(results.map(({ unit }) => unit));
  const asSent = !row && !RANGES[code] && units.size === 1;
  const charted =
    code === "SUPPLEMENTAL_O2"
      ? airOrOxygen(history)
      : results.map(({ at, value, usualValue }): Point => [at, asSent ? value : usualValue]);
  const levels = code === "SUPPLEMENTAL_O2" ? ["Air", "O₂"] : definition?.answers;
  const decimals = Math.max(0, ...charted.map(([, value]) => `${value}`.split(".")[1]?.length ?? 0));
  const note = partReading(entry, [code])?.note;
  return {
    title: headingOf(code),
    unit: [asSent ? [...units][0] : showUnit(definition?.unit ?? ""), note].filter(Boolean).join(", "),
    levels,
    decimals: RANGES[code] ? undefined : Math.min(decimals, MAX_DECIMALS),
    since: history.since,
    until: history.until,
    range: levels ? [-0.4, levels.length - 0.6] : rangeOf(entry, code, row?.bands, charted),
    bands: row ? toBands(row.bands, 1 / row.stepsPerUnit) : [],
    traces: [
      { style: "monitor", points: medians },
      // A line between charted readings would contradict what the monitor saw in between.
      { style: medians.length > 0 ? "dots" : levels ? "steps" : "charted", points: charted },
    ],
    marks: marksOf(history, (rule) => rule.split(":")[1] === code || rule === RULE_OF[code]),
    spread: (history.samples[code] ?? []).map(({ start, min, max }) => [toMs(start), min, max]),
  };
}

const hasPoints = ({ traces }: PlotSpec): boolean => traces.some(({ points }) => points.length > 0);

/** The primary score, the usual signs with all else that was measured, and then every other score of the period. */
export function chartSpecs(entry: BoardEntry, history: History): PlotSpec[] {
  const primary = primaryOf(entry);
  const measured = [...history.charted, ...history.monitored].map(
    ({ observation }) => observation?.code ?? "",
  );
  const inputs = inChartOrder([...USUAL_SIGNS, ...measured])
    .filter((code) => !SHOWN_ELSEWHERE.includes(code) && findInput(code)?.definition.kind !== "state")
    .flatMap((code) => {
      const spec = inputSpec(entry, history, code as Code);
      return USUAL_SIGNS.includes(code) || hasPoints(spec) ? spec : [];
    });
  const had = [...history.scores, entry.scores].flatMap((scores) => scores?.all ?? []);
  const others = new Map(
    had.filter(({ name }) => name !== primary?.name).map((score) => [score.name, score]),
  );
  return [
    ...(primary ? [scoreSpec(history, primary)] : []),
    ...inputs,
    ...[...others.values()].map((score) => scoreSpec(history, score)).filter(hasPoints),
  ];
}
