/** A reply can be lost after its commit. The same command, sent again, must then succeed and change nothing. */

import { HOUR_MS, MINUTE_MS } from "../clinical/time.js";
import { fingerprintOf } from "../policy/fingerprint.js";
import type { Command, LinkCommand, StaffCommand } from "./commands.js";
import type { Draft } from "./draft.js";

/** This is twice as long as the client goes on retrying. After it, the same command is a new one. */
const RETRY_WITHIN_MS = 2 * MINUTE_MS;
/** A request's id is kept for a whole shift, since a person may be called away before they try again. */
const REQUEST_ID_LASTS_MS = 12 * HOUR_MS;
/** Past this many for one patient, the oldest is forgotten. */
const MAX_REQUEST_IDS = 50;

/**
 * A repeat of one of these would page again, move an end, or be refused. A correction, a review and a reply to a
 * page each know their own retry at any time, and a repeat of any other command changes nothing.
 */
const REMEMBERED = new Set<Command["kind"]>([
  "concern",
  "lift-suppression",
  "pause",
  "comfort-care",
  "override",
  "transfer",
]);

/** These commands undo none of the remembered ones, so a retry is still recognised after them. */
const UNRELATED = new Set<Command["kind"]>([
  "accept",
  "decline",
  "amend",
  "retract",
  "move",
  "hand-over",
  "take-over",
  "finish-hand-over",
  "share-corrections",
  "finish-corrections",
]);

/** This leaves out what the service adds to a command, because the first try has changed some of that. */
function requestOf(command: StaffCommand | LinkCommand): string {
  return fingerprintOf({
    ...command,
    wards: undefined,
    credential: undefined,
    plannedFor: undefined,
    requestId: undefined,
    actorName: undefined,
    bedFreeFrom: undefined,
    bedIsTaken: undefined,
    turn: undefined,
  });
}

/** Call this before each decision, so that the record does not keep the command for good. */
export function forgetOldRequests({ record, now }: Draft): void {
  if (record.lastCommand && now >= record.lastCommand.at + RETRY_WITHIN_MS) record.lastCommand = undefined;
  if (now >= (record.recentRequests?.[0]?.at ?? Infinity) + REQUEST_ID_LASTS_MS) {
    const kept = record.recentRequests?.filter(({ at }) => now < at + REQUEST_ID_LASTS_MS);
    record.recentRequests = kept?.length ? kept : undefined;
  }
}

function keyOf({ kind, actor, requestId }: StaffCommand | LinkCommand): string {
  return fingerprintOf([kind, actor, requestId]);
}

/** Gives the fingerprint of each request that was carried out under this command's id. */
function earlierTries({ record }: Draft, command: StaffCommand | LinkCommand): string[] {
  if (command.requestId === undefined) return [];
  const key = keyOf(command);
  return (record.recentRequests ?? []).flatMap((each) => (each.key === key ? each.request : []));
}

/** A command with the id and content of one that was carried out is a retry, whatever has happened since. */
export function isRetryById(draft: Draft, command: StaffCommand | LinkCommand): boolean {
  return earlierTries(draft, command).some((request) => request === requestOf(command));
}

/**
 * Call this for a command that is not a plain retry. Its sender may have edited it under the same id, not
 * knowing that the first try had arrived.
 */
export function isEditedRetry(draft: Draft, command: StaffCommand): boolean {
  return earlierTries(draft, command).length > 0;
}

export function rememberRequest({ record, now }: Draft, command: StaffCommand | LinkCommand): void {
  if (command.requestId === undefined) return;
  const request = { key: keyOf(command), request: requestOf(command), at: now };
  record.recentRequests = [...(record.recentRequests ?? []), request].slice(-MAX_REQUEST_IDS);
}

/** Even with no id, a command is a retry if it is the same as the last one, and what that did still stands. */
export function isRepeatOfLastCommand({ record, now }: Draft, command: StaffCommand | LinkCommand): boolean {
  if (record.lastCommand === undefined || record.lastCommand.request !== requestOf(command)) return false;
  if (command.kind === "pause") return now < (record.pausedUntil ?? now);
  return command.kind !== "transfer" || record.wardId === command.wardId;
}

export function rememberCommand({ record, now }: Draft, command: StaffCommand | LinkCommand): void {
  // A concern pages at once, so it is often acknowledged before its retry comes.
  const isAnswer = command.kind === "acknowledge" && record.lastCommand?.kind === "concern";
  if (REMEMBERED.has(command.kind))
    record.lastCommand = { kind: command.kind, request: requestOf(command), at: now, step: record.steps };
  else if (record.lastCommand && !UNRELATED.has(command.kind) && !isAnswer) record.lastCommand = undefined;
}
