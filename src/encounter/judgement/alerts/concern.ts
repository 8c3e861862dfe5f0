import { ESCALATION_LEVELS } from "../../../policy/levels.js";
import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import { Refusal } from "../../refusal.js";
import { isEditedRetry } from "../../retries.js";
import { plainWarning } from "../rules/patient-rule.js";
import { type Alert, isWaiting } from "./alert.js";
import { joinConcerns, splitConcerns } from "./concern-message.js";
import { fieldsFromFinding, raise, unacknowledgedFields, updateAlert } from "./episode.js";

export function raiseConcern(draft: Draft, command: CommandOf<"concern">): void {
  const { actor, actorName = actor, reason, level, critical = false } = command;
  if (draft.record.dischargedAt !== undefined)
    throw new Refusal("precondition", "the patient has been discharged", { reason: "discharged" });
  const open = draft.findOpenAlert("concern");
  const words = `by ${actorName}: ${reason.trim().replace(/\s+/g, " ")}`;
  const message = `Concern raised ${words}`;
  const chosenLevel = level && ESCALATION_LEVELS.indexOf(level);
  const isMoreUrgent =
    open !== undefined &&
    ((critical && open.severity !== "critical") || (chosenLevel ?? 0) > open.escalation);
  if (isEditedRetry(draft, command) && !isMoreUrgent) reword(draft, open, words);
  else if (open)
    addConcern(draft, open, { message, severity: critical ? "critical" : "warning", chosenLevel });
  else
    raise(
      draft,
      "concern",
      { ...plainWarning(message), ...(critical && { severity: "critical" }) },
      { chosenLevel },
    );
}

/** A further concern notifies again, and never lowers the first. */
function addConcern(
  draft: Draft,
  open: Alert,
  added: Pick<Alert, "message" | "severity" | "chosenLevel">,
): void {
  const severity = open.severity === "critical" ? "critical" : added.severity;
  const fields: Partial<Alert> = {
    ...fieldsFromFinding(draft, { ...plainWarning(joinConcerns(added.message, open.message)), severity }),
    ...(open.acknowledged
      ? unacknowledgedFields(draft)
      : severity !== open.severity && { escalatedAt: draft.now }),
    severity,
    everCritical: open.everCritical || severity === "critical",
    escalation: open.escalation,
    chosenLevel: added.chosenLevel ?? open.chosenLevel,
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
 * The first try has paged, so new words page nobody, but whoever answers must have read them. Once it has been
 * answered nobody would read them, and only their writer can say whether they are worth another page.
 */
function reword(draft: Draft, open: Alert | undefined, words: string): void {
  if (open && splitConcerns(open.message).includes(`Concern raised ${words}`)) return;
  if (open === undefined || !isWaiting(open)) {
    throw new Refusal(
      "precondition",
      "request_id: this concern was raised in other words, and has been answered; to page again, give a new id",
      { reason: "concern-answered" },
    );
  }
  const message = joinConcerns(`Concern reworded ${words}`, open.message);
  updateAlert(draft, open, "updated", { message, worsenedVersion: open.version + 1 });
}
