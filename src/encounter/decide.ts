/** The service, Calculate, replay and the backtest all call `decide`, so they cannot disagree. */

import type { Scores } from "../scores/score.js";
import { type Changes, changesRecord, type EncounterEvent } from "./changes.js";
import type { Command, CommandOf, ItemOutcome, LinkCommand, StaffCommand } from "./commands.js";
import { Draft, type Environment } from "./draft.js";
import { type EncounterRecord, newRecord, UNASSIGNED_WARD } from "./encounter-record.js";
import { type FollowUp, followUpsOf } from "./follow-ups.js";
import { accept, decline } from "./judgement/alerts/acceptance.js";
import { raiseConcern } from "./judgement/alerts/concern.js";
import { acknowledge, closeByClinician, liftSuppression } from "./judgement/alerts/responses.js";
import { endOfReview, endReview, review } from "./judgement/alerts/review.js";
import { restoreEasedAlerts } from "./judgement/restoration.js";
import { endSignals } from "./judgement/rules/signal-lost.js";
import { summariseAndNotify } from "./judgement/summarise.js";
import { nextDueAt, runDueTimers } from "./judgement/timers.js";
import { reportUnreadable } from "./judgement/unreadable.js";
import { settingsOf } from "./patient-settings.js";
import type { Archive } from "./record/archive.js";
import { amendmentOrdinalOf, correct, isRetriedCorrection } from "./record/corrections.js";
import { observe } from "./record/observe.js";
import { Refusal } from "./refusal.js";
import {
  forgetOldRequests,
  isEditedRetry,
  isRepeatOfLastCommand,
  isRetryById,
  rememberCommand,
  rememberRequest,
} from "./retries.js";
import { derive, type EncounterState } from "./state.js";
import { requireStayAsSeen } from "./stay/as-seen.js";
import { pause, resume, setComfortCare, setOverride } from "./stay/care-plans.js";
import { endLeave, startLeave } from "./stay/leave.js";
import { merge, unmerge } from "./stay/merges.js";
import {
  admit,
  discharge,
  movementStamp,
  transfer,
  undoDischarge,
  update,
  vacate,
} from "./stay/movements.js";
import {
  applySharedCorrections,
  finishCorrections,
  noteCorrectionsToShare,
} from "./stay/next-stay/corrections.js";
import {
  finishHandOver,
  handOver,
  noteChangesToHandOver,
  separate,
  takeOver,
  takeOverOf,
} from "./stay/next-stay/hand-over.js";
import { retryDueAt } from "./stay/next-stay/links.js";
import { withEndOfEarlierPregnancy, withEndOfPregnancy } from "./stay/pregnancy.js";
import { withdrawReportedDetails } from "./stay/reported-details.js";

export interface Decision {
  /** The state is undefined if the encounter did not exist and the command did not create it. */
  readonly state: EncounterState | undefined;
  readonly changes: Changes;
  readonly scores: Scores;
  /** An `observe` command has an outcome for each observation, and then for each series. */
  readonly outcomes: readonly ItemOutcome[];
  /** The command itself caused these events. Those of timers that were due are left out. */
  readonly caused: readonly EncounterEvent[];
  readonly followUps: readonly FollowUp[];
  /** An `amend` gives the ordinal of its amendment, which is the same on a retry. */
  readonly amendmentOrdinal: number | undefined;
  /** A `hand-over` gives the command for the patient's next stay. */
  readonly takeOver: CommandOf<"take-over"> | undefined;
}

type SignedCommand = StaffCommand | LinkCommand;

export function unknownEncounter(): Refusal {
  return new Refusal("not-found", "encounter_id: there is no such encounter");
}

export function wardNotCovered(): Refusal {
  return new Refusal("forbidden", "this credential may not act on this patient's ward", {
    reason: "ward-not-covered",
  });
}

/**
 * Does no I/O, reads no clock and changes none of its arguments. Throws a Refusal if the command
 * cannot be carried out, and NotLoaded if it needs more of the archive.
 */
export function decide(
  encounterId: string,
  state: EncounterState | undefined,
  command: Command,
  archive: Archive,
  env: Environment,
): Decision {
  if (state === undefined && command.kind !== "observe" && command.kind !== "admit") throw unknownEncounter();
  const draft = new Draft(state ?? newState(encounterId, env), archive, env);
  const { record, changes } = draft;
  runDueTimers(draft);
  forgetOldRequests(draft);
  const eventsOfTimers = changes.events.length;
  if (command.kind !== "tick") draft.signer = command;

  let outcomes: readonly ItemOutcome[] = [];
  if (command.kind === "observe") {
    outcomes = observe(draft, command);
  } else if (command.kind !== "tick") carryOut(draft, command, state?.record);
  else if (command.unreadable) reportUnreadable(draft, command.unreadable);
  withdrawReportedDetails(draft);
  if (state) restoreEasedAlerts(draft, state.derived.chart);
  summariseAndNotify(draft);
  noteChangesToHandOver(draft, command);
  noteCorrectionsToShare(draft, command);

  const dueAt = Math.min(nextDueAt(draft), retryDueAt(record, env.now));
  record.dueAt = dueAt === Infinity ? undefined : dueAt;
  record.decidedAt = env.now;
  if (env.rota.revision > 0) record.rotaRevision = env.rota.revision;
  if (changesRecord(changes)) record.changedAtStep = record.steps;
  changes.boardChanged ||= changes.events.length + changes.observations.length + changes.actions.length > 0;
  const exists = state !== undefined || command.kind === "admit" || outcomes.includes("accepted");
  const { chart, sentUpTo, signalWindows, checkpoints, readingsSinceCheckpoint, scores } = draft;
  const derived = { chart, sentUpTo, signalWindows, checkpoints, readingsSinceCheckpoint };
  const alerts = draft.alerts.filter(({ closed }) => !closed || closed.rememberUntil > env.now);
  return {
    state: exists ? { record, alerts, derived } : undefined,
    changes,
    scores,
    outcomes,
    caused: changes.events.slice(eventsOfTimers),
    followUps: followUpsOf(command, state?.record, record),
    amendmentOrdinal: command.kind === "amend" ? amendmentOrdinalOf(draft, command) : undefined,
    takeOver: command.kind === "hand-over" ? takeOverOf(draft, command) : undefined,
  };
}

/** These fields go into the audit trail with the command, because a replay could not work them out again. */
function withDerivedFields(draft: Draft, command: SignedCommand): SignedCommand {
  if (command.kind === "concern" && isEditedRetry(draft, command)) return { ...command, isEditedRetry: true };
  if (command.kind === "take-over") return withEndOfEarlierPregnancy(draft, command);
  return "pregnant" in command ? withEndOfPregnancy(draft, command) : command;
}

function asAudited(draft: Draft, command: SignedCommand): SignedCommand {
  if (command.kind === "take-over") return { ...command, readings: [] };
  const endsAt = command.kind === "review" ? { endsAt: endOfReview(draft, command) } : {};
  return {
    ...command,
    ...endsAt,
    wards: undefined,
    credential: undefined,
    plannedFor: undefined,
    seenStay: undefined,
    requestId: undefined,
  };
}

function newState(encounterId: string, { now, policy }: Environment): EncounterState {
  const record = newRecord(encounterId, now);
  return { record, alerts: [], derived: derive([], settingsOf(record, policy, now)) };
}

/**
 * The ward is checked against the state that the commit depends on, so that a transfer cannot come between
 * the check and the write.
 */
function requireWard({ record }: Draft, command: SignedCommand): void {
  const wardId =
    command.kind === "admit" && record.wardId === UNASSIGNED_WARD ? command.wardId : record.wardId;
  if (command.wards && !command.wards.includes(wardId)) throw wardNotCovered();
  // Taking a bed turns its occupant out, which is an act on the ward that the bed is on.
  if (command.wards && "bed" in command && command.bed !== "" && !command.wards.includes(command.wardId))
    throw new Refusal("forbidden", "bed: this credential may not give out beds on that ward; leave it empty");
}

function carryOut(draft: Draft, command: SignedCommand, before: EncounterRecord | undefined): void {
  // The first try was allowed, so its retry succeeds wherever the patient is now.
  if (isRetryById(draft, command)) return;
  const isRepeat = isRepeatOfLastCommand(draft, command);
  // The first try may have taken the patient out of the caller's wards.
  if (!(isRepeat && command.kind === "transfer")) requireWard(draft, command);
  if (isRepeat) rememberRequest(draft, command);
  if (isRepeat || isRetriedCorrection(draft, command)) return;
  if (command.plannedFor !== undefined && command.plannedFor !== movementStamp(before))
    throw new Refusal("aborted", "other movements of this patient came at the same time; try again");
  requireStayAsSeen(before && draft.record, command, draft.now);
  const completed = withDerivedFields(draft, command);
  draft.audit(asAudited(draft, completed));
  rememberCommand(draft, command);
  const handle = HANDLERS[command.kind] as (draft: Draft, command: SignedCommand) => void;
  handle(draft, completed);
  rememberRequest(draft, command);
}

const HANDLERS: {
  [Kind in SignedCommand["kind"]]: (draft: Draft, command: Extract<SignedCommand, { kind: Kind }>) => void;
} = {
  admit,
  update,
  transfer,
  vacate,
  merge,
  unmerge,
  leave: startLeave,
  return: endLeave,
  discharge,
  "undo-discharge": undoDischarge,
  amend: correct,
  retract: correct,
  move: correct,
  acknowledge,
  accept,
  decline,
  "close-alert": closeByClinician,
  "lift-suppression": liftSuppression,
  concern: raiseConcern,
  review,
  "end-review": endReview,
  pause,
  resume,
  "end-monitoring": (draft, command) =>
    endSignals(draft, ({ code }) => command.codes.length === 0 || command.codes.includes(code), command),
  "comfort-care": setComfortCare,
  override: setOverride,
  "hand-over": handOver,
  "take-over": takeOver,
  "finish-hand-over": finishHandOver,
  "share-corrections": applySharedCorrections,
  "finish-corrections": finishCorrections,
  separate,
};
