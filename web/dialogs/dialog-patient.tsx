import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { ageAt } from "../../src/clinical/age.js";
import { now } from "../live/clock.js";
import { AGE_UNKNOWN, childAge } from "../show/age.js";
import { count, patientName } from "../show/words.js";

/** Enough to be sure of the patient before acting. */
export function DialogPatient({ entry }: { entry: BoardEntry }): JSX.Element {
  const { patientName: name, birthDate, bed, wardId } = entry.encounter ?? {};
  const age = birthDate && (childAge(birthDate, now.value) ?? count(ageAt(birthDate, now.value), "year"));
  const facts = [
    name,
    patientName(entry),
    age || AGE_UNKNOWN,
    bed && `Bed ${bed}`,
    wardId && `Ward ${wardId}`,
  ];
  return <span class="dialog-patient">{facts.filter(Boolean).join(" · ")}</span>;
}
