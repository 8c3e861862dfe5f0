import { create } from "@bufbuild/protobuf";
import { batch, type ReadonlySignal, signal } from "@preact/signals";
import { type Alert, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { type BoardEntry, BoardEntrySchema } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { BoardChange } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { lastSetChangesAt, withLastSetStanding } from "../../src/client/display/scores.js";
import { toMs } from "../show/words.js";
import { now } from "./clock.js";
import { type Compare, LiveList } from "./live-list.js";
import { worstFirst } from "./patient-order.js";

export const UNASSIGNED = "unassigned";
/** They fill a screen, and are drawn much sooner than a whole page. */
const FIRST_ROWS = 25;

/** The entries as the service sent them. */
const received = new Map<string, BoardEntry>();
/** The same as people are shown them. An entry is replaced only when it has something new to show. */
const shown = new LiveList<BoardEntry>();
/** When time alone next changes each shown entry, and a time before which it changes none. */
const changesAt = new Map<string, number>();
let unchangedUntil = Infinity;

export const provisionalAlerts = signal<readonly Alert[]>([]);
export const unassignedCount = signal(0);
export const silentFeeds = signal<readonly string[]>([]);
/** The board has arrived at least once, so that no rows means no patients. */
export const loaded = signal(false);
/** Every ward that this tab has seen a patient on. */
export const seenWards = signal<ReadonlySet<string>>(new Set());

/** The worst patients of a board that is still arriving. They are kept apart, so that nothing counts them as all. */
export const firstArrivals = signal<readonly BoardEntry[]>([]);

/** A whole hospital takes a moment to arrive, and its first part has those who can least wait. */
export function showFirstPart({ entries }: BoardChange): void {
  firstArrivals.value = entries
    .map((entry) => withLastSetStanding(entry, now.peek()))
    .sort(worstFirst)
    .slice(0, FIRST_ROWS);
}

/** Applies the parts of one change together, so that half a board is never shown. */
export function applyChange(parts: readonly BoardChange[]): void {
  const changed = new Map<string, BoardEntry | undefined>();
  for (const { reset, removedEncounterIds, entries } of parts) {
    for (const id of reset ? received.keys() : removedEncounterIds) changed.set(id, undefined);
    for (const entry of entries) changed.set(entry.encounterId, entry);
  }
  batch(() => {
    for (const [id, entry] of changed) {
      if (entry) received.set(id, entry);
      else received.delete(id);
      const wardId = entry?.encounter?.wardId;
      if (wardId && !seenWards.peek().has(wardId)) seenWards.value = new Set([...seenWards.peek(), wardId]);
    }
    refresh([...changed.keys()]);
    unassignedCount.value = parts.at(-1)?.unassigned ?? 0;
    silentFeeds.value = parts.at(-1)?.silentFeeds ?? [];
    firstArrivals.value = [];
    loaded.value = true;
  });
}

export function clearWard(): void {
  const ids = [...received.keys()];
  received.clear();
  batch(() => {
    provisionalAlerts.value = [];
    refresh(ids);
    unassignedCount.value = 0;
    silentFeeds.value = [];
    firstArrivals.value = [];
    loaded.value = false;
  });
}

/** Adds, replaces or, once it is withdrawn, removes the provisional alert of one patient and rule. */
export function setProvisional(alert: Alert): void {
  const others = provisionalAlerts.peek().filter((other) => !isSameRule(other, alert));
  provisionalAlerts.value = alert.open ? [...others, alert] : others;
}

/** Drops each provisional alert whose recorded one is on the board and asking for attention. */
export function dropRecordedProvisionals(): void {
  const isRecorded = (alert: Alert): boolean =>
    (received.get(alert.encounterId)?.alerts ?? []).some(
      (other) => isSameRule(other, alert) && other.severity >= alert.severity && awaitsAcknowledgement(other),
    );
  const waiting = provisionalAlerts.peek().filter((alert) => !isRecorded(alert));
  if (waiting.length < provisionalAlerts.peek().length) provisionalAlerts.value = waiting;
}

function isSameRule(a: Alert, b: Alert): boolean {
  return a.encounterId === b.encounterId && a.rule === b.rule;
}

/** Provisional alerts go among the recorded ones, and may be all that is known of a patient. */
function withProvisionals(id: string): BoardEntry | undefined {
  const alerts = provisionalAlerts.peek().filter(({ encounterId }) => encounterId === id);
  if (!alerts[0]) return received.get(id);
  const { encounterId, patientId, wardId, bed } = alerts[0];
  const entry =
    received.get(id) ??
    create(BoardEntrySchema, { encounterId, encounter: { encounterId, patientId, wardId, bed } });
  return { ...entry, alerts: [...alerts, ...entry.alerts] };
}

/** The next moment at which a set falls due, a recheck is missed or a reading expires. */
function nextChangeOf(entry: BoardEntry, nowMs: number): number {
  const rechecks = entry.alerts.map(({ recheckDueAt }) => toMs(recheckDueAt));
  const moments = [toMs(entry.nextSetDueAt), ...rechecks, ...lastSetChangesAt(entry)];
  return Math.min(...moments.filter((at) => at >= nowMs));
}

function refresh(ids: readonly string[]): void {
  const nowMs = now.peek();
  const changes = new Map<string, BoardEntry | undefined>();
  for (const id of ids) {
    const entry = withProvisionals(id);
    changes.set(id, entry && withLastSetStanding(entry, nowMs));
    if (entry) changesAt.set(id, nextChangeOf(entry, nowMs));
    else changesAt.delete(id);
    unchangedUntil = Math.min(unchangedUntil, changesAt.get(id) ?? Infinity);
  }
  shown.update(changes);
}

let lastTickMs = now.peek();
now.subscribe((nowMs) => {
  const wasSetBack = nowMs < lastTickMs;
  lastTickMs = nowMs;
  if (nowMs < unchangedUntil && !wasSetBack) return;
  const aged: string[] = [];
  unchangedUntil = Infinity;
  for (const [id, at] of changesAt) {
    if (at <= nowMs || wasSetBack) aged.push(id);
    else unchangedUntil = Math.min(unchangedUntil, at);
  }
  refresh(aged);
});

let provisionalIds: readonly string[] = [];
provisionalAlerts.subscribe((alerts) => {
  const before = provisionalIds;
  provisionalIds = alerts.map(({ encounterId }) => encounterId);
  refresh([...before, ...provisionalIds]);
});

/** The test is given the time, and is asked again whenever a set falls due or a recheck is missed. */
export type PatientTest = (entry: BoardEntry, nowMs: number) => boolean;

/** The patients who pass the test. Following a change costs about the same however many patients there are. */
export function selectPatients(
  test: PatientTest,
  order: Compare<BoardEntry> = worstFirst,
): ReadonlySignal<readonly BoardEntry[]> {
  return shown.select((entry) => test(entry, now.peek()), order);
}

export const findPatient = (encounterId: string): BoardEntry | undefined => shown.get(encounterId);

/** The patients, worst first. */
export const patients = selectPatients(() => true);

/** Patients with a critical alert that nobody has acknowledged. */
export const criticalWaiting = selectPatients(({ alerts }) =>
  alerts.some((alert) => alert.severity === Severity.CRITICAL && awaitsAcknowledgement(alert)),
);
