import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { now } from "../live/clock.js";
import { isWall } from "../live/route.js";
import { describeAge } from "./age.js";
import { patientName, patientNumber } from "./words.js";

interface Options {
  /** Adds the bed and the ward. */
  readonly withPlace?: boolean;
}

/** What follows the name. The number is left out where it already stands in for the name. */
function detailsOf(entry: BoardEntry, { withPlace }: Options = {}): string[] {
  const { birthDate, bed, wardId } = entry.encounter ?? {};
  const details = [
    !isWall.value && patientName(entry) !== patientNumber(entry) && patientNumber(entry),
    describeAge(birthDate, now.value),
    withPlace && bed && `bed ${bed}`,
    withPlace && wardId,
  ];
  return details.flatMap((detail) => detail || []);
}

/** "Okafor, Ann · 4471920 · 72 years". */
export function describePatient(entry: BoardEntry, options: Options = {}): string {
  return [patientName(entry), ...detailsOf(entry, options)].join(" · ");
}

interface Props {
  readonly entry: BoardEntry;
  /** Makes the name a link, except on a wall. */
  readonly href?: string;
}

/** The patient's name, with their number and age under it. A wall knows them by their bed, if they are in one. */
export function PatientIdentity({ entry, href }: Props): JSX.Element {
  const { bed, dischargedAt } = entry.encounter ?? {};
  const isKnownByBed = isWall.value && bed && !dischargedAt;
  const link = isWall.value ? undefined : href;
  const Name = link === undefined ? "span" : "a";
  return (
    <span class="patient-identity">
      {!isKnownByBed && (
        <Name class="patient-name" href={link}>
          {patientName(entry)}
        </Name>
      )}{" "}
      <span class="patient-details">{detailsOf(entry).join(" · ")}</span>
    </span>
  );
}
