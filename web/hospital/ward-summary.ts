/** Sums up each ward for a team that covers them all. */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type Alert, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { compareWardIds } from "../live/wards.js";
import { primaryOf } from "../show/primary-score.js";

/** A ward lists at least this many of its patients who have an alert or any points. */
const SICKEST = 3;
/** One ward must not push the others off the screen. Its card counts the rest. */
const MAX_LISTED = 8;

export interface WardSummary {
  readonly wardId: string;
  readonly patients: number;
  /** These count patients, and not alerts. */
  readonly critical: number;
  readonly unanswered: number;
  readonly listed: readonly BoardEntry[];
  /** These patients are critical or unanswered, and there is no room for them. */
  readonly unlisted: number;
}

/** An alert is unanswered while it waits to be acknowledged, and once its recheck has been missed. */
export function unansweredSince(alert: Alert, nowMs: number): number | undefined {
  const since = awaitsAcknowledgement(alert) ? (alert.waitingSince ?? alert.raisedAt) : undefined;
  if (since) return timestampMs(since);
  const dueAt = alert.recheckDueAt && timestampMs(alert.recheckDueAt);
  return dueAt !== undefined && dueAt <= nowMs ? dueAt : undefined;
}

interface Standing {
  readonly entry: BoardEntry;
  readonly isCritical: boolean;
  readonly isUnanswered: boolean;
  readonly isWell: boolean;
  /** The first figure that differs decides, and the higher is worse. */
  readonly rank: readonly number[];
}

function standingOf(entry: BoardEntry, nowMs: number): Standing {
  const longestWait = (alerts: readonly Alert[]): number =>
    Math.max(-Infinity, ...alerts.map((alert) => nowMs - (unansweredSince(alert, nowMs) ?? Infinity)));
  const critical = entry.alerts.filter(({ severity }) => severity === Severity.CRITICAL);
  const { riskWithExpired = 0, valueWithExpired = 0 } = primaryOf(entry) ?? {};
  const wait = longestWait(entry.alerts);
  return {
    entry,
    isCritical: critical.length > 0,
    isUnanswered: wait > -Infinity,
    isWell: entry.alerts.length === 0 && valueWithExpired === 0,
    rank: [longestWait(critical), Number(critical.length > 0), riskWithExpired, wait, valueWithExpired],
  };
}

function worstFirst(a: Standing | undefined, b: Standing | undefined): number {
  const index = a?.rank.findIndex((figure, at) => figure !== b?.rank[at]) ?? -1;
  return index < 0 ? 0 : Math.sign((b?.rank[index] ?? 0) - (a?.rank[index] ?? 0));
}

/** A ward is as bad as its worst patient. The worst is whoever has waited longest with a critical alert. */
export function summariseWards(entries: readonly BoardEntry[], nowMs: number): WardSummary[] {
  const byWard = new Map<string, Standing[]>();
  for (const entry of entries) {
    const wardId = entry.encounter?.wardId ?? "";
    const standings = byWard.get(wardId) ?? [];
    standings.push(standingOf(entry, nowMs));
    byWard.set(wardId, standings);
  }
  for (const standings of byWard.values()) standings.sort(worstFirst);
  return [...byWard]
    .sort(([aId, a], [bId, b]) => worstFirst(a[0], b[0]) || compareWardIds(aId, bId))
    .map(([wardId, standings]) => summarise(wardId, standings));
}

function summarise(wardId: string, standings: readonly Standing[]): WardSummary {
  const wanted = standings
    .filter(({ isWell }) => !isWell)
    .filter(({ isCritical, isUnanswered }, place) => isCritical || isUnanswered || place < SICKEST);
  return {
    wardId,
    patients: standings.length,
    critical: standings.filter(({ isCritical }) => isCritical).length,
    unanswered: standings.filter(({ isUnanswered }) => isUnanswered).length,
    listed: wanted.slice(0, MAX_LISTED).map(({ entry }) => entry),
    unlisted: Math.max(0, wanted.length - MAX_LISTED),
  };
}
