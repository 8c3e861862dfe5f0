/** Each open alert has one timer, which says when it pages again if nothing else happens, and for whom. */

import { rank } from "../../../scores/rule.js";
import type { AlertEvent } from "../../changes.js";
import type { Draft } from "../../draft.js";
import { nextSettingsChangeAt } from "../../patient-settings.js";
import type { Alert, AlertEventKind, PageReason } from "../alerts/alert.js";
import { isLabResult } from "../alerts/alert.js";
import { markLastEvent, unacknowledgedFields, updateAlert } from "../alerts/episode.js";
import { COMFORT_CARE } from "../comfort-care.js";
import { graceMsOf, INCOMPLETE } from "../schedule.js";
import { DOCTOR, escalationLevelOf, RAPID_RESPONSE, startingLevel } from "./levels.js";
import { recheckFrom, remindsAfterSuppression } from "./reminders.js";

interface Timer {
  readonly at: number;
  /** From this time on, it may go out early with another page for this level or above. */
  readonly early?: { readonly from: number; readonly level: number };
  run(): void;
}

export function alertDueAt(draft: Draft, alert: Alert): number {
  return timerOf(draft, alert)?.at ?? Infinity;
}

export function runAlertTimers(draft: Draft): void {
  for (const alert of draft.openAlerts()) {
    const timer = timerOf(draft, alert);
    if (timer && timer.at <= draft.now) timer.run();
  }
}

/**
 * A late tick skips a page that only repeats the last. So no reminder may go out early with one, or a replay
 * would differ.
 */
function isMereRepeat({ reason, alert }: AlertEvent): boolean {
  return reason === "unanswered" || (reason === "still-present" && alert.acknowledged !== undefined);
}

/**
 * Staff who are interrupted anyway would rather hear everything now than be paged again in a few minutes. A
 * reassignment interrupts only some of them.
 */
export function addRemindersToPage(draft: Draft): void {
  const pages = draft.pendingAlertEvents.filter(
    (event) =>
      event.notify &&
      event.kind !== "reassigned" &&
      !isMereRepeat(event) &&
      draft.findOpenAlert(event.alert.rule),
  );
  if (pages.length === 0) return;
  const level = Math.max(...pages.map(({ alert }) => alert.escalation));
  const severity = Math.max(...pages.map(({ alert }) => rank(alert.severity)));
  for (const alert of draft.openAlerts()) {
    const isPaging = draft.pendingAlertEvents.some((event) => event.notify && event.alert.id === alert.id);
    const timer = isPaging ? undefined : timerOf(draft, alert);
    if (
      !timer?.early ||
      timer.early.from > draft.now ||
      timer.early.level > level ||
      rank(alert.severity) > severity
    )
      continue;
    timer.run();
    markLastEvent(draft, { heldBack: "with-another-page" });
  }
}

/** A reminder goes out no earlier than halfway through its wait. */
function earliest(at: number, waitMs: number, earlyMs: number): number {
  return at - Math.min(earlyMs, waitMs / 2);
}

function withEarlyStart({ settings }: Draft, alert: Alert, timer: Timer, since: number): Timer {
  const from = earliest(timer.at, timer.at - since, settings.earlyMs.reminder);
  return { ...timer, early: { from, level: startingLevel(alert, settings) } };
}

function timerOf(draft: Draft, alert: Alert): Timer | undefined {
  const { closed, silent, review, heldBack, acknowledged, severity, suppressedUntil = -Infinity } = alert;
  if (closed || silent) return undefined;
  if (review) return { at: review.until, run: () => endReviewOf(draft, alert) };
  if (heldBack === "no-points") return undefined;
  if (heldBack === "grace") {
    // However quiet earlier acknowledgements have made it, a newly missed set waits no longer than this.
    const latest = alert.waitingSince + draft.settings.overdueMs.longest_grace;
    const isNewlyMissed = (acknowledged?.at ?? -Infinity) < alert.waitingSince;
    const at = Math.max(
      alert.waitingSince + graceMsOf(draft, alert),
      Math.min(suppressedUntil, isNewlyMissed ? latest : Infinity),
    );
    const timer = reminder(draft, alert, at, alert.acknowledgements ? "still-present" : "new");
    return acknowledged ? withEarlyStart(draft, alert, timer, acknowledged.at) : timer;
  }
  if (alert.rule === INCOMPLETE) {
    const at = Math.max(
      alert.escalatedAt + draft.settings.overdueMs.incomplete,
      draft.record.pausedUntil ?? -Infinity,
    );
    return reminder(draft, alert, at, acknowledged ? "still-present" : "unanswered");
  }
  if (!acknowledged) return escalation(draft, alert);
  if (severity === "warning") {
    if (!isDueAReminder(draft, alert)) return undefined;
    return withEarlyStart(
      draft,
      alert,
      reminder(draft, alert, suppressedUntil, "still-present"),
      acknowledged.at,
    );
  }
  const [missed, monitor] = [missedRecheck(draft, alert, acknowledged.at), monitorReminder(draft, alert)];
  return monitor && monitor.at < missed.at ? monitor : missed;
}

/** A warning reminds only if something has met its rule since it was acknowledged. */
function isDueAReminder({ settings }: Draft, alert: Alert): boolean {
  return Boolean(alert.metSinceAcknowledged) && remindsAfterSuppression(alert, settings);
}

function page(
  draft: Draft,
  alert: Alert,
  at: number,
  kind: AlertEventKind,
  reason: PageReason,
  fields: () => Partial<Alert>,
): Timer {
  return { at, run: () => updateAlert(draft, alert, kind, fields(), reason) };
}

function reminder(draft: Draft, alert: Alert, at: number, reason: PageReason): Timer {
  return page(draft, alert, at, "reminded", reason, () => ({
    ...unacknowledgedFields(draft),
    heldBack: undefined,
  }));
}

/**
 * However many repeats have fallen due, only one is sent. After downtime the next is a whole wait away, so that
 * it does not follow the first page at once.
 */
function repeatFrom({ now, env, record }: Draft, waitMs: number): number {
  if (now + waitMs > env.now) return now;
  if (now < env.upSince) return env.now;
  // New settings may change the alert, and with it the wait.
  const until = Math.min(env.now, nextSettingsChangeAt(record, env.policy, now) - 1);
  return now + Math.max(0, Math.floor((until - now) / waitMs)) * waitMs;
}

export function endReviewOf(draft: Draft, alert: Alert): void {
  const pages = !alert.heldBack && (alert.severity === "critical" || isDueAReminder(draft, alert));
  if (pages) updateAlert(draft, alert, "reminded", unacknowledgedFields(draft), "review-lapsed");
  else updateAlert(draft, alert, "updated", { review: undefined, suppressedUntil: draft.now });
}

/** Gives the wait before an unanswered alert's next page, and the highest level that it climbs to. */
function escalationPlanOf({ settings }: Draft, alert: Alert): { waitMs: number; top: number } {
  const { escalationMs, levels } = settings;
  if (alert.condition === "critical") return { waitMs: escalationMs.critical, top: RAPID_RESPONSE };
  if (alert.condition === undefined) return { waitMs: escalationMs.recovered, top: alert.escalation };
  const top = Math.max(levels.highest_for_warning, alert.escalation);
  const isUrgent = startingLevel(alert, settings) >= DOCTOR && alert.rule !== COMFORT_CARE;
  const isAtTop = alert.escalation >= top && !isUrgent;
  return {
    waitMs: isAtTop ? Math.max(escalationMs.repeat, escalationMs.warning) : escalationMs.warning,
    top,
  };
}

/** A primary score's warning that the doctor does not answer goes to rapid response. */
function rapidResponseAt(draft: Draft, alert: Alert): number {
  const { condition, evidence, escalation, waitingSince } = alert;
  const goesHigher =
    condition === "warning" &&
    evidence.score?.primary &&
    startingLevel(alert, draft.settings) >= DOCTOR &&
    escalationLevelOf(draft, { ...alert, escalation: RAPID_RESPONSE }) > escalation;
  return goesHigher ? waitingSince + draft.settings.escalationMs.primary_score : Infinity;
}

function escalation(draft: Draft, alert: Alert): Timer {
  const { waitMs, top } = escalationPlanOf(draft, alert);
  const toRapidResponseAt = rapidResponseAt(draft, alert);
  const at = Math.max(
    Math.min(alert.escalatedAt + waitMs, toRapidResponseAt),
    alert.accepted?.holdsUntil ?? -Infinity,
  );
  return page(draft, alert, at, "escalated", "unanswered", () => {
    const wanted = draft.now >= toRapidResponseAt ? RAPID_RESPONSE : Math.min(alert.escalation + 1, top);
    const level = escalationLevelOf(draft, { ...alert, escalation: wanted });
    return {
      escalation: level,
      escalatedAt: level > alert.escalation ? draft.now : repeatFrom(draft, waitMs),
    };
  });
}

/** The alert stays acknowledged, so that acknowledging it again cannot put off the recheck. */
function missedRecheck(draft: Draft, alert: Alert, acknowledgedAt: number): Timer {
  const { settings } = draft;
  const {
    since,
    dueAt,
    missed,
    pagedAt = dueAt,
  } = alert.recheck ?? recheckFrom(acknowledgedAt, alert, settings);
  const { repeat } = settings.recheckMs;
  const at = missed > 0 ? pagedAt + repeat : dueAt;
  const from =
    missed > 0
      ? earliest(at, repeat, settings.earlyMs.reminder)
      : earliest(at, at - since, settings.earlyMs.recheck);
  const highest = isLabResult(alert) ? settings.levels.highest_for_lab_recheck : RAPID_RESPONSE;
  const level = Math.min(alert.escalation + 1, highest);
  const timer = page(draft, alert, at, "reminded", "not-rechecked", () => ({
    escalation: level,
    recheck: {
      since,
      dueAt,
      missed: missed + 1,
      pagedAt: draft.now < draft.env.upSince ? repeatFrom(draft, repeat) : draft.now,
    },
  }));
  return { ...timer, early: { from, level } };
}

/** A monitor that still shows a critical condition sends no charted reading to page for. */
function monitorReminder(draft: Draft, alert: Alert): Timer | undefined {
  if (!alert.fromMonitor || !alert.reminders) return undefined;
  const { sent, since } = alert.reminders;
  const { remindersMs } = draft.settings.signals;
  const last = remindersMs.length - 1;
  const waitMs = remindersMs[Math.min(sent, last)] ?? Infinity;
  return page(draft, alert, since + waitMs, "reminded", "still-present", () => ({
    reminders: { sent: sent + 1, since: sent < last ? draft.now : repeatFrom(draft, waitMs) },
  }));
}
