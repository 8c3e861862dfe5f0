import { ESCALATION_LEVELS } from "../../../policy/levels.js";
import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import { Refusal } from "../../refusal.js";
import { startingLevel } from "../paging/levels.js";
import { plainWarning } from "../rules/patient-rule.js";
import { type Alert, isWaiting } from "./alert.js";
import { concernPart, joinConcerns, splitConcerns } from "./concern-message.js";
import { fieldsFromFinding, raise, unacknowledgedFields, updateAlert } from "./episode.js";

export function raiseConcern(draft: Draft, command: CommandOf<"concern">): void {
  const { actor, actorName = actor, reason, level, critical = false } = command;
  if (draft.record.dischargedAt !== undefined)
    throw new Refusal("precondition", "the patient has been discharged", { reason: "discharged" });
  const open = draft.findOpenAlert("concern");
  const message = concernPart("raised", actorName, reason);
  const severity = critical ? "critical" : "warning";
  const chosenLevel = level && ESCALATION_LEVELS.indexOf(level);
  const isMoreUrgent =
    open !== undefined &&
    ((critical && open.severity !== "critical") || (chosenLevel ?? 0) > open.escalation);
  if (command.isEditedRetry && !isMoreUrgent) reword(draft, open, actorName, reason);
  else if (open) addConcern(draft, open, { message, severity, chosenLevel });
  else raise(draft, "concern", { ...plainWarning(message), severity }, { chosenLevel });
}

type Concern = Pick<Alert, "message" | "severity" | "chosenLevel">;

/** Joined concerns start at the higher of the levels that each would have had alone. */
function joinedLevel(
  { settings }: Draft,
  open: Alert,
  { severity, chosenLevel }: Concern,
): number | undefined {
  if (open.chosenLevel === undefined && chosenLevel === undefined) return undefined;
  return Math.max(startingLevel(open, settings), startingLevel({ ...open, severity, chosenLevel }, settings));
}

/** A further concern notifies again, and never lowers the first. */
function addConcern(draft: Draft, open: Alert, added: Concern): void {
  const severity = open.severity === "critical" ? "critical" : added.severity;
  const fields: Partial<Alert> = {
    ...fieldsFromFinding(draft, { ...plainWarning(joinConcerns(added.message, open.message)), severity }),
    ...(open.acknowledged
      ? unacknowledgedFields(draft)
      : severity !== open.severity && { escalatedAt: draft.now }),
    severity,
    everCritical: open.everCritical || severity === "critical",
    escalation: open.escalation,
    chosenLevel: joinedLevel(draft, open, added),
    worsenedVersion: open.version + 1,
  };
  updateAlert(draft, open, "worsened", fields, "worse");
}

/** The patient's two stays each have a concern open, and the ward must see both. */
export function mergeConcerns(draft: Draft, own: Alert, other: Alert): void {
  const known = splitConcerns(own.message);
  const isGraver = other.severity === "critical" && own.severity !== "critical";
  if (isGraver || splitConcerns(other.message).some((each) => !known.includes(each)))
    addConcern(draft, own, other);
}

/**
 * The first try has already paged, so the new words are added without a page, and an answer to the old words
 * is refused. If the concern has been answered, nobody would read them, so their writer must decide whether
 * to page again.
 */
function reword(draft: Draft, open: Alert | undefined, name: string, reason: string): void {
  if (open && splitConcerns(open.message).includes(concernPart("raised", name, reason))) return;
  if (open === undefined || !isWaiting(open)) {
    throw new Refusal(
      "precondition",
      "request_id: this concern was raised in other words, and has been answered; to page again, give a new id",
      { reason: "concern-answered" },
    );
  }
  const message = joinConcerns(concernPart("reworded", name, reason), open.message);
  updateAlert(draft, open, "updated", { message, worsenedVersion: open.version + 1 });
}
