/** Works out the limits and trends of a patient under 16. */

import type { Patient } from "../scores/population.js";
import { CHILD_AGES } from "./child-ages.js";
import { type Merged, mergeLayers } from "./layers.js";
import type { Layer, LimitsLayer, LimitsName } from "./schema.js";

type AllLimits = Merged["limits"];

/** Returns, for each code, the row of `child_limits` that began most recently. */
function rowsAt(table: Merged["child_limits"], ageYears: number): [LimitsName, LimitsLayer][] {
  const reached = [...CHILD_AGES].filter(([, years]) => ageYears >= years).map(([key]) => key);
  return Object.entries(table).map(([code, rows = {}]) => [
    code as LimitsName,
    rows[reached.findLast((key) => key in rows) ?? ""] ?? {},
  ]);
}

/** An adult's limits for pulse, breaths and pressure do not fit a child. A critical low pulse or breathing rate does. */
function withoutAdultLimits({
  HEART_RATE,
  RESP_RATE,
  SYSTOLIC_BP,
  DIASTOLIC_BP,
  MAP,
  ...others
}: AllLimits): AllLimits {
  const lowOnly = ({ critical_low, extreme_low }: LimitsLayer = {}): LimitsLayer => ({
    critical_low,
    extreme_low,
  });
  return { ...others, HEART_RATE: lowOnly(HEART_RATE), RESP_RATE: lowOnly(RESP_RATE) };
}

/** The row for an age goes over the hospital's limits, but never lowers a critical low one. */
function withRow(base: LimitsLayer = {}, row: LimitsLayer, pregnant: boolean): LimitsLayer {
  const lows = [base.critical_low, row.critical_low].filter((limit) => typeof limit === "number");
  return { ...base, ...(pregnant ? {} : row), critical_low: lows.length > 0 ? Math.max(...lows) : null };
}

/** Where a critical limit comes first, that side has no warning, unless a ward or a clinician chose one. */
function withoutIdleWarnings(limits: LimitsLayer, chosen: LimitsLayer = {}): LimitsLayer {
  const { warning_low, warning_high, critical_low, critical_high } = limits;
  const isIdle = {
    low: chosen.warning_low === undefined && (warning_low ?? Infinity) <= (critical_low ?? -Infinity),
    high: chosen.warning_high === undefined && (warning_high ?? -Infinity) >= (critical_high ?? Infinity),
  };
  return {
    ...limits,
    warning_low: isIdle.low ? null : warning_low,
    warning_high: isIdle.high ? null : warning_high,
  };
}

/** A ward that names a code under `child_limits` as well as under `limits` means the second for its adults. */
function splitWardLimits({
  limits = {},
  child_limits = {},
}: Layer): Record<"forAdults" | "forAll", AllLimits> {
  const select = (isNamed: boolean): AllLimits =>
    Object.fromEntries(Object.entries(limits).filter(([code]) => code in child_limits === isNamed));
  return { forAdults: select(true), forAll: select(false) };
}

/**
 * A ward's other limits go over those for the age, because a children's ward may have chosen them, and so do the
 * patient's own. A pregnant child keeps an adult's limits, with her age's critical low ones where those are higher.
 */
export function mergeForChild(
  hospital: Merged,
  ward: Layer | undefined,
  own: Layer | undefined,
  { ageYears = 0, pregnant = false }: Patient,
): Merged {
  const { forAdults, forAll } = splitWardLimits(ward ?? {});
  const narrower = [{ ...ward, limits: forAll }, own];
  const adult = mergeLayers([{ limits: forAdults }], hospital).limits;
  const limits = pregnant ? { ...adult } : withoutAdultLimits(adult);
  const rows = rowsAt(mergeLayers(narrower, hospital).child_limits, ageYears);
  for (const [code, row] of rows) limits[code] = withRow(limits[code], row, pregnant);
  const { TEMPERATURE, SPO2 } = hospital.trends;
  const merged = mergeLayers(narrower, {
    ...hospital,
    limits,
    trends: pregnant ? hospital.trends : { TEMPERATURE, SPO2 },
  });
  const chosen = mergeLayers(narrower, { ...hospital, limits: {} }).limits;
  const tidied = rows.map(([code]) => [code, withoutIdleWarnings(merged.limits[code] ?? {}, chosen[code])]);
  return { ...merged, limits: { ...merged.limits, ...Object.fromEntries(tidied) } };
}
