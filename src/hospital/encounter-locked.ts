import type { Decision } from "../encounter/decide.js";
import { Refusal } from "../encounter/refusal.js";

export class EncounterLocked extends Refusal {
  /** `decision` is what the command would have done. None of it was stored. */
  constructor(readonly decision?: Decision) {
    super(
      "unavailable",
      "another PostgreSQL session has locked this patient's record; keep your data and try again",
    );
  }
}
