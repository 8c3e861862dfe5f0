import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { now } from "../live/clock.js";
import { describeAge } from "./age.js";
import { patientName, patientNumber } from "./words.js";

interface Options {
  /** Adds the bed and the ward. */
  readonly withPlace?: boolean;
}

/** What follows the name. The number is left out where it already stands in for the name. */
function detailsOf(entry: BoardEntry, { withPlace }: Options): string[] {
  const { birthDate, bed, wardId } = entry.encounter ?? {};
  const details = [
    patientName(entry) !== patientNumber(entry) && patientNumber(entry),
    describeAge(birthDate, now.value),
    withPlace && bed && `bed ${bed}`,
    withPlace && wardId,
  ];
  return details.flatMap((detail) => detail || []);
}

/** "Okafor, Ann · 4471920 · 72 years". Wall mode leaves out the name. */
export function describePatient(entry: BoardEntry, options: Options = {}): string {
  return [patientName(entry), ...detailsOf(entry, options)].join(" · ");
}

interface Props extends Options {
  readonly entry: BoardEntry;
  /** Makes the name a link. */
  readonly href?: string;
}

/** The patient's name, with their number and age under it. Wall mode leaves out the name. */
export function PatientIdentity({ entry, href, ...options }: Props): JSX.Element {
  const Name = href === undefined ? "span" : "a";
  return (
    <span class="patient-identity">
      <Name class="patient-name" href={href}>
        {patientName(entry)}
      </Name>{" "}
      <span class="patient-details">{detailsOf(entry, options).join(" · ")}</span>
    </span>
  );
}
