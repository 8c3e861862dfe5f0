/**
 * A hand-over is three commands: `hand-over` to the stay that has ended, `take-over` to the next one, and
 * `finish-hand-over` to the first again. An alert is closed only in the last, so a crash cannot lose it.
 */

import { postnatalEndOf } from "../../../clinical/patient-details.js";
import { readingsOf } from "../../../scores/rule.js";
import type { Command, CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import type { EncounterRecord } from "../../encounter-record.js";
import {
  closeAlertsOfEndedStay,
  closeWithStay,
  reopenUnansweredAlerts,
} from "../../judgement/alerts/end-of-stay.js";
import { applyCurrentSettings, reassessAllRules } from "../../judgement/reassess.js";
import { scoreNewReadings } from "../../judgement/sets.js";
import { reassessAfterRetractions } from "../../record/corrections.js";
import { rebuild } from "../../record/rebuild.js";
import { idOf, retract } from "../../record/storing.js";
import { takeOverCorrectedBirthDate } from "../corrected-details.js";
import { alertsToOffer, isAboutPatient, takeOverAlert, takeOverDismissal } from "./alerts.js";
import { findLink, updateLink } from "./links.js";
import { copiedFrom, copyReadings, OTHER_PATIENT, readingsThatFollow } from "./readings.js";
import type { InheritedDetails } from "./stay-link.js";
import { inheritDetails } from "./stay-link.js";

const INHERITED = ["birthDate", "pregnant", "gaveBirthOn", "pregnancyEndedOn"] as const;

function inheritedOf(
  source: InheritedDetails,
  keep: (key: (typeof INHERITED)[number]) => boolean,
): InheritedDetails {
  return Object.fromEntries(INHERITED.filter(keep).map((key) => [key, source[key]]));
}

export function handOver({ record }: Draft, { toEncounterId: encounterId }: CommandOf<"hand-over">): void {
  if (encounterId === undefined || record.dischargedAt === undefined || record.died) {
    record.nextStay = undefined;
  } else if (encounterId !== record.nextStay?.encounterId) {
    record.nextStay = { encounterId, changedAtStep: record.steps };
    updateLink(record, encounterId);
  }
}

/** Returns the command for the next stay, if the hand-over found one. */
export function takeOverOf(
  draft: Draft,
  { actor, reason }: CommandOf<"hand-over">,
): CommandOf<"take-over"> | undefined {
  const { record } = draft;
  if (record.nextStay === undefined || record.dischargedAt === undefined) return undefined;
  const alerts = alertsToOffer(draft);
  const cited = alerts.flatMap(({ evidence }) => readingsOf(evidence));
  // A birth whose 42 days are over would cancel a new pregnancy in the next stay.
  const isLongAgo = (postnatalEndOf(record) ?? Infinity) <= draft.now;
  return {
    kind: "take-over",
    actor,
    reason,
    fromEncounterId: record.id,
    asOfStep: record.steps,
    demographics: inheritedOf(
      record,
      (key) => record[key] !== undefined && (key === "birthDate" || !isLongAgo),
    ),
    wrongBirthDates: record.wrongBirthDates,
    readings: readingsThatFollow(draft, record.dischargedAt, cited),
    alerts,
  };
}

export function takeOver(draft: Draft, command: CommandOf<"take-over">): void {
  const { record } = draft;
  const { fromEncounterId, asOfStep, actor } = command;
  const before = findLink(record, fromEncounterId)?.takenOver;
  // Two replicas may deliver at once, and the older offer may hold a reading that has since been retracted.
  if (before && asOfStep <= before.asOfStep) return;
  const alerts = command.alerts.filter(({ id, worsenedVersion }) => before?.alerts[id] !== worsenedVersion);
  const demographics = inheritedOf(command.demographics, (key) => {
    return (
      record[key] === undefined &&
      command.demographics[key] !== undefined &&
      !(key in (before?.demographics ?? {}))
    );
  });
  const birthDate = takeOverCorrectedBirthDate(draft, command);
  const inherited = { ...before?.demographics, ...demographics, ...(birthDate && { birthDate }) };
  const versions = Object.fromEntries(command.alerts.map(({ id, worsenedVersion }) => [id, worsenedVersion]));
  updateLink(record, fromEncounterId, {
    takenOver: { asOfStep, alerts: versions, demographics: inherited },
  });
  inheritDetails(record, demographics);
  applyCurrentSettings(draft);

  for (const alert of alerts) if (!before) takeOverDismissal(draft, alert);
  copyReadings(draft, command.readings);
  // The first readings were judged in their own stay. Any that come after them are late results, and are news.
  if (before) scoreNewReadings(draft, []);
  else {
    rebuild(draft);
    reassessAllRules(draft);
  }
  for (const alert of alerts) takeOverAlert(draft, alert);
  if (record.dischargedAt !== undefined) closeAlertsOfEndedStay(draft, "this stay has ended too", actor);
}

/** If anything has changed since the offer, it closes nothing, and the stay is handed over again. */
export function finishHandOver(
  draft: Draft,
  { asOfStep = Infinity, actor }: CommandOf<"finish-hand-over">,
): void {
  const { record } = draft;
  if (record.nextStay === undefined || (record.nextStay.changedAtStep ?? 0) > asOfStep) return;
  record.nextStay = { encounterId: record.nextStay.encounterId };
  for (const alert of draft.openAlerts().filter(isAboutPatient))
    closeWithStay(draft, alert, "handed over to the patient's next stay", actor);
}

/** Call this after each command, so that whatever it gave a stay that has been handed over follows too. */
export function noteChangesToHandOver({ record, changes }: Draft, { kind }: Command): void {
  if (record.nextStay === undefined) return;
  const hasAlerted = changes.events.some(
    (event) => event.type === "alert" && !event.alert.closed && event.kind !== "escalated",
  );
  if (hasAlerted || changes.observations.length > 0 || kind === "update" || kind === "take-over")
    record.nextStay = { ...record.nextStay, changedAtStep: record.steps };
}

/** One of two linked stays has been given another patient's id, so each takes back what it had from the other. */
export function separate(draft: Draft, { fromEncounterId, actor }: CommandOf<"separate">): void {
  const { record } = draft;
  const link = findLink(record, fromEncounterId);
  if (link === undefined) return;
  record.links = record.links?.filter((other) => other !== link);
  if (record.nextStay?.encounterId === fromEncounterId) {
    record.nextStay = undefined;
    if (!record.died) reopenUnansweredAlerts(draft);
  }
  if (link.takenOver === undefined) return;
  forgetInherited(record, link.takenOver.demographics);
  const by = draft.signedBy({ actor, reason: OTHER_PATIENT });
  const foreign = new Set<string | undefined>();
  for (const stored of draft.observations([{ replacements: true }]).sort((a, b) => a.ordinal - b.ordinal)) {
    if (copiedFrom(stored) !== fromEncounterId && !foreign.has(stored.replaces)) continue;
    foreign.add(idOf(stored));
    if (!stored.retracted) retract(draft, stored, by);
  }
  reassessAfterRetractions(draft, by);
  applyCurrentSettings(draft);
}

function forgetInherited(record: EncounterRecord, inherited: InheritedDetails): void {
  for (const key of INHERITED) if (record[key] === inherited[key]) record[key] = undefined;
}
