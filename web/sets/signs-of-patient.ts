import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { ADULT_FROM_YEARS, ageAt } from "../../src/clinical/age.js";
import type { Code } from "../../src/clinical/codes/codes.js";
import type { Unit } from "../../src/clinical/codes/units.js";
import { inUsualUnit } from "../../src/clinical/reading.js";
import { DAY_MS } from "../../src/clinical/time.js";
import { serviceNow } from "../live/clock.js";
import { scoreDefinition } from "../live/definitions.js";
import { findInput } from "../show/inputs.js";
import { hasChildScore, primaryOf } from "../show/primary-score.js";
import { toMs } from "../show/words.js";
import type { Background } from "./doubts.js";
import { type Sign, signOf } from "./signs.js";

const BREATHING = ["RESP_RATE", "SPO2", "SUPPLEMENTAL_O2", "O2_FLOW"];
/** A child's score grades oxygen by its device and amount. */
const CHILD_OXYGEN = ["O2_DEVICE", "FIO2"];
const CIRCULATION = ["SYSTOLIC_BP", "DIASTOLIC_BP", "HEART_RATE", "TEMPERATURE"];
const USUAL_CODES = [...BREATHING, ...CIRCULATION, "ACVPU"];

/** What else must be charted to complete the patient's primary score. */
function furtherCodes(entry: BoardEntry): string[] {
  const definition = scoreDefinition(primaryOf(entry)?.name);
  if (!definition) return [];
  // Any one of a row's inputs fills it, and a hospital's row is named after the one that it means.
  const choices =
    definition.rows.length > 0
      ? definition.rows.map(({ name, inputs }) => (inputs.includes(name) ? [name] : inputs))
      : definition.inputs.map((code) => [code]);
  return choices.filter((codes) => !codes.some((code) => USUAL_CODES.includes(code))).flat();
}

/** The signs of this patient's set, in the order of the form. */
export function signsOf(entry: BoardEntry): Sign[] {
  const oxygen = hasChildScore(entry) ? CHILD_OXYGEN : [];
  const codes = new Set([...BREATHING, ...oxygen, ...CIRCULATION, ...furtherCodes(entry), "ACVPU"]);
  return [...codes].flatMap((code) => findInput(code) ?? []).map((input) => signOf(input));
}

export function backgroundOf(entry: BoardEntry): Background {
  const now = serviceNow();
  const { birthDate } = entry.encounter ?? {};
  const recent = entry.vitals.filter(({ observedAt }) => now - toMs(observedAt) < DAY_MS);
  return {
    // A ward may score a patient of unknown age as a child, who could then be a baby.
    ageYears: birthDate ? ageAt(birthDate, now) : hasChildScore(entry) ? 0 : ADULT_FROM_YEARS,
    lastValues: new Map(
      recent.flatMap(({ code, value, unit }) =>
        value === undefined ? [] : [[code, inUsualUnit(code as Code, value, unit as Unit)]],
      ),
    ),
  };
}
