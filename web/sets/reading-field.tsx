import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { unitsOf } from "../../src/clinical/codes/codes.js";
import { showUnit, type Unit } from "../../src/clinical/codes/units.js";
import { hasChildScore } from "../show/primary-score.js";
import { absenceField } from "./observation-set.js";
import { SignField } from "./sign-field.js";
import type { Sign } from "./signs.js";
import type { StoredReading } from "./stored-reading.js";

interface Props {
  readonly entry: BoardEntry;
  readonly reading: StoredReading;
  readonly autofocus: boolean;
}

/** The field in which a stored reading is corrected. */
export function ReadingField(props: Props): JSX.Element {
  const { sign, initial } = props.reading;
  const unit = useSignal(sign.unit);
  const isChild = hasChildScore(props.entry) || initial === "asleep";
  // The unit itself may be the mistake.
  const hasUnitChoice = sign.definition.unitRequired || sign.unit !== sign.definition.unit;
  return (
    <>
      <SignField sign={{ ...sign, unit: unit.value }} {...{ isChild, initial }} autofocus={props.autofocus} />
      {hasUnitChoice && (
        <label class="field">
          Unit
          <select
            name={unitField(sign)}
            value={unit.value}
            onInput={(event) => {
              unit.value = event.currentTarget.value as Unit;
            }}
          >
            {[...new Set([sign.unit, ...unitsOf(sign.definition)])].map((each) => (
              <option key={each} value={each}>
                {showUnit(each) || "fraction"}
              </option>
            ))}
          </select>
        </label>
      )}
    </>
  );
}

const unitField = ({ code }: Sign): string => `unit-${code}`;

export function inChosenUnit(sign: Sign, fields: FormData): Sign {
  return { ...sign, unit: (fields.get(unitField(sign)) as Unit | null) ?? sign.unit };
}

export function isChanged({ sign, initial }: StoredReading, fields: FormData): boolean {
  const typed = String(fields.get(sign.code) ?? "").trim();
  if (typeof initial === "string") return typed !== initial || inChosenUnit(sign, fields).unit !== sign.unit;
  return typed !== "" || Number(fields.get(absenceField(sign.code)) ?? initial) !== initial;
}
