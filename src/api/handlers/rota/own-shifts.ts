import { type HandOverShiftRequest, RotaService } from "../../../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { quote } from "../../../clinical/input.js";
import { DAY_MS, HOUR_MS } from "../../../clinical/time.js";
import { Refusal } from "../../../encounter/refusal.js";
import type { Engine } from "../../../engine/engine.js";
import type { ShiftQuery } from "../../../engine/rota/store.js";
import { checkShift } from "../../../rota/check-shift.js";
import { handOver, takeShifts } from "../../../rota/own-shifts.js";
import { EVERY_WARD, overlaps, type Shift } from "../../../rota/shift.js";
import { afterHandOvers, type StoredShift } from "../../../rota/stored-shift.js";
import type { Caller } from "../../access/caller.js";
import { fromEscalation, toShift } from "../../messages/rota.js";
import { timeField, toMs } from "../../messages/time.js";
import { implement, type Rpc } from "../../rpc.js";
import { optionalName, requiredName } from "../requests.js";
import { checkCovers, orRefuse, requireOwn, shiftToChange, signatureOf, wardSpeller } from "./requests.js";

/** This is a day on call, with its hand-over and a clock change. A forgotten shift must not collect pages for weeks. */
const MAX_TAKEN_MS = 26 * HOUR_MS;
/** A person's name and contact are looked up in the shifts that are this near. */
const LOOK_AROUND_MS = 14 * DAY_MS;

export function ownShiftRpcs(engine: Engine): Rpc[] {
  return implement(RotaService, {
    takeShift: {
      role: "clinician",
      async handle(request, { caller }) {
        const signature = signatureOf(engine, caller, "");
        const wardIds = request.wardIds.map(await wardSpeller(engine, caller));
        orRefuse(checkCovers(caller, wardIds));
        const input = {
          ...request,
          id: "",
          personId: caller.name,
          name: caller.personName ?? request.name,
          level: fromEscalation(request.level),
          wardIds,
          from: Math.max(signature.at, timeField("starts_at", request.startsAt) ?? 0),
          until: toMs(request.endsAt),
          isShared: false,
        };
        const taken = orRefuse(checkShift(input, signature.at));
        if (taken.some(({ from, until }) => until - from > MAX_TAKEN_MS))
          throw new Refusal(
            "invalid",
            `ends_at: a shift that you take lasts at most ${MAX_TAKEN_MS / HOUR_MS} hours`,
            { reason: "outside-period", maxMs: MAX_TAKEN_MS },
          );
        const { change } = await engine.rotas.edit({
          query: around(taken, signature.at),
          signature,
          plan: (stored, author) => takeShifts(stored, taken, author),
        });
        return { shifts: change.shifts.map(toShift) };
      },
    },

    handOverShift: {
      role: "clinician",
      async handle(request, { caller }) {
        const signature = signatureOf(engine, caller, request.reason);
        const to = {
          personId: requiredName("to_person_id", request.toPersonId).trim(),
          name: optionalName("to_name", request.toName).trim(),
          contact: optionalName("to_contact", request.toContact).trim(),
        };
        const from = Math.max(signature.at, timeField("starts_at", request.startsAt) ?? 0);
        const until = timeField("ends_at", request.endsAt);
        if (until !== undefined && until <= from)
          throw new Refusal("invalid", "ends_at: must be after the hand-over's start");
        const shifts = request.shiftId
          ? [await shiftToChange(engine, caller, request.shiftId)]
          : await ownShiftsAt(engine, caller, request, from);
        for (const shift of shifts) requireOwn(caller, shift);
        const { change } = await engine.rotas.edit({
          query: around(shifts, signature.at),
          signature,
          plan: (stored, author) => orRefuse(handOver(stored, shifts, { to, from, until }, author)),
        });
        return { shifts: change.shifts.map(toShift) };
      },
    },
  });
}

function around(shifts: readonly Shift[], now: number): ShiftQuery {
  return {
    wardIds: shifts.map(({ wardId }) => wardId),
    from: now - LOOK_AROUND_MS,
    until: Math.max(now + LOOK_AROUND_MS, ...shifts.map(({ until }) => until)),
  };
}

/**
 * Finds the caller's shifts at a time. One that has just been handed to the same person counts too, so that a
 * retry finds it.
 */
async function ownShiftsAt(
  engine: Engine,
  caller: Caller,
  { wardId, toPersonId }: HandOverShiftRequest,
  at: number,
): Promise<StoredShift[]> {
  const only = wardId && (await wardSpeller(engine, caller))(optionalName("ward_id", wardId));
  if (only) orRefuse(checkCovers(caller, [only]));
  const { shifts } = await engine.rotas.read({ wardIds: undefined, from: at, until: at + 1 });
  const ids = new Set(
    afterHandOvers(shifts)
      .filter((shift) => overlaps(shift, at, at + 1))
      .map(({ id, personId, relieves }) => (personId === toPersonId.trim() ? relieves : id)),
  );
  const own = shifts.filter(
    (shift) =>
      ids.has(shift.id) &&
      shift.personId === caller.name &&
      (!only || [only, EVERY_WARD].includes(shift.wardId)),
  );
  // Handing over only some of them would leave the caller on duty elsewhere, unawares.
  orRefuse(
    checkCovers(
      caller,
      own.map((shift) => shift.wardId),
    ),
  );
  if (own.length > 0) return own;
  throw new Refusal(
    "precondition",
    `the rota has no shift then for the person_id ${quote(caller.name)}; if it has you under another, ask an admin`,
    { reason: "shift-over" },
  );
}
