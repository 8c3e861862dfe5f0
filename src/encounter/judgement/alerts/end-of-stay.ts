/** The end of a stay closes its alerts, except a critical one that nobody has answered. */

import { DAY_MS } from "../../../clinical/time.js";
import type { Draft } from "../../draft.js";
import { type Alert, needsAnswer } from "./alert.js";
import { unacknowledgedFields, updateAlert } from "./episode.js";

/** The next stay begins within a day, but word of it, or of a mistaken discharge, can come later. */
const REMEMBERED_MS = 30 * DAY_MS;

export function closeWithStay(draft: Draft, alert: Alert, reason: string, actor: string): void {
  const { now } = draft;
  updateAlert(draft, alert, "closed", {
    closed: {
      how: "ended",
      ...draft.signedBy({ actor, reason }),
      rememberUntil: now + REMEMBERED_MS,
      withStay: true,
    },
  });
}

/** A death closes every alert. */
export function closeAlertsOfEndedStay(draft: Draft, reason: string, actor: string): void {
  draft.record.review = undefined;
  for (const alert of draft.openAlerts())
    if (draft.record.died || !needsAnswer(alert)) closeWithStay(draft, alert, reason, actor);
}

/** A death or a move to another stay was recorded by mistake, so it answered and rechecked nothing. */
export function reopenUnansweredAlerts(draft: Draft): void {
  for (const alert of draft.alerts.filter(
    (each) => each.closed?.withStay && (needsAnswer(each) || each.recheck),
  )) {
    const fields = { ...unacknowledgedFields(draft), closed: undefined, worsenedVersion: alert.version + 1 };
    updateAlert(draft, alert, "reopened", fields, "unanswered");
  }
}
