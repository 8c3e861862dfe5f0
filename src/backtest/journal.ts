/** Turns what the service stored about an encounter back into the commands that it was given. */

import type { AddressInput } from "../clinical/input.js";
import type { Action, AlertEvent } from "../encounter/changes.js";
import type { Command, StaffCommand } from "../encounter/commands.js";
import { type EncounterRecord, SERVICE_ACTOR } from "../encounter/encounter-record.js";
import type { StoredObservation, StoredSeries } from "../encounter/record/archive.js";
import { ordinalsOf } from "../encounter/record/corrections.js";
import { hasSameResult } from "../encounter/record/duplicates.js";
import { copiedFrom, toSharedReading } from "../encounter/stay/next-stay/readings.js";
import type { SharedReading } from "../encounter/stay/next-stay/stay-link.js";
import type { Simulation } from "../hospital/simulation.js";
import type { Policy } from "../policy/policy.js";
import type { RotaHistory } from "../rota/history.js";
import type { Assumptions } from "./assumed-staff.js";
import type { History, HistoryStep } from "./history.js";

/**
 * All that was stored about one encounter, read at one instant. Every list is in the order in which it was
 * written.
 */
export interface Journal {
  readonly record: EncounterRecord;
  readonly actions: readonly Action[];
  readonly observations: readonly StoredObservation[];
  /** This includes series that were later moved to another patient. */
  readonly series: readonly StoredSeries[];
  readonly alerts: readonly { readonly id: string; readonly ordinal: number; readonly rule: string }[];
  readonly events: readonly AlertEvent[];
  /** Events before this time may have expired. */
  readonly eventsFrom: number;
  /** The policies by revision. It holds at least every revision that an action names. */
  readonly policies: ReadonlyMap<number, Policy>;
  /** It holds at least the rota of the encounter's wards, for the time of its stay. */
  readonly rota: RotaHistory;
}

/** This is what one command left in the journal. */
interface JournalEntry {
  at: number;
  action?: Action;
  /** With this action the encounter took up new settings. A timer may have done that before `at`. */
  tick?: Action;
  hasMedians?: boolean;
  readonly observations: StoredObservation[];
  readonly copies: SharedReading[];
  readonly series: StoredSeries[];
}

export function historyOf(journal: Journal, until: number): History {
  const { record, alerts, events, policies, rota } = journal;
  const entries = entriesOf(journal);
  const ownSteps = entries.flatMap((entry): HistoryStep[] => {
    const { at, action, tick } = entry;
    const play: HistoryStep["play"] = (simulation, assumed) => {
      const command = commandOf(journal, entry, simulation, assumed);
      simulation.now = at;
      if (entry === entries[0]) simulation.changeRota(rota.knownAt(at));
      if (command) simulation.execute(record.id, command);
    };
    const own = { at, livePolicy: action && policies.get(action.policyRevision), play };
    return tick ? [{ at: tick.at, livePolicy: policies.get(tick.policyRevision), play() {} }, own] : [own];
  });
  const steps = withRotaChanges(ownSteps, rota);
  return {
    encounterId: record.id,
    patientId: record.patientId,
    steps: steps.slice(0, steps.findLastIndex(({ at }) => at < until) + 1),
    endsAt: until,
    recorded: {
      alertIds: new Map(alerts.map(({ ordinal, id }) => [ordinal, id])),
      events,
      from: journal.eventsFrom,
      to: record.decidedAt,
      lacksSamples: entries.some(({ hasMedians, series }) => hasMedians && series.length === 0),
    },
  };
}

/** The steps keep their order even if the clock went back between them. */
function withRotaChanges(steps: readonly HistoryStep[], rota: RotaHistory): HistoryStep[] {
  const changes = rota.changes
    .filter(({ at }) => at > (steps[0]?.at ?? Infinity))
    .map(
      ({ at, revision }): HistoryStep => ({
        at,
        play: (simulation) => simulation.changeRota(rota.ofRevision(revision)),
      }),
    );
  const takeUpTo = (until: number): HistoryStep[] =>
    changes.splice(0, changes.findLastIndex(({ at }) => at <= until) + 1);
  return [...steps.flatMap((step) => [...takeUpTo(step.at), step]), ...changes];
}

function entriesOf({ actions, observations, series }: Journal): JournalEntry[] {
  const entries = new Map<number, JournalEntry>();
  const entryAt = (number: number, at: number): JournalEntry => {
    const entry = entries.get(number) ?? { at, observations: [], copies: [], series: [] };
    entry.at = Math.max(entry.at, at);
    entries.set(number, entry);
    return entry;
  };
  for (const action of actions) {
    const { step, at, command } = action;
    // The service withdraws a patient's details in the same step as their readings, and just after them.
    const isWithdrawal = command.kind === "update" && command.actor === SERVICE_ACTOR;
    entryAt(isWithdrawal ? step + 0.5 : step, at)[command.kind === "tick" ? "tick" : "action"] = action;
  }
  for (const stored of observations) {
    // A timer stores a monitor's spot reading, in the step of whatever command comes next, and before it.
    const isOfTimer = stored.provenance?.spot && stored.replaces === undefined;
    const entry = entryAt(isOfTimer ? stored.step - 0.25 : stored.step, stored.receivedAt);
    // Medians and amendments are left out, because the decision derives them again.
    if (stored.origin === "sent" || stored.origin === "bed") entry.observations.push(stored);
    else if (copiedFrom(stored)) entry.copies.push(toSharedReading(stored, stored.replaces));
    else entry.hasMedians ||= stored.origin === "median";
  }
  for (const stored of series) entryAt(stored.step, stored.receivedAt).series.push(stored);
  return [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
}

function commandOf(
  journal: Journal,
  entry: JournalEntry,
  simulation: Simulation,
  { acknowledgeAfterMs, reviewAfterMs }: Assumptions,
): Command | undefined {
  const command = entry.action?.command;
  if (command === undefined || command.kind === "observe" || command.kind === "tick")
    return observeOf(journal, entry, simulation);
  if (command.kind === "amend" || command.kind === "retract" || command.kind === "move")
    return correctionOf(journal, command, entry.at, simulation);
  if (command.kind === "take-over") return { ...command, readings: entry.copies };
  // A playback counts its steps differently, because its ticks are not the service's.
  if (command.kind === "finish-hand-over" || command.kind === "finish-corrections")
    return { ...command, asOfStep: undefined };
  if ((command.kind === "review" || command.kind === "end-review") && reviewAfterMs !== undefined)
    return undefined;
  if (acknowledgeAfterMs === undefined) return command;
  // The clinician saw the patient whatever the policy, but the alerts that they saw were the live ones.
  if (command.kind === "review") return { ...command, seen: undefined };
  if (command.kind === "acknowledge" || command.kind === "accept" || command.kind === "decline")
    return undefined;
  if (command.kind !== "close-alert" && command.kind !== "lift-suppression") return command;
  return answerOf(journal, command, simulation);
}

function observeOf({ record: { id } }: Journal, entry: JournalEntry, simulation: Simulation): Command {
  const noted = entry.action?.command.kind === "observe" ? entry.action.command : undefined;
  const stays = simulation.stateOf(id)?.record.stays ?? [];
  const addressOf = (isByBed: boolean, at: number): AddressInput => {
    const stay = isByBed && stays.find(({ from, until = Infinity }) => from <= at && at < until);
    return stay ? { wardId: stay.wardId, bed: stay.bed } : { encounterId: id };
  };
  const sent = entry.observations.map((stored) => ({
    observation: { ...stored, correction: undefined },
    address: addressOf(stored.origin === "bed", stored.at),
    replaces: stored.replaces,
  }));
  return {
    kind: "observe",
    actor: noted?.actor ?? SERVICE_ACTOR,
    place: noted?.place,
    details: noted?.details,
    observations: [...sent, ...(noted?.observations ?? [])],
    series: entry.series.map((series) => ({ series, address: addressOf(series.viaBed, series.start) })),
  };
}

/**
 * Finds the corrected observation by its content, because its ordinal may differ in a playback: medians take
 * ordinals too, and their samples may have expired. A move is played as a retraction, because the other
 * encounter's journal holds the moved observation.
 */
function correctionOf(
  { record, observations }: Journal,
  command: Extract<StaffCommand, { ordinal: number }>,
  at: number,
  simulation: Simulation,
): Command | undefined {
  const [ordinal, ...companions] = ordinalsOf(command).flatMap((recorded) => {
    const target = observations.find((each) => each.ordinal === recorded);
    // The service passed over a reading that was already retracted, so its live copy must not be taken for it.
    if ((target?.retracted?.at ?? at) < at) return [];
    const isTarget = (stored: StoredObservation): boolean =>
      !stored.retracted &&
      stored.at === target?.at &&
      stored.source === target.source &&
      stored.senderId === target.senderId &&
      hasSameResult(stored, target);
    return simulation.observationsOf(record.id).find(isTarget)?.ordinal ?? [];
  });
  if (ordinal === undefined) return undefined;
  return command.kind === "amend"
    ? { ...command, ordinal }
    : { ...command, kind: "retract", ordinal, companions };
}

/**
 * Another policy raises other alerts, so a recorded close or unsuppress is applied to the alert that has the
 * same rule.
 */
function answerOf(
  { record, alerts }: Journal,
  { kind, alertId, actor, reason }: Extract<StaffCommand, { alertId: string }>,
  simulation: Simulation,
): Command | undefined {
  const rule = alerts.find(({ id }) => id === alertId)?.rule;
  const alert = simulation.stateOf(record.id)?.alerts.find((candidate) => candidate.rule === rule);
  const applies = kind === "close-alert" || (alert?.suppressedUntil ?? 0) > simulation.now;
  return alert && applies ? { kind, alertId: alert.id, actor, reason } : undefined;
}
