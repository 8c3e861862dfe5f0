/** An encounter's record has room for a limited number of signals, so those that have stopped make way for new ones. */

import type { Series } from "../../../clinical/codes/check-input.js";
import type { Code } from "../../../clinical/codes/codes.js";
import { isOfSingleValues } from "../../../clinical/provenance.js";
import type { Draft } from "../../draft.js";
import type { EncounterRecord } from "../../encounter-record.js";
import { watchedSignals } from "../../judgement/rules/signal-lost.js";
import type { Signal } from "../../monitor-state.js";
import { FOLLOWS_WITHIN_MS, isSameSignal, type SignalName } from "./signal.js";

export const MAX_SIGNALS_PER_ENCOUNTER = 200;

export function findSignal({ signals }: EncounterRecord, name: SignalName): Signal | undefined {
  return signals.find((signal) => isSameSignal(signal, name));
}

/**
 * Alerts go by the signal of each code that was usable last, and by the one that is watched for its loss. Those are
 * never dropped, so making room changes no alert.
 */
function stoppedSignals(draft: Draft, at: number): Signal[] {
  const { signals } = draft.record;
  const newest = new Map<Code, Signal>();
  for (const signal of signals)
    if (signal.usableAt >= (newest.get(signal.code)?.usableAt ?? -Infinity)) newest.set(signal.code, signal);
  const kept = new Set([...newest.values(), ...watchedSignals(draft)]);
  const stoppedBy = Math.max(at, draft.now) - FOLLOWS_WITHIN_MS;
  return signals.filter((signal) => signal.until < stoppedBy && !kept.has(signal));
}

/** Returns whether this many new signals, which begin at `at`, would fit. */
export function hasRoomForSignals(draft: Draft, count: number, at: number): boolean {
  const excess = draft.record.signals.length + count - MAX_SIGNALS_PER_ENCOUNTER;
  return excess <= 0 || excess <= stoppedSignals(draft, at).length;
}

/** Drops the signal that stopped longest ago, if there is no room without that. Its samples stay stored. */
export function makeRoomForSignal(draft: Draft, at: number): boolean {
  const { record } = draft;
  if (record.signals.length < MAX_SIGNALS_PER_ENCOUNTER) return true;
  const [oldest] = stoppedSignals(draft, at).sort((a, b) => a.until - b.until);
  if (oldest === undefined) return false;
  record.signals = record.signals.filter((signal) => signal !== oldest);
  record.droppedSignalsUntil = Math.max(record.droppedSignalsUntil ?? -Infinity, oldest.until);
  draft.signalWindows = draft.signalWindows.filter((window) => !isSameSignal(window, oldest));
  return true;
}

/**
 * A signal that the record lacks may be one that was dropped. This stands for it as if it had run to `droppedUntil`, so
 * that its older samples are compared with the stored ones, and none is stored twice.
 */
export function returningSignal(
  { signals }: EncounterRecord,
  { code, source, start }: Pick<Series, "code" | "source" | "start">,
  droppedUntil = -Infinity,
): Signal | undefined {
  if (start > droppedUntil) return undefined;
  const endings = signals.flatMap((signal) => (signal.code === code ? (signal.endedAt ?? []) : []));
  return {
    code,
    source,
    since: droppedUntil,
    until: droppedUntil,
    usableAt: start,
    ready: false,
    isBrief: isOfSingleValues(source) || undefined,
    endedAt: endings.length > 0 ? Math.max(...endings) : undefined,
  };
}
