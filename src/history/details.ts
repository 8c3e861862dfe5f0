/** Reads from the audit trail what was known of a patient at an earlier moment. */

import type { Action } from "../encounter/changes.js";
import type { Command, Placement } from "../encounter/commands.js";
import {
  applyDemographics,
  type BedStay,
  type EncounterDetails,
  UNASSIGNED_WARD,
} from "../encounter/encounter-record.js";
import { inheritDetails } from "../encounter/stay/next-stay/stay-link.js";

export type PastAction = Pick<Action, "at" | "command">;

const SETTERS = new Set<Command["kind"]>([
  "admit",
  "update",
  "take-over",
  "transfer",
  "override",
  "comfort-care",
]);

/** Says whether `detailsAsKnown` needs the command. */
export function setsDetails(command: Command): boolean {
  return command.kind === "observe"
    ? (command.place ?? command.details) !== undefined
    : SETTERS.has(command.kind);
}

/**
 * Gives the details with the ward, birth date, pregnancy, override and comfort care that had been
 * recorded by `knownAt`. These are the details that decide a patient's settings.
 */
export function detailsAsKnown(
  today: EncounterDetails,
  trail: readonly PastAction[],
  knownAt: number,
): EncounterDetails {
  const details: EncounterDetails = {
    ...today,
    wardId: UNASSIGNED_WARD,
    bed: "",
    birthDate: undefined,
    pregnant: undefined,
    gaveBirthOn: undefined,
    pregnancyEndedOn: undefined,
    wardSince: undefined,
    override: undefined,
    comfortCare: undefined,
  };
  const stays: BedStay[] = [];
  let admittedAt: number | undefined;

  function place({ wardId, bed, at, bedFreeFrom = -Infinity }: Placement, now: number): void {
    if (bed !== "") stays.push({ wardId, bed, from: Math.max(at ?? now, bedFreeFrom) });
    if (details.wardId !== wardId && details.wardId !== UNASSIGNED_WARD) details.wardSince = at ?? now;
    Object.assign(details, { wardId, bed });
  }

  function isRepeat({ wardId, bed, at, bedFreeFrom = -Infinity }: Placement): boolean {
    const from = at === undefined ? undefined : Math.max(at, bedFreeFrom);
    return stays.some((stay) => stay.from === from && stay.wardId === wardId && stay.bed === bed);
  }

  // The trail also holds admissions and transfers that were sent again, which moved nobody.
  for (const { at, command } of trail) {
    if (at > knownAt) break;
    switch (command.kind) {
      case "observe":
        Object.assign(details, command.place);
        applyDemographics(details, command.details ?? {}, at);
        break;
      case "admit":
        applyDemographics(details, command, at);
        if (admittedAt === undefined || command.at !== admittedAt) place(command, at);
        admittedAt ??= command.at ?? at;
        break;
      case "update":
        applyDemographics(details, command, at);
        break;
      case "take-over":
        inheritDetails(details, command.demographics);
        break;
      case "transfer":
        if (!isRepeat(command)) place(command, at);
        break;
      case "override": {
        const { settings, endsAt = at, actor, actorName, reason } = command;
        details.override = settings && { settings, endsAt, set: { actor, actorName, at, reason } };
        break;
      }
      case "comfort-care": {
        const { muted, reviewAt = at, actor, actorName, reason } = command;
        details.comfortCare =
          muted.length > 0 ? { muted, reviewAt, set: { actor, actorName, at, reason } } : undefined;
        break;
      }
    }
  }
  return details;
}
