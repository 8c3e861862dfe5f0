import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { encounters } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { useFetched } from "../live/fetched.js";
import { findPatient } from "../live/ward.js";
import { moment, toMs } from "../show/words.js";

/** A set is not kept waiting for longer than this to learn where its patient is. */
const LOOK_UP_MS = 3 * SECOND_MS;

/** The patient as they are now, or undefined if the service does not say at once. */
export function lookUp(encounterId: string): Promise<BoardEntry | undefined> {
  return encounters.getEncounter({ encounterId }, { timeoutMs: LOOK_UP_MS }).then(
    ({ entry }) => entry,
    () => undefined,
  );
}

/** Follows a patient while a form is open. The stream does not carry one who has left the ward. */
export function useCurrentEntry(opened: BoardEntry): BoardEntry {
  const onBoard = findPatient(opened.encounterId);
  const { value } = useFetched(async () => (onBoard ? undefined : lookUp(opened.encounterId)), `${!onBoard}`);
  return onBoard ?? value ?? opened;
}

/** Why the person at the bedside may not be this patient. */
export function stayWarning(
  { encounter: opened }: BoardEntry,
  { encounter }: BoardEntry,
): string | undefined {
  if (!encounter) return undefined;
  const { dischargedAt, died, wardId, bed } = encounter;
  const at = moment(toMs(dischargedAt), serviceNow());
  if (died)
    return `This patient has died, and the stay ended at ${at}. Nothing saved here will alert anyone.`;
  if (dischargedAt)
    return `This patient was discharged at ${at}. Check that you have the right patient and stay.`;
  if (wardId === opened?.wardId && bed === opened.bed) return undefined;
  const place = [wardId !== opened?.wardId && `ward ${wardId}`, bed && `bed ${bed}`]
    .filter(Boolean)
    .join(", ");
  return `This patient has been moved ${place ? `to ${place}` : "out of their bed"} since you opened this. Check that these readings are theirs.`;
}
