/** The `oxygen` rule is ours. A patient who needs more oxygen to keep the same SpO2 is getting worse. */

import { memoryOf } from "../../clinical/chart/chart.js";
import { FIO2_OF_AIR, meansOxygen, OXYGEN_CODES } from "../../clinical/chart/oxygen.js";
import { type Low, peakWithin, type Tracker, withPeak } from "../../clinical/chart/tracker.js";
import { asDecimal } from "../../clinical/codes/units.js";
import { type Reading, showReading } from "../../clinical/reading.js";
import { describeDuration, HOUR_MS } from "../../clinical/time.js";
import { amountOf, figureOf, nextDelivery, type OxygenDelivery } from "../oxygen-delivery.js";
import { ALL_CLEAR, isInTimeToAlert, NO_FLAGS, type Rule, rank, type Severity } from "../rule.js";

const BASELINE_WINDOW_MS = 12 * HOUR_MS;

/**
 * This is the bedside estimate of what each L/min adds to the FiO2. It lets a flow be compared with an FiO2.
 */
const FIO2_PER_LITRE = 4;

// biome-ignore format: laid out as a table
const SCALES = {
  //         a rise of  high from  worse by  FiO2 points in one unit
  O2_FLOW: { rise: 3,   high: 10,  step: 2,  points: FIO2_PER_LITRE },
  FIO2:    { rise: 15,  high: 60,  step: 10, points: 1 },
} as const;

function scaleOf({ code }: Reading): (typeof SCALES)[keyof typeof SCALES] {
  return code === "FIO2" ? SCALES.FIO2 : SCALES.O2_FLOW;
}

/** `reading` is an amount, or any reading of air. */
function fio2Of(reading: Reading): number {
  if (!meansOxygen(reading)) return FIO2_OF_AIR;
  return reading.code === "FIO2" ? reading.value : FIO2_OF_AIR + FIO2_PER_LITRE * figureOf(reading);
}

interface Need {
  readonly amount: Reading;
  /** This is the lowest amount of the 12 hours before, if the amount has risen far enough above it. */
  readonly risenFrom: Reading | undefined;
  readonly severity: Severity | undefined;
  /** Only a lower reading ends this severity, so a baseline that grows old is no recovery. */
  readonly lingering: Severity | undefined;
}

interface OxygenMemory {
  readonly delivery?: OxygenDelivery;
  /** The points are the FiO2, and the time is when that amount was last given. */
  readonly lows?: readonly Low[] | undefined;
  readonly need?: Need | undefined;
}

function needOf(amount: Reading, lowest: Reading | undefined, last: Need | undefined): Need {
  const { rise, high, points } = scaleOf(amount);
  const risenFrom =
    lowest && asDecimal(fio2Of(amount) - fio2Of(lowest)) >= rise * points ? lowest : undefined;
  const isHigh = figureOf(amount) >= high;
  const severity = risenFrom && isHigh ? "critical" : risenFrom || isHigh ? "warning" : undefined;
  const isNoLower = last !== undefined && fio2Of(amount) >= fio2Of(last.amount);
  const lingering = isNoLower && rank(last.lingering) > rank(severity) ? last.lingering : severity;
  return { amount, risenFrom, severity, lingering };
}

/** An amount is given until the next is charted, so it is a baseline however long ago it was charted. */
function lowsUntil(at: number, { delivery, lows = [] }: OxygenMemory): readonly Low[] {
  const reading = delivery && (delivery.onOxygen ? amountOf(delivery) : delivery.newest);
  return reading ? withPeak(lows, { points: -fio2Of(reading), at, reading }, BASELINE_WINDOW_MS) : lows;
}

export const oxygenTracker: Tracker<OxygenMemory> = {
  name: "oxygen",
  codes: OXYGEN_CODES,
  empty: {},
  step(memory, instant) {
    const { at } = instant;
    const delivery = nextDelivery(memory.delivery, instant);
    if (!delivery.onOxygen) return { delivery };
    const lows = lowsUntil(at, memory);
    const amount = amountOf(delivery);
    if (amount?.at !== at) {
      // A flow that turns out to be that of a Venturi mask, high-flow or a ventilator raises nothing more.
      // Its alert stays until an FiO2 is charted, because such a flow may well be a high one.
      const need = amount || !memory.need ? memory.need : { ...memory.need, severity: undefined };
      return { delivery, lows, need };
    }
    const lowest = peakWithin(lows, at, BASELINE_WINDOW_MS)?.reading;
    return { delivery, lows, need: needOf(amount, lowest, memory.need) };
  },
};

export const OXYGEN_RULE: Rule = {
  name: "oxygen",
  since: "0.2.0",
  codes: OXYGEN_CODES,
  trackers: [oxygenTracker],
  quietOnceAcknowledged: true,
  verdict(patient) {
    const { need, delivery } = memoryOf(patient.chart, oxygenTracker);
    if (need?.lingering === undefined) return ALL_CLEAR;
    const { amount, risenFrom: from, severity, lingering } = need;
    if (!severity || amount.at !== delivery?.at || !isInTimeToAlert(amount.code, amount.at, patient))
      return { finding: undefined, lingering, confirmedAt: amount.at };
    const { step, points } = scaleOf(amount);
    const rise = from
      ? `, up from ${meansOxygen(from) ? showReading(from) : "air"} in ${describeDuration(amount.at - from.at)}`
      : "";
    const finding = {
      severity,
      measure: fio2Of(amount),
      step: step * points,
      flags: NO_FLAGS,
      message: `Oxygen ${amount.code === "O2_DEVICE" ? "by" : "at"} ${showReading(amount)}${rise}: review the patient's breathing`,
      evidence: { readings: from ? [from, amount] : [amount] },
    };
    return { finding, lingering, confirmedAt: amount.at };
  },
};
