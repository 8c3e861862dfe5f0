/** Works out what is measured on a simulated patient at a moment. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ObservationSchema } from "../../client/index.js";
import { HOUR_MS, SECOND_MS } from "../../clinical/time.js";
import { type Course, CYCLE_SECONDS, type Patient, type Vitals } from "./patients.js";

export type Measurement = Pick<MessageInitShape<typeof ObservationSchema>, "code" | "result" | "unit">;

const SWAY: Vitals = { RESP_RATE: 1.2, SPO2: 0.9, SYSTOLIC_BP: 4, HEART_RATE: 3, TEMPERATURE: 0.2 };

function along(course: Course, time: number): number {
  const [fromTime, from] = course.findLast(([at]) => at <= time) ?? course[0] ?? [time, 0];
  const [toTime, to] = course.find(([at]) => at > time) ?? [Infinity, from];
  return toTime === fromTime ? from : from + ((to - from) * (time - fromTime)) / (toTime - fromTime);
}

/** `elapsedMs` counts from the start of the demonstration, and is negative in its history. */
function illnessOf({ past = [], live }: Patient, elapsedMs: number): number {
  if (elapsedMs < 0 || live === undefined) return along(past, elapsedMs / HOUR_MS);
  return along(live, (elapsedMs / SECOND_MS) % CYCLE_SECONDS);
}

/** A slow sway is added, and nothing random, so that every run tells the same story. */
export function vitalOf(patient: Patient, code: keyof Vitals, elapsedMs: number): number {
  const { usual, worst = usual, bed } = patient;
  const phase = elapsedMs / (20 * SECOND_MS) + bed * code.length;
  const sway = (Math.sin(phase) + Math.sin(phase * 0.37)) / 2;
  const value = usual[code] + (worst[code] - usual[code]) * illnessOf(patient, elapsedMs) + SWAY[code] * sway;
  return Number(value.toFixed(code === "TEMPERATURE" ? 1 : 0));
}

function number(code: string, value: number, unit = ""): Measurement {
  return { code, result: { case: "value", value: Number(value.toFixed(1)) }, unit };
}

function word(code: string, value: string): Measurement {
  return { code, result: { case: "text", value } };
}

function childSigns(illness: number, isOnOxygen: boolean): Measurement[] {
  return [
    word("RESP_DISTRESS", illness >= 0.8 ? "moderate" : illness >= 0.3 ? "mild" : "none"),
    number("CAPILLARY_REFILL", 2, "s"),
    word("O2_DEVICE", isOnOxygen ? "nasal cannula" : "air"),
    ...(isOnOxygen ? [number("O2_FLOW", 1, "L/min")] : []),
  ];
}

export function setOf(patient: Patient, elapsedMs: number): Measurement[] {
  const { oxygenFrom = Infinity, confusedFrom = Infinity, lactate } = patient;
  const illness = illnessOf(patient, elapsedMs);
  const isConfused = illness >= confusedFrom;
  return [
    ...(Object.keys(SWAY) as (keyof Vitals)[]).map((code) => number(code, vitalOf(patient, code, elapsedMs))),
    number("DIASTOLIC_BP", Math.round(vitalOf(patient, "SYSTOLIC_BP", elapsedMs) * 0.62)),
    word("SUPPLEMENTAL_O2", illness >= oxygenFrom ? "oxygen" : "air"),
    word("ACVPU", isConfused ? "C" : "A"),
    ...(patient.ageYears < 16
      ? childSigns(illness, illness >= oxygenFrom)
      : [number("GCS_EYE", 4), number("GCS_VERBAL", isConfused ? 4 : 5), number("GCS_MOTOR", 6)]),
    ...(lactate && elapsedMs >= 0 ? [number("LACTATE", 1 + (lactate - 1) * illness ** 2, "mmol/L")] : []),
  ];
}

export function bloodsOf({ bed, ageYears }: Patient): Measurement[] {
  return [
    number("PLATELETS", 190 + 11 * bed, "10*9/L"),
    number("BILIRUBIN", 6 + (bed % 5) * 2, "umol/L"),
    number("CREATININE", 30 + ageYears, "umol/L"),
    number("POTASSIUM", 3.8 + (bed % 4) * 0.2, "mmol/L"),
  ];
}

export function onAdmission({ hypercapnic }: Patient): Measurement[] {
  return hypercapnic ? [number("SPO2_SCALE", 2)] : [];
}
