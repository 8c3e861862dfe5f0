import { Problem } from "../../clinical/input.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Simulation } from "../../encounter/simulation.js";
import { commandOf } from "../../formats/movement-command.js";
import type { Movement } from "../../formats/read-file.js";

/** Gives the reason if it was refused. */
export function applyMovement(
  simulation: Simulation,
  encounterId: string,
  movement: Movement,
): Problem | undefined {
  simulation.now = movement.at;
  // News of a visit that is over admits nobody.
  const isKnown = movement.isOver || simulation.stateOf(encounterId) !== undefined;
  try {
    simulation.execute(encounterId, commandOf(movement, isKnown));
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return refusedMovement(movement, error.message);
    throw error;
  }
}

export function refusedMovement({ kind }: Movement, cause: string): Problem {
  return new Problem("encounter_id", "conflict", `${kind}: ${cause}`);
}
