/** Each tracker remembers an organ's points over time, because SOFA counts the worst of the last day. */

import { highest, lastMeasuredAt, lowest, type Newest } from "../../clinical/chart/newest.js";
import { FIO2_OF_AIR, meansOxygen, newestOxygenReading } from "../../clinical/chart/oxygen.js";
import { meanPressure } from "../../clinical/chart/pressure.js";
import { type Instant, type TimedPoints, type Tracker, withPeak } from "../../clinical/chart/tracker.js";
import { lengthOf, type WindowSetting } from "../../clinical/chart/windows.js";
import type { Code } from "../../clinical/codes/codes.js";
import { asDecimal } from "../../clinical/codes/units.js";
import type { Reading } from "../../clinical/reading.js";
import { DAY_MS } from "../../clinical/time.js";
import { assessGcs, GCS_CODES } from "../gcs.js";
import { MOST_POINTS_UNVENTILATED, SOFA_TABLE, SOFA_WINDOW_MS, sofaPoints } from "./table.js";

export interface OrganPoints extends TimedPoints {
  readonly readings: readonly Reading[];
  readonly note?: string | undefined;
  readonly lowerBound?: true | undefined;
}

export type OrganHistory = readonly OrganPoints[];

export const FIO2_WINDOW: WindowSetting = {
  name: "fio2",
  purpose: "how long an FiO2 can be paired with a later PaO2",
  usual: "4h",
  shortest: "5m",
  longest: "24h",
};

function organ(
  name: string,
  codes: readonly Code[],
  assess: (instant: Instant) => OrganPoints | undefined,
): Tracker<OrganHistory> {
  return {
    name,
    codes,
    empty: [],
    step(history, instant) {
      const seen = assess(instant);
      return seen ? withPeak(history, seen, SOFA_WINDOW_MS) : history;
    },
  };
}

function lab(code: Code, points: (reading: Reading) => number): Tracker<OrganHistory> {
  return organ(code.toLowerCase(), [code], ({ charted, at }) => {
    const extremes = charted[code];
    if (extremes === undefined) return undefined;
    const [low, high = low] = extremes;
    const reading = points(high) > points(low) ? high : low;
    return { points: points(reading), at, readings: [reading] };
  });
}

export const plateletTracker = lab("PLATELETS", ({ value }) => sofaPoints(SOFA_TABLE.platelets, value));

export const bilirubinTracker = lab("BILIRUBIN", ({ value, reported }) =>
  reported?.unit === "umol/L"
    ? sofaPoints(SOFA_TABLE.bilirubinUmolL, reported.value)
    : sofaPoints(SOFA_TABLE.bilirubinMgDl, value),
);

export const creatinineTracker = lab("CREATININE", ({ value, reported }) =>
  reported?.unit === "umol/L"
    ? sofaPoints(SOFA_TABLE.creatinineUmolL, reported.value)
    : sofaPoints(SOFA_TABLE.creatinineMgDl, value),
);

/** Returns the reading that gives the FiO2 at this instant: a valid FiO2, or else a valid "on air". */
function inspiredOxygen(instant: Instant): Reading | undefined {
  const isValid = (reading: Reading): boolean =>
    instant.at - reading.at < lengthOf(FIO2_WINDOW, instant.windows);
  const fio2 = highest(instant.charted.FIO2);
  if (fio2 && isValid(fio2)) return fio2;
  const oxygen = newestOxygenReading(instant);
  return oxygen && isValid(oxygen) && !meansOxygen(oxygen) ? oxygen : undefined;
}

export const respirationTracker = organ(
  "respiration",
  ["PAO2", "FIO2", "O2_FLOW", "SUPPLEMENTAL_O2", "O2_DEVICE", "VENTILATED"],
  (instant) => {
    const pao2 = lowest(instant.charted.PAO2);
    const inspired = pao2?.at === instant.at ? inspiredOxygen(instant) : undefined;
    if (!pao2 || !inspired) return undefined;
    const fraction = (inspired.code === "FIO2" ? inspired.value : FIO2_OF_AIR) / 100;
    const ratio = asDecimal((pao2.reported?.value ?? pao2.value) / fraction);
    const points = sofaPoints(pao2.reported ? SOFA_TABLE.pfRatioKPa : SOFA_TABLE.pfRatioMmHg, ratio);
    const ventilation = highest(instant.charted.VENTILATED);
    const ventilated = ventilation?.value === 1;
    return {
      points: ventilated ? points : Math.min(points, MOST_POINTS_UNVENTILATED),
      at: instant.at,
      readings: ventilated ? [pao2, inspired, ventilation] : [pao2, inspired],
      note: `PaO2/FiO2 ${Number(ratio.toPrecision(4))} ${pao2.reported ? "kPa" : "mmHg"}${ventilated ? "" : ", not ventilated"}`,
    };
  },
);

function lowestAt({ charted, monitored }: Newest, at: number, code: Code): Reading | undefined {
  const byHand = lowest(charted[code]);
  const median = lowest(monitored[code]);
  if (byHand?.at !== at) return median?.at === at ? median : undefined;
  return median?.at === at && median.value < byHand.value ? median : byHand;
}

function pressureAt(newest: Newest, at: number): OrganPoints | undefined {
  const map = lowestAt(newest, at, "MAP");
  if (map) return { points: sofaPoints(SOFA_TABLE.map, map.value), at, readings: [map] };
  const systolic = lowestAt(newest, at, "SYSTOLIC_BP");
  const diastolic = lowestAt(newest, at, "DIASTOLIC_BP");
  if (!systolic || !diastolic) return undefined;
  const derived = meanPressure(systolic, diastolic);
  return {
    points: sofaPoints(SOFA_TABLE.map, derived),
    at,
    readings: [systolic, diastolic],
    note: "MAP from systolic and diastolic",
  };
}

export const pressureTracker: Tracker<OrganHistory> = {
  ...organ("pressure", ["MAP", "SYSTOLIC_BP", "DIASTOLIC_BP"], (instant) => pressureAt(instant, instant.at)),
  // The history covers the day up to the last mean pressure, which cannot be later than `at`.
  restsOn(newest) {
    const pairAt = Math.min(lastMeasuredAt(newest, "SYSTOLIC_BP"), lastMeasuredAt(newest, "DIASTOLIC_BP"));
    const at = Math.max(lastMeasuredAt(newest, "MAP"), pairAt);
    if (at === -Infinity) return undefined;
    return { from: pressureAt(newest, at) ? at - SOFA_WINDOW_MS : -Infinity, to: at + 1 };
  },
};

/** No chart entry is not anuria, so a day's volume is judged only where charting covers the day. */
export const urineTracker = organ("urine", ["URINE_OUTPUT"], ({ urine, charted, at }) => {
  let volumeMl = 0;
  let coversTheDay = false;
  for (let index = 0; index < urine.length; index += 2) {
    if (at - (urine[index] ?? at) >= DAY_MS) coversTheDay = true;
    else volumeMl += urine[index + 1] ?? 0;
  }
  if (!coversTheDay) return undefined;
  const points = sofaPoints(SOFA_TABLE.urineMlPerDay, asDecimal(volumeMl));
  return {
    points,
    at,
    readings: charted.URINE_OUTPUT ?? [],
    note: `${Math.round(volumeMl)} mL of urine in 24 h`,
  };
});

export interface BrainMemory {
  readonly history: OrganHistory;
  readonly sedated: boolean;
  /** Sedation last ended at this time. GCS parts from before then belong to no later assessment. */
  readonly awakeSince?: number | undefined;
}

/** While a patient is sedated, their GCS from before the sedation holds, and new ones are ignored. */
export function brainHistoryAt({ history, sedated }: BrainMemory, at: number): OrganHistory {
  const last = history.at(-1);
  if (!sedated || !last) return history;
  return withPeak(history, { ...last, at: Math.max(at, last.at), note: "before sedation" }, SOFA_WINDOW_MS);
}

export const brainTracker: Tracker<BrainMemory> = {
  name: "brain",
  codes: [...GCS_CODES, "SEDATED"],
  empty: { history: [], sedated: false },
  step(memory, instant) {
    const { at } = instant;
    if (lowest(instant.charted.SEDATED)?.value === 1) return { ...memory, sedated: true };
    const awakeSince = memory.sedated ? at : memory.awakeSince;
    const history = brainHistoryAt(memory, at);
    const gcs = assessGcs(instant, instant.windows, awakeSince);
    if (gcs?.at !== at) return { history, sedated: false, awakeSince };
    const seen = {
      points: sofaPoints(SOFA_TABLE.gcs, gcs.atMost),
      at,
      readings: gcs.readings,
      lowerBound: gcs.exact ? undefined : (true as const),
    };
    return { history: withPeak(history, seen, SOFA_WINDOW_MS), sedated: false, awakeSince };
  },
};
