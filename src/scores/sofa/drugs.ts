/** A vasoactive drug counts once it has run for an unbroken hour. */

import { lowest } from "../../clinical/chart/newest.js";
import { type Tracker, withPeak } from "../../clinical/chart/tracker.js";
import { asDecimal } from "../../clinical/codes/units.js";
import type { Reading } from "../../clinical/reading.js";
import type { OrganHistory, OrganPoints } from "./organs.js";
import { DRUG_COUNTS_AFTER_MS, SOFA_TABLE, SOFA_WINDOW_MS, sofaPoints } from "./table.js";

export const DRUGS = ["NOREPINEPHRINE", "EPINEPHRINE", "DOPAMINE", "DOBUTAMINE"] as const;
type Drug = (typeof DRUGS)[number];

interface Dose {
  readonly points: number;
  readonly readings: readonly Reading[];
  readonly note?: string | undefined;
  readonly lowerBound?: true | undefined;
}

interface Infusion {
  readonly drug: Drug;
  readonly since: number;
  readonly dose: Dose;
}

export interface DrugMemory {
  readonly history: OrganHistory;
  readonly running: readonly Infusion[];
}

function doseOf(drug: Drug, rate: Reading, weight: Reading | undefined): Dose {
  const row = SOFA_TABLE[drug];
  if (rate.reported === undefined || rate.value === 0)
    return { points: sofaPoints(row, rate.value), readings: [rate] };
  if (weight === undefined) {
    return {
      points: sofaPoints(row, Number.MIN_VALUE),
      readings: [rate],
      note: "needs a weight",
      lowerBound: true,
    };
  }
  return { points: sofaPoints(row, asDecimal(rate.value / weight.value)), readings: [rate, weight] };
}

/** Returns the history up to a moment, with the drugs that are running then. */
export function drugHistoryAt({ history, running }: DrugMemory, at: number): OrganHistory {
  let worst: Dose | undefined;
  for (const { since, dose } of running) {
    if (at - since >= DRUG_COUNTS_AFTER_MS && dose.points > (worst?.points ?? 0)) worst = dose;
  }
  if (worst === undefined) return history;
  const seen: OrganPoints = { ...worst, at: Math.max(at, history.at(-1)?.at ?? at) };
  return withPeak(history, seen, SOFA_WINDOW_MS);
}

/** Returns when the next running drug completes its first hour. */
export function nextDrugHourAt({ running }: DrugMemory, now: number): number {
  let nextAt = Infinity;
  for (const { since } of running) {
    const countsAt = since + DRUG_COUNTS_AFTER_MS;
    if (countsAt > now) nextAt = Math.min(nextAt, countsAt);
  }
  return nextAt;
}

export const drugTracker: Tracker<DrugMemory> = {
  name: "drugs",
  codes: [...DRUGS, "WEIGHT"],
  empty: { history: [], running: [] },
  step(memory, { charted, at }) {
    const weight = lowest(charted.WEIGHT);
    const running: Infusion[] = [];
    for (const drug of DRUGS) {
      const doses = (charted[drug] ?? []).map((rate) => doseOf(drug, rate, weight));
      const dose = doses.sort((a, b) => a.points - b.points).at(-1);
      if (dose === undefined || dose.points === 0) continue;
      running.push({
        drug,
        since: memory.running.find((infusion) => infusion.drug === drug)?.since ?? at,
        dose,
      });
    }
    return { history: drugHistoryAt(memory, at), running };
  },
};
