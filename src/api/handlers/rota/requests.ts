/** The rota's handlers share these steps. */

import { Problem, quote } from "../../../clinical/input.js";
import { DAY_MS } from "../../../clinical/time.js";
import { Refusal, refusalOf } from "../../../encounter/refusal.js";
import type { Engine } from "../../../engine/engine.js";
import { spellWard } from "../../../rota/check-shift.js";
import { EVERY_WARD } from "../../../rota/shift.js";
import type { Signature, StoredShift } from "../../../rota/stored-shift.js";
import { type Caller, hasRoleOn, maySeeWard } from "../../access/caller.js";
import { optionalName, requiredName } from "../requests.js";

export const MAX_PERIOD_MS = 62 * DAY_MS;

export function signatureOf(engine: Engine, caller: Caller, reason: string): Signature {
  return {
    actor: caller.name,
    actorName: caller.personName,
    at: engine.now(),
    reason: optionalName("reason", reason),
  };
}

/** A credential that lists its wards never covers the whole hospital, even if it lists "*". */
export function checkCovers(caller: Caller, wardIds: readonly string[]): Problem | undefined {
  const foreign =
    caller.wards && wardIds.find((wardId) => wardId === EVERY_WARD || !maySeeWard(caller, wardId));
  if (foreign === undefined) return undefined;
  const ward = foreign === EVERY_WARD ? "every ward" : quote(foreign);
  return new Problem("ward_ids", "forbidden", `your credential does not cover ${ward}`);
}

export function orRefuse<Value>(value: Value | Problem): Value {
  if (!(value instanceof Problem)) return value;
  throw refusalOf(value, value.reason === "conflict" ? { reason: "shift-over" } : {});
}

/** Returns a function that spells a ward as its patients' records, or else the caller's credential, spell it. */
export async function wardSpeller(engine: Engine, caller: Caller): Promise<(given: string) => string> {
  const occupied = new Set((await engine.rotas.readOccupied()).keys());
  const known = caller.wards ? new Set(caller.wards) : occupied;
  const spelled = new Map<string, string>();
  return (given) => {
    const wardId = spelled.get(given) ?? spellWard(given.trim(), known);
    spelled.set(given, wardId);
    return wardId;
  };
}

export async function shiftToChange(engine: Engine, caller: Caller, id: string): Promise<StoredShift> {
  const shift = existing(await engine.rotas.find(requiredName("shift_id", id)));
  orRefuse(checkCovers(caller, [shift.wardId]));
  return shift;
}

export function existing(shift: StoredShift | undefined): StoredShift {
  if (shift === undefined) throw new Refusal("not-found", "shift_id: there is no such shift");
  return shift;
}

export function requireOwn(caller: Caller, shift: StoredShift): void {
  if (shift.personId !== caller.name && !hasRoleOn(caller, "admin", shift.wardId))
    throw new Refusal("forbidden", "that shift is someone else's, so this needs the role admin");
}
