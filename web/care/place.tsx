import type { JSX } from "preact";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import type { Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Outcome } from "../dialogs/form-dialog.js";
import { encounters } from "../live/api.js";
import { allPages, useFetched } from "../live/fetched.js";
import { hasRoleOn } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { Field } from "./fields.js";
import { findSpelling } from "./spelling.js";
import { textOf } from "./stay-dialog.js";
import { describePerson, describePlace } from "./stay-words.js";

export type Place = Pick<Encounter, "wardId" | "bed">;

async function listWards(signal?: AbortSignal): Promise<string[]> {
  const pages = await allPages((page) => encounters.listWards({ ...page, includeOthers: true }, { signal }));
  return pages.flatMap(({ wards }) => wards.map(({ wardId }) => wardId)).filter((id) => id !== UNASSIGNED);
}

/** The ward is typed, with the known ones offered, because a new ward begins with its first patient. */
export function PlaceFields({ wardId }: { wardId: string }): JSX.Element {
  const { value: wards = [] } = useFetched(listWards, "");
  return (
    <>
      <Field
        label="Ward"
        name="ward"
        list="care-wards"
        defaultValue={wardId === UNASSIGNED ? "" : wardId}
        required
      />
      <datalist id="care-wards">
        {wards.map((ward) => (
          <option key={ward} value={ward} />
        ))}
      </datalist>
      <Field label="Bed" name="bed" />
    </>
  );
}

/** Returns a problem, or the place as the record spells it, with whatever should be asked before the patient goes there. */
export async function checkPlace(
  fields: FormData,
  encounterId: string,
): Promise<string | { place: Place; doubts: string[] }> {
  const [typedWard, typedBed] = [textOf(fields, "ward"), textOf(fields, "bed")];
  if (typedWard === "" || typedWard === UNASSIGNED) return "Give the ward.";
  const wards = await listWards();
  const known = findSpelling(typedWard, wards);
  const wardId = known ?? typedWard;
  if (!hasRoleOn(Role.INGEST, wardId)) {
    // Whoever sent the patient to a ward that does not exist could not bring them back.
    if (!known) return `There is no ward “${wardId}”. Choose one from the list.`;
    if (typedBed) return `Only the staff of ward ${wardId} can give out its beds. Leave the bed empty.`;
  }
  if (!known) {
    const doubt = `There is no ward “${wardId}” yet, so nobody may be watching it. Check the spelling.`;
    return { place: { wardId, bed: typedBed }, doubts: wards.length > 0 ? [doubt] : [] };
  }
  const present = typedBed ? await patientsOn(wardId) : [];
  const bed =
    findSpelling(
      typedBed,
      present.map((other) => other.bed),
    ) ?? typedBed;
  const doubts = present
    .filter((other) => other.bed === bed && other.encounterId !== encounterId)
    .map(
      (other) =>
        `Bed ${bed} is taken by ${describePerson(other)}. They would stay on the ward with no bed, and its monitor's readings would no longer be theirs.`,
    );
  return { place: { wardId, bed }, doubts };
}

async function patientsOn(wardId: string): Promise<Encounter[]> {
  const pages = await allPages((page) => encounters.listBoard({ wardIds: [wardId], ...page }));
  const all = pages.flatMap(({ entries }) => entries.flatMap(({ encounter }) => encounter ?? []));
  return all.filter(({ dischargedAt }) => !dischargedAt);
}

/** A bed goes to the later arrival, so a movement with an earlier time may not get it. */
export function reportLostBed(asked: Place, placed: Encounter | undefined): Outcome {
  if (!placed?.wardId || placed.bed === asked.bed) return undefined;
  return {
    result: (
      <p>
        Recorded, but not in bed {asked.bed}. The record now says: {describePlace(placed)}.
      </p>
    ),
  };
}
