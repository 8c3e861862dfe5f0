/** Maps events and set periods to the compact tables that reports read. */

import type { AlertEvent, ScoresEvent } from "../../encounter/changes.js";
import type { Attribution } from "../../encounter/encounter-record.js";
import type { AlertEventKind } from "../../encounter/judgement/alerts/alert.js";
import type { EndedSetPeriod } from "../../encounter/set-period.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import { primaryOf, type Score } from "../../scores/score.js";
import type { Columns } from "../columns.js";

const PAGING_KINDS: ReadonlySet<AlertEventKind> = new Set(["raised", "worsened", "reminded", "escalated"]);

/** Release 0.1.0 did not say why an event paged nobody. For these kinds, another page always carried it. */
function asksForAnswer({ notify, heldBack, kind, reason, previousWardId, alert }: AlertEvent): boolean {
  if (reason === "feed-returned" || (kind === "reassigned" && alert.acknowledged)) return false;
  if (notify || heldBack === "with-another-page" || heldBack === "ward-told") return true;
  const wouldPage = PAGING_KINDS.has(kind) || (kind === "transferred" && previousWardId !== undefined);
  return wouldPage && !(heldBack || alert.heldBack || alert.silent || alert.closed);
}

function responseOf({ response, kind, alert }: AlertEvent): string | undefined {
  if (response) return response;
  if (kind === "acknowledged") return "acknowledgement";
  return kind === "closed" && alert.closed?.how === "by-clinician" ? "closure" : undefined;
}

function answererOf({ kind, alert }: AlertEvent): Attribution | undefined {
  if (kind === "acknowledged") return alert.acknowledged;
  if (kind === "accepted") return alert.accepted;
  if (kind === "declined") return alert.declined?.at(-1);
  return kind === "closed" && alert.closed?.how === "by-clinician" ? alert.closed : undefined;
}

function pagedPeople({ notify, recipients }: AlertEvent): AlertEvent["recipients"] {
  return notify ? recipients : undefined;
}

/** No report needs an event that only brings an alert's evidence up to date. */
export function belongsInHistory(event: AlertEvent): boolean {
  return event.kind !== "updated" || event.response !== undefined || asksForAnswer(event);
}

export const ALERT_HISTORY_COLUMNS: Columns<AlertEvent> = {
  alert_id: ["text", ({ alert }) => alert.id],
  version: ["integer", ({ alert }) => alert.version],
  encounter_id: ["text", (event) => event.encounterId],
  ward_id: ["text", (event) => event.wardId],
  at: ["timestamptz", (event) => event.at],
  rule: ["text", ({ alert }) => alert.rule],
  kind: ["text", (event) => event.kind],
  severity: ["text", ({ alert }) => alert.severity],
  level: ["text", ({ alert }) => ESCALATION_LEVELS[alert.escalation] ?? "unknown"],
  silent: ["boolean", ({ alert }) => alert.silent === true],
  paged: ["boolean", (event) => event.notify],
  asked: ["boolean", asksForAnswer],
  awaits_recheck: ["boolean", ({ alert }) => alert.recheck !== undefined],
  reason: ["text", (event) => event.reason],
  response: ["text", responseOf],
  actor: ["text", (event) => answererOf(event)?.actor],
  actor_name: ["text", (event) => answererOf(event)?.actorName],
  via: ["text", (event) => answererOf(event)?.via],
  recipient_ids: ["text[]", (event) => pagedPeople(event)?.map(({ personId }) => personId)],
  recipient_names: ["text[]", (event) => pagedPeople(event)?.map(({ name }) => name)],
  no_responder: ["text", ({ notify, alert }) => (notify ? alert.noResponder : undefined)],
  closed_how: ["text", ({ alert }) => alert.closed?.how],
  message: [
    "text",
    ({ kind, alert }) => (kind === "raised" || kind === "worsened" ? alert.message : undefined),
  ],
};

/** The primary score is listed even with no total, so that the moment at which it expired is recorded. */
function listOf(valueIn: (score: Score) => unknown): (event: ScoresEvent) => unknown[] {
  return ({ scores }) =>
    scores.all.filter(({ total, primary }) => total !== undefined || primary).map(valueIn);
}

function newestReadingAt({ scores }: ScoresEvent): number | undefined {
  let newestAt = -Infinity;
  for (const { parts } of scores.all)
    for (const { readings } of parts) for (const { at } of readings) newestAt = Math.max(newestAt, at);
  return newestAt === -Infinity ? undefined : newestAt;
}

export const SCORE_HISTORY_COLUMNS: Columns<ScoresEvent> = {
  encounter_id: ["text", (event) => event.encounterId],
  ward_id: ["text", (event) => event.wardId],
  at: ["timestamptz", (event) => event.at],
  observed_at: ["timestamptz", newestReadingAt],
  policy_revision: ["integer", (event) => event.policyRevision],
  primary_score: ["text", ({ scores }) => primaryOf(scores)?.name],
  risk: ["text", ({ scores }) => primaryOf(scores)?.risk],
  scores: ["text[]", listOf(({ name }) => name)],
  totals: ["float8[]", listOf(({ total }) => total)],
  complete: ["boolean[]", listOf(({ complete }) => complete)],
};

export interface SetPeriodRow {
  readonly encounterId: string;
  readonly period: EndedSetPeriod;
}

export const SET_PERIOD_COLUMNS: Columns<SetPeriodRow> = {
  encounter_id: ["text", (row) => row.encounterId],
  from_at: ["timestamptz", ({ period }) => period.from],
  ordinal: ["integer", ({ period }) => period.ordinal],
  ward_id: ["text", ({ period }) => period.wardId],
  until_at: ["timestamptz", ({ period }) => period.until],
  due_at: ["timestamptz", ({ period }) => period.dueAt],
  interval_ms: ["bigint", ({ period }) => period.intervalMs],
  taken_at: ["timestamptz", ({ period }) => period.set?.at],
  missing: ["text[]", ({ period }) => period.set?.missing],
};
