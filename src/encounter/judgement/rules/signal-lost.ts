import { type Code, definitionOf } from "../../../clinical/codes/codes.js";
import { senderOfSignal } from "../../../clinical/provenance.js";
import { describeDuration, SECOND_MS } from "../../../clinical/time.js";
import { ALL_CLEAR } from "../../../scores/rule.js";
import type { Draft } from "../../draft.js";
import type { Attribution } from "../../encounter-record.js";
import { isInHospital } from "../../encounter-record.js";
import type { Signal } from "../../monitor-state.js";
import { canReopen, close, raise, reopen } from "../alerts/episode.js";
import { applyVerdict } from "../alerts/lifecycle.js";
import { mutedUntil } from "../comfort-care.js";
import { plainWarning } from "./patient-rule.js";

export const SIGNAL_LOST_PREFIX = "signal-lost:";

/**
 * A source that sends gaps for longer than this after its last usable sample is still connected, so the
 * sensor is at fault.
 */
const TRAILING_GAP_MS = 5 * SECOND_MS;

/** Of several signals of one code, only the one that was usable last is watched. */
export function watchedSignals({ record }: Draft): Signal[] {
  const watched: Signal[] = [];
  for (const signal of record.signals) {
    if (signal.isBrief || signal.usableAt <= (signal.endedAt ?? -Infinity)) continue;
    const index = watched.findIndex(({ code }) => code === signal.code);
    if (index === -1) watched.push(signal);
    else if (signal.usableAt > (watched[index] as Signal).usableAt) watched[index] = signal;
  }
  return watched;
}

function ruleOf(code: Code): string {
  return SIGNAL_LOST_PREFIX + code;
}

function lostAt(draft: Draft, { code, usableAt }: Signal): number {
  const { record, settings, env } = draft;
  if (!isInHospital(record) || usableAt <= mutedUntil(draft, ruleOf(code))) return Infinity;
  if (
    (draft.alerts.length > 0 || settings.rulesOff.size > 0) &&
    (draft.findOpenAlert(ruleOf(code)) || settings.rulesOff.has(ruleOf(code)))
  )
    return Infinity;
  const { pausedUntil = -Infinity, partlyDecidedAt = -Infinity } = record;
  return Math.max(usableAt, env.upSince, pausedUntil, partlyDecidedAt) + settings.signals.lostMs;
}

export function signalLossDueAt(draft: Draft): number {
  let dueAt = Infinity;
  for (const signal of watchedSignals(draft)) dueAt = Math.min(dueAt, lostAt(draft, signal));
  return dueAt;
}

export function runSignalLossTimers(draft: Draft): void {
  const watched = watchedSignals(draft);
  // A monitor's signals stop within a moment of each other, and should make one page.
  if (!watched.some((signal) => lostAt(draft, signal) <= draft.now)) return;
  const togetherMs = Math.min(TRAILING_GAP_MS, draft.settings.signals.lostMs / 10);
  for (const signal of watched) if (lostAt(draft, signal) <= draft.now + togetherMs) raiseLoss(draft, signal);
}

function raiseLoss(draft: Draft, { code, source: signal, until, usableAt }: Signal): void {
  const source = senderOfSignal(signal);
  const silence = until - usableAt <= TRAILING_GAP_MS ? { source, since: until } : undefined;
  const lasting = describeDuration(draft.settings.signals.lostMs);
  const message = silence
    ? `No ${definitionOf(code).label} from ${source || "the monitor"} for ${lasting}: check the patient, the monitor and other beds that it serves`
    : `No usable ${definitionOf(code).label} signal for ${lasting}: check the patient and the sensor`;
  const finding = plainWarning(message);
  const last = draft.alertOf(ruleOf(code));
  if (last && canReopen(draft, last))
    reopen(draft, last, { condition: "warning", message, silence, metSinceAcknowledged: true });
  else raise(draft, ruleOf(code), finding, { silence });
}

/** Closes the alerts of signals that are back. Old samples that arrive late do not count. */
export function closeRecoveredSignalAlerts(draft: Draft): void {
  if (draft.alerts.length === 0) return;
  for (const { code, usableAt } of watchedSignals(draft)) {
    if (draft.now - usableAt < draft.settings.signals.lostMs)
      applyVerdict(draft, ruleOf(code), ALL_CLEAR, "monitor");
  }
}

export function endSignals(
  draft: Draft,
  isEnded: (signal: Signal) => boolean,
  { actor, reason }: Omit<Attribution, "at">,
): void {
  const { record, now } = draft;
  for (const { code } of record.signals.filter(isEnded)) {
    const alert = draft.findOpenAlert(ruleOf(code));
    if (alert) close(draft, alert, "ended", `monitoring ended: ${reason}`, actor);
  }
  record.signals = record.signals.map((signal) =>
    isEnded(signal) ? { ...signal, endedAt: Math.max(now, signal.usableAt) } : signal,
  );
}
