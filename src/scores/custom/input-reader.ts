/** Reads one input from the chart, for a hospital's own score or rule. */

import type { Chart } from "../../clinical/chart/chart.js";
import { counted, lowest, type Points } from "../../clinical/chart/newest.js";
import { meansOxygen, newestOxygenReading, OXYGEN_CODES } from "../../clinical/chart/oxygen.js";
import { meanPressure, pressurePair } from "../../clinical/chart/pressure.js";
import { type Code, type CodeDefinition, definitionOf } from "../../clinical/codes/codes.js";
import { asDecimal, isSameUnit } from "../../clinical/codes/units.js";
import type { CodeMeaning } from "../../clinical/codes/vocabulary.js";
import { isUntested, type Reading, showReading } from "../../clinical/reading.js";
import { assessGcs, GCS_CODES } from "../gcs.js";

export interface Measurement {
  /** The value is in the input's usual unit. */
  readonly value: number;
  readonly at: number;
  readonly readings: readonly Reading[];
}

export interface InputReader {
  readonly code: Code;
  readonly definition: CodeDefinition;
  /** Readings of these codes can change its value. */
  readonly inputs: readonly Code[];
  /**
   * Returns the newest measurement, however old. Where several readings could count, it is the one with most
   * points.
   */
  read(chart: Chart, points: Points): Measurement | undefined;
}

function measurementOf(reading: Reading, value = reading.value): Measurement {
  return { value, at: reading.at, readings: [reading] };
}

function readAirOrOxygen(chart: Chart): Measurement | undefined {
  const reading = newestOxygenReading(chart);
  return reading && measurementOf(reading, Number(meansOxygen(reading)));
}

function readGcsTotal(chart: Chart): Measurement | undefined {
  const assessment = assessGcs(chart, chart.windows);
  return assessment?.exact
    ? { value: assessment.atMost, at: assessment.at, readings: assessment.readings }
    : undefined;
}

/** A systolic and a diastolic of one instant give a MAP, unless a newer one was measured. */
function readMap(chart: Chart, points: Points): Measurement | undefined {
  const measured = counted(chart, "MAP", points, chart.windows.chartedHoldMs);
  const pair = pressurePair(chart);
  if (pair === undefined || (measured && measured.at >= pair[0].at))
    return measured && measurementOf(measured);
  return { value: meanPressure(...pair), at: pair[0].at, readings: pair };
}

function fromBuiltIn(reading: Reading, chart: Chart): Measurement | undefined {
  if (isUntested(reading.code, reading.value)) return undefined;
  if (reading.reported?.unit !== "ug/min" || reading.value === 0) return measurementOf(reading);
  const weight = lowest(chart.charted.WEIGHT);
  return (
    weight && { value: asDecimal(reading.value / weight.value), at: reading.at, readings: [reading, weight] }
  );
}

/** A reading that was stored before the policy gave the input another unit is not read as if it were in the new one. */
function fromHospital(reading: Reading, { unit }: CodeDefinition): Measurement | undefined {
  const sent = reading.reported ?? { value: reading.value, unit: definitionOf(reading.code).unit };
  return isSameUnit(sent.unit, unit) ? measurementOf(reading, asDecimal(sent.value)) : undefined;
}

export function inputReader({ code, definition }: CodeMeaning): InputReader {
  if (code === "SUPPLEMENTAL_O2") return { code, definition, inputs: OXYGEN_CODES, read: readAirOrOxygen };
  if (code === "GCS_TOTAL") return { code, definition, inputs: GCS_CODES, read: readGcsTotal };
  if (code === "MAP")
    return { code, definition, inputs: ["MAP", "SYSTOLIC_BP", "DIASTOLIC_BP"], read: readMap };
  const isBuiltIn = definition === definitionOf(code);
  return {
    code,
    definition,
    inputs: isBuiltIn && definition.otherUnits?.["ug/min"] ? [code, "WEIGHT"] : [code],
    read(chart, points) {
      const reading = counted(chart, code, points, chart.windows.chartedHoldMs);
      return reading && (isBuiltIn ? fromBuiltIn(reading, chart) : fromHospital(reading, definition));
    },
  };
}

/** A state, such as an infusion's rate, holds until it is changed. */
export function windowFor({ definition }: InputReader, windowMs: number): number {
  return definition.kind === "state" ? Infinity : windowMs;
}

/** Writes the input as a message gives it: "lactate 3.1 mmol/L". */
export function describeReadings({ code, definition }: InputReader, readings: readonly Reading[]): string {
  const [first] = readings;
  if (first === undefined) return definition.label;
  if (code === "SUPPLEMENTAL_O2") return meansOxygen(first) ? "on oxygen" : "on air";
  if (code === "GCS_TOTAL") return `GCS ${readings.reduce((sum, { value }) => sum + value, 0)}`;
  if (code === "MAP" && first.code !== code)
    return `pressure ${readings.map(({ value }) => value).join("/")}`;
  const ofInput = readings.filter((reading) => reading.code === code);
  return `${definition.label} ${ofInput.map(showReading).join(" or ")}`;
}
