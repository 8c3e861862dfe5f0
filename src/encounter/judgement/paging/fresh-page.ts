/** A new page to all of an alert's recipients ends some of the replies that its earlier pages had. */

import type { Draft } from "../../draft.js";
import { type Alert, isWaiting, type PageReason } from "../alerts/alert.js";
import { escalationLevelOf, RAPID_RESPONSE } from "./levels.js";
import { involvesRota, pageTargetOf } from "./recipients.js";

/** If a hold ends early, its page goes to the level that the alert would have reached without it. */
export function withHoldEnded(draft: Draft, alert: Alert): Alert {
  const { heldBy, condition, escalation, escalatedAt } = alert;
  const isOverdue =
    condition === "critical" && draft.now >= escalatedAt + draft.settings.escalationMs.critical;
  if (!heldBy || !isWaiting(alert) || !isOverdue) return { ...alert, accepted: undefined };
  const higher = escalationLevelOf(draft, { ...alert, escalation: Math.min(escalation + 1, RAPID_RESPONSE) });
  return { ...alert, accepted: undefined, escalation: higher, escalatedAt: draft.now };
}

/** Someone who could not come for one condition is asked again about a worse one, and again after a while. */
function withRepliesLapsed({ now, settings }: Draft, alert: Alert, reason: PageReason): Alert {
  if (reason === "worse" || reason === "moved") return { ...alert, declined: undefined, heldBy: undefined };
  const declined = alert.declined?.filter(({ at }) => now < at + settings.escalationMs.declined);
  return { ...alert, declined: declined?.length ? declined : undefined };
}

/** A page asks for someone to come, so it ends an acceptance, which would tell them that someone has. */
export function asFreshPage(draft: Draft, alert: Alert, reason: PageReason): Alert {
  const hasReplies = alert.accepted ?? alert.declined ?? alert.heldBy;
  const fresh = hasReplies ? withRepliesLapsed(draft, withHoldEnded(draft, alert), reason) : alert;
  if (!involvesRota(draft, fresh)) return fresh;
  const target = pageTargetOf(draft, fresh);
  return { ...fresh, ...target, ...(target.escalation > fresh.escalation && { escalatedAt: draft.now }) };
}
