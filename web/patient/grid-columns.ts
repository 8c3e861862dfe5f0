/** Lays a patient's readings out as a paper chart does. Every point here is the service's, or comes from its bands. */

import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Observation, Reading, StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import type { Score, Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { chartPoints } from "../../src/scores/bands.js";
import { scoreDefinition } from "../live/definitions.js";
import { SAME_SET_MS, takenAt } from "../sets/corrections.js";
import { findInput } from "../show/inputs.js";
import { bandsOf, primaryOf } from "../show/primary-score.js";
import { toMs } from "../show/words.js";
import type { History } from "./history.js";
import { type ShownResult, showResult } from "./results.js";
import { inChartOrder, USUAL_SIGNS } from "./signs.js";

export interface GridReading {
  readonly stored: StoredObservation;
  readonly observation: Observation;
  readonly result: ShownResult;
  readonly points: number;
  /** Another reading of the set shows these points, as a flow and an FiO2 share theirs. */
  readonly sharesPoints: boolean;
  readonly isCorrection: boolean;
}

export interface Column {
  readonly at: number;
  readonly readings: GridReading[];
  /** The primary score once the whole set was in. A set that was withdrawn has none. */
  readonly score: Score | undefined;
  /** These add points to the total, and are from an earlier set or a monitor. */
  readonly carried: readonly { readonly reading: Reading; readonly points: number }[];
}

export interface Row {
  readonly code: string;
  /** That of the newest reading. A cell gives its own only if it differs. */
  readonly unit: string;
}

export interface Grid {
  readonly rows: readonly Row[];
  readonly columns: readonly Column[];
  readonly hasTotals: boolean;
}

const codeOf = ({ observation }: StoredObservation): string => observation?.code ?? "";

/** The sets of vital signs, and all else that was entered, such as results. */
export function gridsOf(entry: BoardEntry, { charted, setScores }: History): { sets: Grid; results: Grid } {
  const primaries = new Set(
    [entry.scores, ...setScores].map((scores) => primaryOf({ ...entry, scores })?.name),
  );
  const scored = [...primaries].flatMap((name) => scoreDefinition(name)?.inputs ?? []);
  const isOfSet = (stored: StoredObservation): boolean => {
    const kind = findInput(codeOf(stored))?.definition.kind;
    return kind === "vital" || (kind !== "state" && scored.includes(codeOf(stored)));
  };
  const scoresAt = new Map(setScores.map((scores) => [toMs(scores.at), scores]));
  const sets = intoSets(charted.filter(isOfSet)).map((set) => toColumn(entry, set, scoresAt));
  const results = intoSets(charted.filter((each) => !isOfSet(each))).map((set) =>
    toColumn(entry, set, new Map()),
  );
  return {
    sets: { rows: rowsOf(sets, USUAL_SIGNS), columns: sets, hasTotals: true },
    results: { rows: rowsOf(results, []), columns: results, hasTotals: false },
  };
}

/** A sign that is taken again begins another set, however soon. */
function intoSets(observations: readonly StoredObservation[]): StoredObservation[][] {
  const instants = new Map<number, StoredObservation[]>();
  for (const stored of observations)
    instants.set(takenAt(stored), [...(instants.get(takenAt(stored)) ?? []), stored]);
  const sets: StoredObservation[][] = [];
  for (const [at, instant] of instants) {
    const last = sets.at(-1);
    const repeats = instant.some((stored) => last?.some((earlier) => codeOf(earlier) === codeOf(stored)));
    if (last?.[0] && at - takenAt(last[0]) < SAME_SET_MS && !repeats) last.push(...instant);
    else sets.push(instant);
  }
  return sets;
}

function toColumn(
  entry: BoardEntry,
  set: readonly StoredObservation[],
  scoresAt: Map<number, Scores>,
): Column {
  const scores = set.map((stored) => scoresAt.get(takenAt(stored))).findLast(Boolean);
  const then = { ...entry, scores };
  const score = primaryOf(then);
  const isOfSet = ({ observationId }: Reading): boolean =>
    set.some((each) => each.observationId === observationId);
  return {
    at: takenAt(set[0] as StoredObservation),
    readings: set.flatMap((stored) =>
      stored.observation ? toReading(then, stored, stored.observation, isOfSet) : [],
    ),
    score,
    carried: (score?.parts ?? []).flatMap(({ readings: [reading, ...others], points }) =>
      reading && points && ![reading, ...others].some(isOfSet) ? { reading, points } : [],
    ),
  };
}

/** A GCS under 15 scores as a whole, but a component that is normal is not what caused it. */
function isBestResponse({ code, value }: Reading): boolean {
  return code.startsWith("GCS_") && value === findInput(code)?.definition.range?.[1];
}

/** `then` is the patient with the scores that they had at the set. */
function toReading(
  then: BoardEntry,
  stored: StoredObservation,
  observation: Observation,
  isOfSet: (reading: Reading) => boolean,
): GridReading {
  const result = showResult(observation);
  const isThis = (reading: Reading | undefined): boolean => reading?.observationId === stored.observationId;
  const part = primaryOf(then)?.parts.find(({ readings }) => readings.some(isThis));
  const isCorrection = stored.replacesObservationId.startsWith(`${observation.encounterId}/`);
  const reading = { stored, observation, result, isCorrection };
  if (part) {
    const causes = part.readings.filter((each) => !isBestResponse(each));
    const points = causes.some(isThis) ? (part.points ?? 0) : 0;
    return { ...reading, points, sharesPoints: !isThis(causes.find(isOfSet)) };
  }
  // The score rests on a worse reading of the same sign. This one may be abnormal too.
  const row = stored.retracted ? undefined : bandsOf(then, observation.code);
  const { usualValue } = result;
  const points = row && usualValue !== undefined ? chartPoints(row.bands, usualValue, row.stepsPerUnit) : 0;
  return { ...reading, points, sharesPoints: true };
}

function rowsOf(columns: readonly Column[], always: readonly string[]): Row[] {
  const readings = columns.flatMap((column) => column.readings);
  const carried = columns.flatMap((column) => column.carried.map(({ reading }) => reading.code));
  return inChartOrder([...always, ...carried, ...readings.map(({ observation }) => observation.code)]).map(
    (code) => ({
      code,
      unit:
        readings.findLast(({ observation, result }) => observation.code === code && result.unit)?.result
          .unit ?? "",
    }),
  );
}
