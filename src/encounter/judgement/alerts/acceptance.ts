/** To accept an alert is to say "I am going", and to decline it is to say "I cannot". Neither acknowledges it. */

import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import { Refusal } from "../../refusal.js";
import { DOCTOR, escalationLevelOf, startingLevel } from "../paging/levels.js";
import { levelOnDuty, pageTargetOf } from "../paging/recipients.js";
import { type Alert, hasPagedSinceAcknowledged, isHeld, isWaiting, type Reply } from "./alert.js";
import { openAlertAsSeen, withWhatWasSeen } from "./as-seen.js";
import { updateAlert } from "./episode.js";

/** However many people accept an alert without acknowledging it, it is held no more often than this. */
const MAX_HOLDS = 3;
/** This is more people than a ward has on duty. Past it, the oldest reply is forgotten. */
const MAX_REPLIES = 50;

/** Returns the alert with this reply noted, or undefined if the reply is a retry or there is nothing to reply to. */
function withReply(draft: Draft, id: string, reply: Reply): Alert | undefined {
  const alert = openAlertAsSeen(draft, id, reply.version);
  if (alert === undefined || alert.silent) return undefined;
  const { replies = [] } = alert;
  const last = replies.find(({ kind, actor }) => kind === reply.kind && actor === reply.actor);
  if (last && reply.version <= last.version) return undefined;
  return { ...alert, replies: [...replies.filter((each) => each !== last), reply].slice(-MAX_REPLIES) };
}

function declinesOfOthers({ declined = [] }: Alert, actor: string): NonNullable<Alert["declined"]> {
  return declined.filter((each) => each.actor !== actor);
}

/**
 * Only someone at the level that the condition calls for can hold its escalation. If nobody is, a doctor is the
 * best help that there is. With no rota, the ward's own staff have no known level, and so any of them can.
 */
function mayHold(draft: Draft, alert: Alert, actor: string, level: number | undefined): boolean {
  const { heldBy = [] } = alert;
  if (alert.condition !== "critical" || !isWaiting(alert) || isHeld(alert)) return false;
  if (heldBy.includes(actor) || heldBy.length >= MAX_HOLDS) return false;
  const hasRota = draft.env.rota.hasRota(alert.wardId, draft.now);
  if (level === undefined) return !hasRota;
  const calledFor = Math.min(startingLevel(alert, draft.settings), escalationLevelOf(draft, alert));
  return level >= (alert.noResponder || !hasRota ? Math.min(calledFor, DOCTOR) : calledFor);
}

export function accept(draft: Draft, command: CommandOf<"accept">): void {
  const { actor } = command;
  for (const [index, { id, version, message }] of command.alerts.entries()) {
    const alert = withReply(draft, id, { kind: "accept", actor, version });
    if (alert === undefined || alert.accepted?.actor === actor) continue;
    const { accepted, heldBy = [] } = alert;
    const level = levelOnDuty(draft, alert, actor);
    // Someone more senior can take it over, so a nurse who is quick to accept never shuts out the doctor.
    if (accepted && (level ?? -1) <= (accepted.level ?? -1)) {
      if (index > 0) continue;
      const name = accepted.actorName ?? accepted.actor;
      throw new Refusal("precondition", `${name} has already accepted this alert`, {
        reason: "already-accepted",
        name,
      });
    }
    const holds = mayHold(draft, alert, actor, level);
    const holdsUntil = holds ? draft.now + draft.settings.escalationMs.accepted : accepted?.holdsUntil;
    const declined = declinesOfOthers(alert, actor);
    updateAlert(draft, alert, "accepted", {
      accepted: { ...withWhatWasSeen(draft.signedBy(command), alert, { message }), level, holdsUntil },
      ...(holds && { heldBy: [...heldBy, actor], noResponder: undefined }),
      declined: declined.length > 0 ? declined : undefined,
    });
  }
}

export function decline(draft: Draft, command: CommandOf<"decline">): void {
  const { actor } = command;
  for (const { id, version, message } of command.alerts) {
    const seen = withReply(draft, id, { kind: "decline", actor, version });
    if (seen === undefined) continue;
    const hadAccepted = seen.accepted?.actor === actor;
    const isCalling = isWaiting(seen) || hasPagedSinceAcknowledged(seen);
    // Someone else has answered it meanwhile, so there is nothing to pass on.
    if (!isCalling && !hadAccepted) continue;
    const by = withWhatWasSeen(draft.signedBy(command), seen, { message });
    const alert = updateAlert(draft, seen, "declined", {
      declined: [...declinesOfOthers(seen, actor), by].slice(-MAX_REPLIES),
      accepted: hadAccepted ? undefined : seen.accepted,
      recipients: seen.noResponder
        ? seen.recipients
        : seen.recipients?.filter(({ personId }) => personId !== actor),
    });
    if (!isCalling || isHeld(alert)) continue;
    const { escalation, noResponder } = pageTargetOf(draft, alert);
    if (escalation > alert.escalation || (noResponder && !alert.noResponder))
      updateAlert(draft, alert, "escalated", {}, "declined");
    // The others were told to leave it to this person.
    else if (hadAccepted) updateAlert(draft, alert, "reminded", {}, "declined");
  }
}
