import { SECOND_MS, startOfMinute } from "../../clinical/time.js";
import type { Draft } from "../draft.js";
import type { Alert, Answered } from "./alerts/alert.js";
import { updateAlert } from "./alerts/episode.js";

/** Replicas' times differ by less than this, so a decision that is further ahead was made before the clock went back. */
export const MAX_DECIDED_AHEAD_MS = 30 * SECOND_MS;

type Rewind = <Time extends number | undefined>(at: Time) => Time;

/**
 * If the clock has gone back since the last decision, whatever that decision left waiting would wait until the
 * clock had caught up. This brings each such time back by as much as the clock went.
 */
export function rewindTimers(draft: Draft): void {
  const { record, now } = draft;
  const aheadMs = record.decidedAt - now;
  if (aheadMs <= MAX_DECIDED_AHEAD_MS) return;
  const back: Rewind = (at) => (at !== undefined && at > now ? at - aheadMs : at) as typeof at;

  const { review, comfortCare, override, lastCommand } = record;
  // A decision that is made again a moment later must come to the same times, or it could not use its rebuilt chart.
  record.timeWentBack = {
    from: Math.max(record.decidedAt, record.timeWentBack?.from ?? 0),
    to: startOfMinute(now),
  };
  record.decidedAt = record.dueAt = now;
  record.overdueAt = back(record.overdueAt);
  record.pausedUntil = back(record.pausedUntil);
  record.partlyDecidedAt = back(record.partlyDecidedAt);
  record.review = review && { ...review, until: back(review.until) };
  record.comfortCare = comfortCare && { ...comfortCare, reviewAt: back(comfortCare.reviewAt) };
  record.override = override && { ...override, endsAt: back(override.endsAt) };
  record.monitorValues = record.monitorValues?.map((value) => ({ ...value, dueAt: back(value.dueAt) }));
  record.sharedPages = record.sharedPages?.map((shared) => ({
    ...shared,
    since: back(shared.since),
    checkAt: back(shared.checkAt),
  }));
  record.lastCommand = lastCommand && { ...lastCommand, at: back(lastCommand.at) };
  rewindEndings(draft, back);
  for (const alert of draft.alerts.slice()) updateAlert(draft, alert, "updated", timersOf(alert, back));
}

/** Readings from before these times raise no alert, so they move only as far as the present. */
function rewindEndings({ record, now }: Draft, back: Rewind): void {
  const { lapsedComfortCare: plan, signals } = record;
  record.lapsedComfortCare = plan && { ...plan, at: Math.min(plan.at, now) };
  record.signals = signals.map((signal) => {
    const { endedAt } = signal;
    const usableAt = back(signal.usableAt);
    // A signal is watched only if it has been usable since its monitoring last ended.
    const latestEnd = signal.usableAt > (endedAt ?? 0) ? usableAt - 1 : Math.max(now, usableAt);
    return { ...signal, usableAt, endedAt: endedAt && Math.min(endedAt, latestEnd) };
  });
}

function timersOf(alert: Alert, back: Rewind): Partial<Alert> {
  const { accepted, acknowledged, reminders, recheck, review, exceededReview, closed } = alert;
  const answer = (answered: Answered): Answered => ({ ...answered, until: back(answered.until) });
  return {
    notifiedAt: back(alert.notifiedAt),
    waitingSince: back(alert.waitingSince),
    escalatedAt: back(alert.escalatedAt),
    suppressedUntil: back(alert.suppressedUntil),
    accepted: accepted && { ...accepted, at: back(accepted.at), holdsUntil: back(accepted.holdsUntil) },
    declined: alert.declined?.map((decline) => ({ ...decline, at: back(decline.at) })),
    acknowledged: acknowledged && { ...acknowledged, at: back(acknowledged.at) },
    reminders: reminders && { ...reminders, since: back(reminders.since) },
    recheck: recheck && {
      ...recheck,
      since: back(recheck.since),
      dueAt: back(recheck.dueAt),
      pagedAt: back(recheck.pagedAt),
    },
    answered: alert.answered?.map(answer),
    review: review && answer(review),
    exceededReview: exceededReview && answer(exceededReview),
    closed: closed && { ...closed, at: back(closed.at), rememberUntil: back(closed.rememberUntil) },
  };
}
