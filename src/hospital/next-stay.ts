/**
 * Passes alerts, readings and corrections between a stay that has ended and the patient's next one. Every
 * command here can be repeated, and the records say what is still to do, so any later call finishes the work.
 */

import { type Identified, isSamePatient } from "../clinical/identifiers.js";
import { type EncounterRecord, SERVICE_ACTOR } from "../encounter/encounter-record.js";
import type { StayLink } from "../encounter/stay/next-stay/stay-link.js";
import type { Hospital } from "./hospital.js";
import { readStaysOf } from "./patients.js";
import { type Procedure, wait } from "./procedure.js";
import { nextStayOf } from "./recipient.js";

/** Each round takes a result one stay further. A tick continues whatever is left after this many. */
const MAX_ROUNDS = 10;

const SIGNED = { actor: SERVICE_ACTOR, reason: "the patient went from one stay to the next" };

/** `stays` are all that answer to the patient's numbers. */
export function* continueStays(
  hospital: Hospital,
  patient: Identified,
  stays: readonly EncounterRecord[],
): Procedure<void> {
  let current = stays;
  for (let round = 0; round < MAX_ROUNDS && (yield* deliver(hospital, current)); round++)
    current = yield* readStaysOf(hospital, patient);
}

/** Returns whether there was anything to do. */
function* deliver(hospital: Hospital, all: readonly EncounterRecord[]): Procedure<boolean> {
  let didWork = false;
  for (const stay of all) {
    if (stay.dischargedAt === undefined && stay.links === undefined) continue;
    // A number with no authority can find the stays of two patients.
    const stays = all.filter((other) => isSamePatient(other, stay));
    const isPatients = (encounterId: string): boolean => stays.some(({ id }) => id === encounterId);
    for (const { encounterId } of stay.links ?? [])
      if (!isPatients(encounterId) && (yield* separate(hospital, stay, encounterId))) return true;
    const linked = stay.nextStay;
    // A backtest plays one stay alone, so the stay that it is linked to may not be there.
    if (linked && !isPatients(linked.encounterId)) continue;
    const next = nextStayOf(stay, stays)?.id;
    // The readings go first, because a correction of one that has not yet been copied would find nothing.
    if (next !== linked?.encounterId || linked?.changedAtStep !== undefined) {
      yield* handOver(hospital, stay.id, next);
      didWork = true;
      continue;
    }
    for (const link of stay.links ?? []) {
      if (link.corrections.length === 0 || !isPatients(link.encounterId)) continue;
      yield* shareCorrections(hospital, stay, link);
      didWork = true;
    }
  }
  return didWork;
}

function* handOver(hospital: Hospital, from: string, toEncounterId: string | undefined): Procedure<void> {
  const { takeOver } = yield* wait(hospital.decide(from, { kind: "hand-over", toEncounterId, ...SIGNED }));
  if (takeOver === undefined || toEncounterId === undefined) return;
  yield* wait(hospital.decide(toEncounterId, takeOver));
  yield* wait(hospital.decide(from, { kind: "finish-hand-over", asOfStep: takeOver.asOfStep, ...SIGNED }));
}

function* shareCorrections(
  hospital: Hospital,
  { id, steps }: EncounterRecord,
  { encounterId, corrections }: StayLink,
): Procedure<void> {
  const signed = { actor: SERVICE_ACTOR, reason: "a reading that two stays share was corrected" };
  yield* wait(
    hospital.decide(encounterId, { kind: "share-corrections", fromEncounterId: id, corrections, ...signed }),
  );
  yield* wait(
    hospital.decide(id, {
      kind: "finish-corrections",
      toEncounterId: encounterId,
      asOfStep: steps,
      ...signed,
    }),
  );
}

/** The earlier stay goes first, so that it has its alerts back before the later one withdraws them. */
function* separate(hospital: Hospital, stay: EncounterRecord, otherId: string): Procedure<boolean> {
  const other = yield* wait(hospital.readRecord(otherId));
  if (other === undefined || isSamePatient(other, stay)) return false;
  const signed = { actor: SERVICE_ACTOR, reason: "the two stays are no longer of one patient" };
  const [first, second] = stay.nextStay?.encounterId === otherId ? [stay.id, otherId] : [otherId, stay.id];
  yield* wait(hospital.decide(first, { kind: "separate", fromEncounterId: second, ...signed }));
  yield* wait(hospital.decide(second, { kind: "separate", fromEncounterId: first, ...signed }));
  return true;
}
