/** A replica must know which release it is, so that it can refuse data that is too new for it. */
import { Refusal } from "../encounter/refusal.js";

/** This is the release that this code will ship as. It may run ahead of package.json between releases. */
export const RELEASE = "0.2.0";

export function canServe(oldestRelease: string): boolean {
  return RELEASE.localeCompare(oldestRelease, "en", { numeric: true }) >= 0;
}

/** The database holds a schema, policy or document that only a later release can serve. */
export class ReleaseTooOld extends Refusal {
  constructor(readonly finding: string) {
    super("unavailable", `this replica runs Wardwatch ${RELEASE}, but ${finding}; try another replica`);
  }
}
