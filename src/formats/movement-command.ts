import type { CommandOf } from "../encounter/commands.js";
import { SERVICE_ACTOR, UNASSIGNED_WARD } from "../encounter/record.js";
import type { Movement } from "./movement.js";

export type MovementCommand = CommandOf<"admit" | "update" | "transfer" | "discharge" | "undo-discharge">;

/** A file or a feed may begin in the middle of a stay, so the first news of where a patient is admits them. */
export function commandOf(movement: Movement, isKnown: boolean): MovementCommand {
  const { kind, at, patientId, birthDate, wardId = UNASSIGNED_WARD, bed = "" } = movement;
  const signed = { actor: SERVICE_ACTOR, reason: `ADT ${kind}` };
  if (kind === "discharge" || kind === "cancel-admit") return { kind: "discharge", at, ...signed };
  if (kind === "admit" || !isKnown)
    return { kind: "admit", wardId, bed, at, patientId, birthDate, ...signed };
  if (kind === "cancel-discharge") return { kind: "undo-discharge", ...signed };
  if (kind === "update" || !movement.wardId) return { kind: "update", patientId, birthDate, ...signed };
  return { kind: "transfer", wardId, bed, at, ...signed };
}
