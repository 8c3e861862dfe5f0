/** Every score and rule takes a patient's consciousness from here, so that they agree. */

import { type Chart, memoryOf } from "../clinical/chart/chart.js";
import { highest, lowest } from "../clinical/chart/newest.js";
import type { Tracker } from "../clinical/chart/tracker.js";
import type { Code } from "../clinical/codes/codes.js";
import type { Reading } from "../clinical/reading.js";
import { HOUR_MS } from "../clinical/time.js";
import type { ScoreAlert } from "./definition.js";
import { BEST_GCS, GCS_CODES, gcsTracker, usualGcs } from "./gcs.js";
import type { StayFacts } from "./population.js";

/** A level is the index of its letter in ACVPU. */
export const CONFUSED = 1;
export const RESPONDS_TO_VOICE = 2;
export const RESPONDS_TO_PAIN = 3;

const COMA_AT_GCS = 8;

export const CONSCIOUSNESS_CODES: readonly Code[] = [
  "ACVPU",
  ...GCS_CODES,
  "USUAL_ACVPU",
  "USUAL_GCS",
  "SEDATED",
];

export interface Consciousness {
  /** It is 0 for a patient who is alert, or no worse than is usual for them. */
  readonly level: number;
  readonly at: number;
  readonly readings: readonly Reading[];
  /** This says why an altered level counts as 0. */
  readonly note?: string | undefined;
}

const AS_USUAL = "usual for this patient";

/** It goes by whichever of ACVPU and GCS was charted last, or by the worse if they share a time. */
export function consciousnessOf(chart: Chart): Consciousness | undefined {
  const acvpu = highest(chart.charted.ACVPU);
  const level = acvpu && acvpu.value > (lowest(chart.charted.USUAL_ACVPU)?.value ?? 0) ? acvpu.value : 0;
  const byAcvpu = acvpu && {
    level,
    at: acvpu.at,
    readings: [acvpu],
    note: acvpu.value > level ? AS_USUAL : undefined,
  };
  const gcs = memoryOf(chart, gcsTracker).consciousness;
  if (gcs === undefined || (acvpu && acvpu.at > gcs.at)) return byAcvpu;
  const { atMost, at, readings } = gcs;
  if (atMost >= usualGcs(chart))
    return acvpu?.at === at
      ? byAcvpu
      : { level: 0, at, readings, note: atMost < BEST_GCS ? AS_USUAL : undefined };
  // A GCS gives no ACVPU letter, so a low one counts as confusion. A worse letter still counts if it is of
  // the same set, or if the GCS shows a coma.
  const stands = acvpu?.at === at || atMost <= COMA_AT_GCS;
  return { level: stands ? Math.max(level, CONFUSED) : CONFUSED, at, readings };
}

/** Sedation that nobody ends would hide a coma for the rest of the stay. Off a ventilator, it lasts this long. */
const SEDATION_LASTS_MS = 12 * HOUR_MS;

interface Sedation {
  /** Sedation was last charted at this time. */
  readonly statedAt?: number;
  /** It is undefined while a sedated patient is ventilated. */
  readonly endsAt?: number;
}

export const sedationTracker: Tracker<Sedation> = {
  name: "sedation",
  codes: ["SEDATED", "VENTILATED"],
  empty: {},
  step(memory, { charted, at }) {
    const sedated = lowest(charted.SEDATED);
    if (sedated?.value !== 1) return { ...memory, endsAt: Math.min(memory.endsAt ?? at, at) };
    const endsAt = sedated.at === at ? undefined : memory.endsAt;
    if (endsAt !== undefined && endsAt <= at) return memory;
    return lowest(charted.VENTILATED)?.value === 1
      ? { statedAt: sedated.at }
      : { statedAt: sedated.at, endsAt: endsAt ?? at + SEDATION_LASTS_MS };
  },
};

/**
 * This is `consciousnessOf`, except that an assessment from before sedation ended counts as 0. A move to
 * another ward ends sedation too.
 */
export function unsedatedConsciousness(
  chart: Chart,
  { wardSince = -Infinity }: StayFacts,
): Consciousness | undefined {
  const found = consciousnessOf(chart);
  if (!found?.level) return found;
  const { statedAt, endsAt = Infinity } = memoryOf(chart, sedationTracker);
  if (statedAt === undefined) return found;
  const until = statedAt < wardSince ? Math.min(endsAt, wardSince) : endsAt;
  return found.at < until ? { ...found, level: 0, note: "sedated" } : found;
}

/** Each step from A down to U is worse, even where the score's total stays the same. */
export function withConsciousnessSteps(consciousnessFrom: number, alert: ScoreAlert): ScoreAlert {
  return {
    ...alert,
    consciousnessFrom,
    verdict(score, patient) {
      const verdict = alert.verdict(score, patient);
      const { finding } = verdict;
      if (finding === undefined) return verdict;
      const found = unsedatedConsciousness(patient.chart, patient.record);
      const scales = { ...finding.scales, consciousness: found?.level ?? 0 };
      return { ...verdict, finding: { ...finding, scales } };
    },
  };
}
