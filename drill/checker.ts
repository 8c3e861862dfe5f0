/** Checks a history against the guarantees, each under its own name. */

import { scoresAt } from "../src/encounter/state.js";
import { CLOCK_TOLERANCE_MS } from "../src/engine/database-clock.js";
import type { Batch } from "../src/hospital/batch.js";
import { Simulation } from "../src/hospital/simulation.js";
import { byName } from "../src/scores/score.js";
import {
  type AlertSeen,
  type Bystander,
  type Delivery,
  type History,
  isAcknowledged,
  linesOf,
  type Reading,
  type ScoresSeen,
  type Span,
  type Subscription,
} from "./history.js";
import { pagesDelivered, pagesInOrder, sameId } from "./page-checks.js";

export interface Limits {
  readonly answerMs: number;
  readonly alertMs: number;
}

const PROMISED: Limits = { answerMs: 5000, alertMs: 1000 };

export interface Violation {
  readonly guarantee: string;
  readonly detail: string;
}

type Check = (history: History, limits: Limits) => Iterable<string>;

function keyOf({ encounterId, code, at, value }: Reading): string {
  return `${encounterId} ${code}=${value} at ${at}`;
}

function subjectOf({ encounterId, rule }: { encounterId: string; rule: string }): string {
  return `${encounterId} ${rule}`;
}

function* durable({ requests, stored }: History): Iterable<string> {
  const kept = new Set(stored.map(keyOf));
  for (const key of requests.filter(isAcknowledged).flatMap(({ readings }) => readings.map(keyOf)))
    if (!kept.has(key)) yield `${key} was acknowledged, and is not stored`;
}

function* once({ requests, stored }: History): Iterable<string> {
  const unclaimed = new Set(requests.flatMap(({ readings }) => readings.map(keyOf)));
  for (const key of stored.map(keyOf))
    if (!unclaimed.delete(key)) yield `${key} is stored more often than it was taken`;
}

export function* gapless({ subscriptions, log }: History): Iterable<string> {
  for (const { name, wardId, deliveries, refusals } of subscriptions) {
    for (const status of refusals) yield `${name} was turned away with ${status}`;
    const due = log.filter((event) => wardId === undefined || event.wardId === wardId);
    const got = deliveries.filter(({ cursor }) => cursor !== "");
    for (let index = 0; index < Math.max(due.length, got.length); index++) {
      if (due[index]?.cursor === got[index]?.cursor) continue;
      yield `${name} got ${got[index]?.cursor ?? "nothing"} where the log has ${due[index]?.cursor ?? "nothing"}`;
      break;
    }
  }
}

function chartedBatch(readings: readonly Reading[]): Batch {
  return {
    observations: readings.flatMap(({ encounterId, code, at, value }) =>
      value === "samples" ? [] : [{ encounterId, code, observedAt: at, value }],
    ),
  };
}

function* differences(simulation: Simulation, { encounterId, at, lines }: ScoresSeen): Iterable<string> {
  const state = simulation.stateOf(encounterId);
  const expected = state && linesOf(byName(scoresAt(state, simulation.policy, at)));
  if (lines !== expected) yield `${encounterId} at ${at} scored ${lines}, not ${expected}`;
}

/** The final scores are those of a hospital that got everything at once, newest first. */
function* orderFree({ requests, finalScores }: History): Iterable<string> {
  const simulation = new Simulation({ now: Math.max(0, ...finalScores.map(({ at }) => at)) });
  simulation.ingest(chartedBatch(requests.flatMap(({ readings }) => readings).reverse()));
  for (const seen of finalScores) yield* differences(simulation, seen);
}

/** Whether a set is overdue depends on the moment at which the drill ends. */
function followsReadings({ rule }: { rule: string }): boolean {
  return !rule.startsWith("overdue");
}

/** Every reply, and every alert, is that of a hospital with no cache, no database and no faults. */
function* cacheFree({ requests, log, well, subscriptions }: History): Iterable<string> {
  const expected = new Set<string>();
  const simulation = new Simulation({
    now: 0,
    onEvent: (event) =>
      event.type === "alert" && followsReadings(event.alert) && expected.add(subjectOf(event.alert)),
  });
  for (const { readings, attempts, scores } of requests) {
    simulation.now = Math.max(simulation.now, attempts[0]?.from ?? 0);
    simulation.ingest(chartedBatch(readings));
    if (scores) yield* differences(simulation, scores);
  }
  const raised = new Set(
    log.flatMap(({ alert }) => (alert && followsReadings(alert) ? [subjectOf(alert)] : [])),
  );
  for (const subject of expected) if (!raised.has(subject)) yield `the alert ${subject} was never raised`;
  for (const subject of raised) if (!expected.has(subject)) yield `the alert ${subject} is false`;
  for (const { cursor, alert } of subscriptions.flatMap(({ deliveries }) => deliveries)) {
    if (cursor === "" && alert && well.includes(alert.encounterId))
      yield `the provisional alert ${subjectOf(alert)} is false`;
  }
}

function overlap(a: Span, b: Span): boolean {
  return a.from <= b.to && b.from <= a.to;
}

function* promptAnswer({ requests, rounds }: History, { answerMs }: Limits): Iterable<string> {
  for (const attempt of requests.flatMap(({ attempts }) => attempts)) {
    const { replica, status, from, to } = attempt;
    const during = rounds.filter((round) => overlap(round, attempt));
    if (during.some(({ victim }) => victim === replica)) continue;
    const where = `replica ${replica}, during ${during.flatMap(({ faults }) => faults).join(", ") || "no fault"},`;
    if (to - from > answerMs) yield `${where} took ${to - from} ms to answer`;
    const mayFail = status === "Unavailable" && during.some(({ onlyRedis }) => !onlyRedis);
    if (status !== "OK" && !mayFail) yield `${where} answered ${status}`;
  }
}

/** Gives the times at which each patient's recorded pages came. */
function pagesOf({ deliveries }: Subscription): Map<string, number[]> {
  const pages = new Map<string, number[]>();
  for (const { cursor, alert, pagedAt } of deliveries) {
    if (cursor !== "" && alert && pagedAt !== undefined && !pages.get(alert.encounterId)?.push(pagedAt))
      pages.set(alert.encounterId, [pagedAt]);
  }
  return pages;
}

/** Gives each bystander, with the time that their page took to reach every subscriber. */
export function bystanderWaits({ bystanders, subscriptions }: History): (Bystander & { waitMs: number })[] {
  const heard = subscriptions.map(pagesOf);
  return bystanders.map((each) => ({
    ...each,
    waitMs: Math.max(...heard.map((pages) => pages.get(each.encounterId)?.[0] ?? Infinity)) - each.sentAt,
  }));
}

function* isolated(history: History, { alertMs }: Limits): Iterable<string> {
  const { requests, rounds } = history;
  for (const { encounterId, during, waitMs } of bystanderWaits(history))
    if (waitMs > alertMs) yield `the page of ${encounterId} took ${waitMs} ms, during ${during}`;
  for (const { readings, attempts } of requests) {
    const encounterId = readings[0]?.encounterId ?? "";
    for (const attempt of attempts.filter(({ status }) => status !== "OK")) {
      const during = rounds.filter((round) => overlap(round, attempt));
      if (during.length > 0 && during.every(({ concerns }) => concerns && !concerns.includes(encounterId)))
        yield `${encounterId} got ${attempt.status}, during ${during.flatMap(({ faults }) => faults).join(", ")}`;
    }
  }
}

/** No reading is withdrawn in the drill and nobody dies, so only an answer can let a critical alert end or ease. */
function* answered({ log, answered: reviewed, openAlerts }: History): Iterable<string> {
  const [wereAnswered, stillOpen] = [new Set(reviewed), new Set(openAlerts)];
  const waiting = new Map<string, AlertSeen>();
  const settled = new Set<string>();
  for (const alert of log.flatMap((event) => event.alert ?? [])) {
    const { id, encounterId, critical, open, acknowledged } = alert;
    if (settled.has(id) || !(critical || waiting.has(id))) continue;
    if (critical && open && !acknowledged) {
      waiting.set(id, alert);
      continue;
    }
    waiting.delete(id);
    settled.add(id);
    if (!acknowledged) yield `the critical alert ${subjectOf(alert)} ended unanswered`;
    else if (!wereAnswered.has(encounterId))
      yield `the alert ${subjectOf(alert)} has an answer that nobody gave`;
  }
  for (const [id, alert] of waiting) {
    if (!stillOpen.has(id)) yield `the critical alert ${subjectOf(alert)} vanished unanswered`;
    else if (wereAnswered.has(alert.encounterId)) yield `the answer to ${subjectOf(alert)} was lost`;
  }
}

function* reminders({ unanswered, subscriptions }: History, { alertMs }: Limits): Iterable<string> {
  for (const subscription of subscriptions.filter(({ wardId }) => wardId === undefined)) {
    const pages = pagesOf(subscription);
    for (const { encounterId, during, from, to, everyMs } of unanswered) {
      const times = [...(pages.get(encounterId) ?? []).filter((at) => at > from && at < to), to];
      const silenceMs = Math.max(...times.map((at, index) => at - (times[index - 1] ?? from)));
      if (silenceMs > everyMs + alertMs)
        yield `${subscription.name} got no page of ${encounterId} for ${silenceMs} ms, during ${during}`;
    }
  }
}

function* oneOccupant({ beds }: History): Iterable<string> {
  for (const { bed, occupants } of beds) {
    if (occupants.some((each) => each.length !== 1) || new Set(occupants.flat()).size !== 1)
      yield `the replicas said that bed ${bed} held ${JSON.stringify(occupants)}`;
  }
}

function* oneClock({ requests }: History): Iterable<string> {
  for (const { scores, attempts } of requests) {
    const last = attempts.at(-1);
    const moment = scores && { from: scores.at - CLOCK_TOLERANCE_MS, to: scores.at + CLOCK_TOLERANCE_MS };
    if (moment && last && !overlap(moment, last))
      yield `replica ${last.replica} dated a reply ${scores.at - last.from} ms from its request`;
  }
}

function isProvisional({ cursor, alert }: Delivery): boolean {
  return cursor === "" && alert?.open === true;
}

export function* provisional({ canaries, subscriptions, stored }: History): Iterable<string> {
  const canaryIds = new Set(canaries.map(({ encounterId }) => encounterId));
  for (const { encounterId } of canaries) {
    if (!stored.some((reading) => reading.encounterId === encounterId))
      yield `the reading of ${encounterId} was never recorded`;
  }
  for (const { name, deliveries } of subscriptions) {
    const told = new Set<string>();
    const standing = new Map<string, Delivery>();
    for (const delivery of deliveries) {
      const { alert, connection } = delivery;
      if (alert === undefined) continue;
      // A canary has one finding, so a second page on one stream, even after the recorded alert, is a repeat.
      const key = `${connection} ${canaryIds.has(alert.encounterId) ? subjectOf(alert) : `${alert.id} ${alert.version}`}`;
      if (isProvisional(delivery)) {
        if (told.has(key)) yield `${name} was told twice of ${subjectOf(alert)}`;
        standing.set(subjectOf(alert), delivery);
      } else standing.delete(subjectOf(alert));
      if (canaryIds.has(alert.encounterId) || isProvisional(delivery)) told.add(key);
      else told.delete(key);
    }
    // A withdrawal is as much best effort as its alert, so only a stream that lasted is sure to get it.
    for (const [subject, { alert, connection }] of standing) {
      if (canaryIds.has(alert?.encounterId ?? "") || connection === deliveries.at(-1)?.connection)
        yield `${name} heard nothing more of the provisional alert ${subject}`;
    }
    for (const { encounterId, audience } of canaries) {
      const heard = deliveries.some((each) => isProvisional(each) && each.alert?.encounterId === encounterId);
      if (audience.includes(name) && !heard) yield `${name} got no provisional alert for ${encounterId}`;
    }
  }
}

const CHECKS: Record<string, Check> = {
  Durable: durable,
  Once: once,
  "Order-free": orderFree,
  "Cache-free": cacheFree,
  Gapless: gapless,
  Isolated: isolated,
  Answered: answered,
  Reminders: reminders,
  "One occupant": oneOccupant,
  "One clock": oneClock,
  "Prompt answer": promptAnswer,
  "Provisional alerts": provisional,
  "Pages delivered": pagesDelivered,
  "Same id": sameId,
  "Pages in order": pagesInOrder,
  "No crash": ({ mishaps }) => mishaps,
};

export const GUARANTEES = Object.keys(CHECKS);

export function check(history: History, limits = PROMISED): Violation[] {
  return Object.entries(CHECKS).flatMap(([guarantee, find]) =>
    [...find(history, limits)].map((detail) => ({ guarantee, detail })),
  );
}
