/** Writes HL7 v2 with the usual delimiters. Text becomes a field only through `escapeText` or `components`. */
import { ACCOUNT, FHIR_ID, identifiersOf } from "../../clinical/identifiers.js";
import type { Identifier } from "../../clinical/input.js";
import type { EncounterDetails } from "../../encounter/encounter-record.js";

/** This is the sending application, and the namespace of every id that it makes. */
export const APPLICATION = "WARDWATCH";
/** HL7 table 0396 gives names that begin with 99 to local coding systems. */
export const OWN_CODING_SYSTEM = "99WARDWATCH";

const ESCAPES: Readonly<Record<string, string>> = { "|": "F", "^": "S", "~": "R", "\\": "E", "&": "T" };
/** These are the codes of HL7 table 0004. */
const CLASSES = { inpatient: "I", emergency: "E", outpatient: "O", preadmission: "P", unidentified: "U" };
/** PID-5 is required, so a name that is withheld is sent as one of the type "unspecified". */
const NO_NAME = "^^^^^^U";

/** The segment's name comes first. Its fields are already escaped. */
export type Fields = readonly string[];

export interface Envelope {
  readonly sendingFacility: string;
  readonly receivingApplication: string;
  readonly receivingFacility: string;
  /** This is a name from HL7 table 0211. */
  readonly charset: string;
  readonly controlId: string;
  readonly at: number;
}

export interface Subject
  extends Pick<
    EncounterDetails,
    "patientId" | "patientIds" | "visitIds" | "patientClass" | "site" | "wardId" | "bed"
  > {
  readonly encounterId: string;
  readonly name?: string | undefined;
  readonly birthDate?: string | undefined;
}

/** Control characters go as hex, since one could end the segment or the frame. Two quotes alone would mean "delete". */
export function escapeText(text: string): string {
  return text.replace(/[|^~\\&]|(?=\p{ASCII})\p{Cc}|^"(?="$)/gu, (character) => {
    const hex = character.charCodeAt(0).toString(16).padStart(2, "0").toUpperCase();
    return `\\${ESCAPES[character] ?? `X${hex}`}\\`;
  });
}

/** Makes a field of unescaped components. A component that is a list has subcomponents. */
export function components(...parts: readonly (string | readonly string[] | undefined)[]): string {
  return parts
    .map((part = "") => [part].flat().map(escapeText).join("&"))
    .join("^")
    .replace(/\^+$/, "");
}

export function writeTime(at: number): string {
  return `${new Date(at).toISOString().replace(/\D/g, "").slice(0, 14)}+0000`;
}

/** The keys are the fields' positions, as the standard numbers them. */
export function segment(name: string, fields: Readonly<Record<number, string | undefined>>): Fields {
  const last = Math.max(...Object.keys(fields).map(Number));
  const all = Array.from({ length: last }, (_, index) => fields[index + 1] ?? "");
  // The field separator is itself MSH-1.
  return [name, ...all.slice(name === "MSH" ? 1 : 0)];
}

export function writeSegments(segments: readonly Fields[]): string {
  return segments.map((fields) => `${fields.join("|").replace(/\|+$/, "")}\r`).join("");
}

export function header(envelope: Envelope, ofType: Readonly<Record<number, string>>): Fields {
  return segment("MSH", {
    2: "^~\\&",
    3: APPLICATION,
    4: escapeText(envelope.sendingFacility),
    5: escapeText(envelope.receivingApplication),
    6: escapeText(envelope.receivingFacility),
    7: writeTime(envelope.at),
    10: escapeText(envelope.controlId),
    11: "P",
    18: envelope.charset,
    ...ofType,
  });
}

function authorityOf({ authority = "" }: Identifier): string | string[] {
  if (authority.startsWith("urn:oid:")) return ["", authority.slice("urn:oid:".length), "ISO"];
  return authority.includes(":") ? ["", authority, "URI"] : authority;
}

function identifierField(identifier: Identifier | undefined): string | undefined {
  return identifier && components(identifier.value, "", "", authorityOf(identifier), identifier.type);
}

/** Many receivers read only the first number, so the main one leads. A FHIR resource's id means nothing to them. */
function patientNumbers(subject: Subject): Identifier[] {
  const patientIds = subject.patientIds?.filter(({ authority }) => authority !== FHIR_ID);
  const isMain = ({ value }: Identifier): number => Number(value === subject.patientId);
  return identifiersOf({ patientId: subject.patientId, patientIds }).toSorted(
    (a, b) => isMain(b) - isMain(a),
  );
}

/** The readers join a name as "family, given". Any other text goes whole in the family name. */
function nameField(name: string | undefined): string {
  if (!name) return NO_NAME;
  const [family, ...given] = name.split(", ");
  return components(family, given.join(", "));
}

/** Gives PID and PV1. There is no PID if nobody has said who the patient is, or if there is no patient. */
export function patientSegments(subject: Subject): Fields[] {
  const { patientId, encounterId, wardId, bed, site, patientClass = "inpatient" } = subject;
  const visitIds = subject.visitIds?.filter(({ authority }) => authority !== FHIR_ID) ?? [];
  const visit = visitIds.find(({ type }) => type !== ACCOUNT) ?? { value: encounterId };
  const pid = segment("PID", {
    1: "1",
    3: patientNumbers(subject).map(identifierField).join("~"),
    5: nameField(subject.name),
    7: subject.birthDate?.replace(/\D/g, ""),
    18: identifierField(visitIds.find(({ type }) => type === ACCOUNT)),
  });
  const pv1 = segment("PV1", {
    1: "1",
    2: encounterId ? CLASSES[patientClass] : "N",
    3: components(wardId, "", bed, site),
    19: identifierField(visit),
  });
  return patientId ? [pid, pv1] : [pv1];
}
