/**
 * Gives each bed one occupant. A decision sees one encounter, so two can take a bed at once. Whichever commits
 * last then finds the other, and both go by `inOrderOfArrival`, so every replica turns out the same patient.
 */

import type { Command, Placement, Sender } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import { isRefusal } from "../encounter/refusal.js";
import { inOrderOfArrival, type Occupancy } from "./directory.js";
import { EncounterLocked } from "./encounter-locked.js";
import type { Hospital } from "./hospital.js";
import { type Procedure, wait } from "./procedure.js";

/**
 * Ends the earlier stays that overlap `stay` in its bed, and ends `stay` itself if a later arrival is in the bed. It can be
 * repeated, by any replica. Returns the decision that ended `stay`, if one did.
 */
export function* settleBed(
  hospital: Hospital,
  stay: Occupancy,
  sender: Sender,
): Procedure<Decision | undefined> {
  const others = (yield* wait(hospital.readOccupancies(stay, stay.from)))
    .filter(({ encounterId }) => encounterId !== stay.encounterId)
    .filter(({ from, until = Infinity }) => until > Math.max(from, stay.from))
    .sort(inOrderOfArrival);
  const later = others.filter((other) => inOrderOfArrival(other, stay) > 0);
  for (const other of others) if (!later.includes(other)) yield* vacate(hospital, other, stay.from, sender);

  // A later stay that is over turns nobody out, because staff have since said who is in the bed.
  const next = later.some(({ until }) => until === undefined) ? later[0] : undefined;
  if (next === undefined || next.from >= (stay.until ?? Infinity)) return undefined;
  return yield* vacate(hospital, stay, next.from, sender);
}

/**
 * The command that has been committed stands, even if this patient has left the sender's wards or their record is
 * locked. The bed's readings go to the later arrival meanwhile, and the service settles the bed again by itself.
 */
function* vacate(
  hospital: Hospital,
  { encounterId, wardId, bed, turn = 0 }: Occupancy,
  at: number,
  { actor, actorName, wards }: Sender,
): Procedure<Decision | undefined> {
  const reason = "another patient was put in this bed";
  try {
    return yield* wait(
      hospital.decide(encounterId, {
        kind: "vacate",
        wardId,
        bed,
        at,
        turn,
        actor,
        actorName,
        wards,
        reason,
      }),
    );
  } catch (error) {
    if (!isRefusal(error, "forbidden") && !(error instanceof EncounterLocked)) throw error;
    return undefined;
  }
}

/** Adds to a command what others have done with its bed. One that is replayed from the audit trail already says so. */
export function* withBedHistory(
  hospital: Hospital,
  encounterId: string,
  command: Command,
): Procedure<Command> {
  if (command.kind === "undo-discharge" && command.bedIsTaken === undefined)
    return { ...command, bedIsTaken: yield* isBedTaken(hospital, encounterId) };
  if (command.kind !== "admit" && command.kind !== "transfer") return command;
  if (command.bed === "" || command.turn !== undefined) return command;
  const stays = yield* wait(hospital.readOccupancies(command, command.at ?? hospital.now()));
  if (stays.length === 0) return command;
  return {
    ...command,
    turn: stays.reduce((last, { turn = 0 }) => Math.max(last, turn), 0) + 1,
    bedFreeFrom: command.bedFreeFrom ?? (yield* bedFreeFrom(hospital, command, stays)),
  };
}

/**
 * A move with no time follows every arrival so far, even one from a sender whose clock is ahead. A backdated stay
 * takes the bed's readings, so it must not reach into the stay of a patient who is now on another ward.
 */
function* bedFreeFrom(
  hospital: Hospital,
  { at, wards }: Placement & Sender,
  stays: readonly Occupancy[],
): Procedure<number | undefined> {
  let freeFrom: number | undefined;
  for (const { encounterId, from, until } of stays) {
    if (at === undefined) {
      if (until === undefined && from > (freeFrom ?? hospital.now())) freeFrom = from;
    } else if (wards && until !== undefined && until > (freeFrom ?? at)) {
      const record = yield* wait(hospital.readRecord(encounterId));
      if (record && !wards.includes(record.wardId)) freeFrom = until;
    }
  }
  return freeFrom;
}

/** Says whether anyone else has been in a discharged patient's bed since the discharge. */
function* isBedTaken(hospital: Hospital, encounterId: string): Procedure<boolean> {
  const record = yield* wait(hospital.readRecord(encounterId));
  if (record?.dischargedAt === undefined) return false;
  const { dischargedAt } = record;
  const stays = yield* wait(hospital.readOccupancies(record, dischargedAt));
  return stays.some((stay) => stay.encounterId !== encounterId && (stay.until ?? Infinity) > dischargedAt);
}
