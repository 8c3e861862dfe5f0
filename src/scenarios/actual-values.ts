/** Reads a patient's state under the keys that expectations use, so that the two can be compared. */

import type { AlertEvent } from "../encounter/changes.js";
import { isOnBoard } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { peakOf } from "../encounter/judgement/course.js";
import { scoresAt } from "../encounter/state.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import type { Part, Score } from "../scores/score.js";
import { findScore, primaryOf } from "../scores/score.js";
import { showTime } from "./clock.js";
import { NONE, NOT_APPLICABLE } from "./expectation.js";
import type { ScenarioRun } from "./scenario-run.js";

function partValues({ points, status, readings, lowerBound }: Part): object {
  const taken = readings.length > 0 ? showTime(Math.max(...readings.map(({ at }) => at))) : NONE;
  return { points: points ?? NONE, status, taken, lower_bound: lowerBound === true };
}

export function scoreValues({ state, hospital }: ScenarioRun, name: string): object {
  const score = findScore(scoresAt(state, hospital.policy, hospital.now).all, name) as Score;
  const { course } = state.record;
  return {
    total: score.notApplicable ? NOT_APPLICABLE : (score.total ?? NONE),
    with_expired: score.totalWithExpired ?? NONE,
    complete: score.complete,
    risk: score.risk ?? NONE,
    peak: peakOf(course?.score === name ? course : undefined, hospital.now) ?? NONE,
    parts: Object.fromEntries(score.parts.map((part) => [part.name, partValues(part)])),
  };
}

function people(ids: string[] | undefined): string[] | string {
  return ids?.length ? ids.sort() : NONE;
}

export function alertValues(alert: Alert | undefined): object {
  if (alert === undefined) return { severity: NONE };
  return {
    severity: alert.severity,
    holds: alert.condition ?? NONE,
    acknowledged: alert.acknowledged !== undefined,
    reviewed: alert.review !== undefined,
    level: ESCALATION_LEVELS[alert.escalation],
    recipients: people(alert.recipients?.map(({ personId }) => personId)),
    no_responder: alert.noResponder ?? NONE,
    accepted_by: alert.accepted?.actor ?? NONE,
    declined_by: people(alert.declined?.map(({ actor }) => actor)),
    late: alert.late,
    silent: alert.silent === true,
    ward: alert.wardId,
    says: alert.message,
  };
}

export function eventValues({
  alert,
  kind,
  at,
  reason,
  heldBack,
  encounterId,
  previousWardId,
  companions = [],
  recipients,
}: AlertEvent): object {
  return {
    ...alertValues(alert),
    recipients: people(recipients?.map(({ personId }) => personId)),
    rule: alert.rule,
    kind,
    why: reason ?? NONE,
    held_back: heldBack ?? NONE,
    at: showTime(at),
    patient: encounterId,
    left_ward: previousWardId ?? NONE,
    with: companions.map(({ rule }) => rule).sort(),
    reason: alert.closed?.reason ?? "",
  };
}

export const ACTUAL_VALUES = {
  primary: ({ state, hospital }) => primaryOf(scoresAt(state, hospital.policy, hospital.now))?.name ?? NONE,
  duplicates: ({ outcome }) => outcome.batches.reduce((sum, { duplicates }) => sum + duplicates, 0),
  notifications_so_far: ({ events }) => events.filter(({ notify }) => notify).length,
  held: ({ hospital }) => hospital.held.length,
  stored: ({ hospital, patient }) => hospital.observationsOf(patient).length,
  retracted: ({ hospital, patient }) =>
    hospital.observationsOf(patient).filter(({ retracted }) => retracted).length,
  next_set_due({ state }) {
    const dueAt = state.record.summary.nextSetDueAt;
    return dueAt === undefined ? NONE : showTime(dueAt);
  },

  signal_ready: ({ state: { record } }) =>
    record.signals.length > 0 && record.signals.every(({ ready }) => ready),
  board: ({ state: { record } }) => ({
    shown: isOnBoard(record),
    ward: record.wardId,
    bed: record.bed || NONE,
    severity: record.summary.severity ?? NONE,
  }),
} satisfies Record<string, (run: ScenarioRun) => unknown>;
