import type { AbsentReason, StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { type Code, definitionOf } from "../../src/clinical/codes/codes.js";
import type { Unit } from "../../src/clinical/codes/units.js";
import { findInput } from "../show/inputs.js";
import { describeItem, type Entered, readValue, type SetItem } from "./observation-set.js";
import { type Sign, signOf } from "./signs.js";

/** A reading in the record, as a form would have entered it. */
export interface StoredReading extends Entered {
  readonly stored: StoredObservation;
  /** What its field holds: the value as it would be typed or chosen, or why there is none. */
  readonly initial: string | AbsentReason;
  readonly words: string;
}

function asChosen({ code, definition }: Sign, value: number | undefined): string | undefined {
  if (value === undefined) return undefined;
  const answers = code === "SUPPLEMENTAL_O2" ? ["air", "oxygen"] : definition.answers;
  return (answers ?? (definition.texts?.yes === undefined ? [] : ["no", "yes"]))[value];
}

export function toStoredReading(stored: StoredObservation): StoredReading {
  const item: SetItem = stored.observation ?? { code: "", unit: "", result: { case: undefined } };
  const code = item.code as Code;
  const sign = signOf(findInput(code) ?? { code, definition: definitionOf(code) }, item.unit as Unit);
  if (item.result.case === "absentReason")
    return {
      stored,
      sign,
      item,
      value: undefined,
      initial: item.result.value,
      words: describeItem(sign, item),
    };
  const read = readValue(sign, `${item.result.value}`);
  const value = typeof read === "string" ? undefined : read.value;
  const initial = asChosen(sign, value) ?? `${item.result.value}`;
  const words = describeItem(sign, { ...item, result: { case: "text", value: initial } });
  return { stored, sign, item, value, initial, words };
}
