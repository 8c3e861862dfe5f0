/** Reads who and where a patient is from the PID, PV1 and MRG segments. */

import { soundIdentifiers, soundPatientName } from "../../clinical/codes/check-address.js";
import { ACCOUNT, type Identified } from "../../clinical/identifiers.js";
import type { AddressInput, Identifier, PatientClass } from "../../clinical/input.js";
import { isPersonal, isPlaceholderId } from "../terminology/identifiers.js";
import type { Segment } from "./message.js";

/** A medical record number is preferred to the patient's internal identifier. The types are from HL7 table 0203. */
const PREFERRED_ID_TYPES = ["MR", "PI"];

/** These are the codes of HL7 table 0004, and the words that systems send in their place. Any other says nothing. */
const CLASSES: readonly (readonly [RegExp, PatientClass])[] = [
  [/^(?:I|IP|B|INPATIENT|OBSERVATION|DAY ?CASE|SURG ADMIT)$/i, "inpatient"],
  [/^(?:E|EMERGENCY)$/i, "emergency"],
  [/^(?:O|OP|R|C|OUTPATIENT|RECURRING)$/i, "outpatient"],
  [/^(?:P|PRE[ -]?ADMI(?:T|SSION))$/i, "preadmission"],
];

/** An authority has a name, an OID, or both. A placeholder is left out, because many patients and visits share it. */
function identifiersIn(segment: Segment | undefined, position: number): Identifier[] {
  return (segment?.repetitions(position) ?? []).flatMap((parts, repetition) => {
    const [value, , , , type] = parts;
    if (!value || isPlaceholderId({ value })) return [];
    const [name, universal] = parts.length > 3 ? (segment?.subcomponents(position, 4, repetition) ?? []) : [];
    const oid = universal && /^\d+(?:\.\d+)+$/.test(universal) ? `urn:oid:${universal}` : undefined;
    const authorities = [name || (oid ? "" : universal), oid].filter((authority) => authority);
    return authorities.length > 0
      ? authorities.map((authority) => ({ value, authority, type }))
      : { value, type };
  });
}

export function patientIn(segment: Segment | undefined, position: number): Identified {
  const all = identifiersIn(segment, position);
  const preferred = PREFERRED_ID_TYPES.map((type) => all.find((id) => id.type === type)).find((id) => id);
  const main = preferred ?? all.find(isPersonal) ?? all[0];
  const kept = soundIdentifiers(all.filter((id) => id.value === main?.value || isPersonal(id)));
  const saysMore = kept?.some(({ value, authority, type }) => value !== main?.value || authority || type);
  return { patientId: main?.value, patientIds: saysMore ? kept : undefined };
}

/** The visit's number comes first, and then its account's. */
export function visitIn(
  [visit, visitAt]: readonly [Segment | undefined, number],
  [account, accountAt]: readonly [Segment | undefined, number],
): Identifier[] | undefined {
  const numbers = identifiersIn(visit, visitAt).map(({ value, authority }) => ({ value, authority }));
  const accounts = identifiersIn(account, accountAt).filter(({ value }) => value !== numbers[0]?.value);
  return soundIdentifiers([...numbers, ...accounts.map((each) => ({ ...each, type: ACCOUNT }))]);
}

/** A bed is named with its room, since each room has a bed 1. */
function placeIn(pv1: Segment | undefined): Pick<AddressInput, "wardId" | "bed" | "site"> {
  if (pv1 === undefined) return {};
  const [ward, room, bed, ...more] = pv1.components(3);
  const site =
    more.length > 0
      ? pv1
          .subcomponents(3, 4)
          .slice(0, 2)
          .find((name) => name)
      : undefined;
  if (ward) return { wardId: ward, bed: [room, bed].filter((part) => part).join("-") || undefined, site };
  // Some monitors send ward&bed in the bed's component, and then their own network address.
  const [unit, label] = pv1.subcomponents(3, 3);
  return unit && label ? { wardId: unit, bed: label, site } : {};
}

/** The legal name, of type L, outranks an alias or a maiden name. */
function nameIn(pid: Segment | undefined): string | undefined {
  const names = pid?.repetitions(5).filter(([family, given]) => family || given) ?? [];
  const [family, given = "", middle = ""] = names.find((name) => name[6] === "L") ?? names[0] ?? [];
  return soundPatientName([family, `${given} ${middle}`.trim()].filter((part) => part).join(", "));
}

/** Before version 2.3.1, a system may give its patient's number in PID-2 alone. */
export function whoAndWhere(pid: Segment | undefined, pv1: Segment | undefined): AddressInput {
  const patient = patientIn(pid, 3);
  return {
    encounterId: identifiersIn(pv1, 19)[0]?.value,
    visitIds: visitIn([pv1, 19], [pid, 18]),
    ...(patient.patientId ? patient : patientIn(pid, 2)),
    patientName: nameIn(pid),
    patientClass: CLASSES.find(([pattern]) => pattern.test(pv1?.get(2) ?? ""))?.[1],
    ...placeIn(pv1),
  };
}
