/**
 * A critical reading whose patient is unclear is held, and must still page someone. Its copy goes to an
 * encounter that stands for the unknown patient, where it alerts, escalates and is answered like any other.
 */

import { checkObservation, MAX_NAME_LENGTH, type Observation } from "../clinical/codes/check-input.js";
import { type AddressInput, Problem } from "../clinical/input.js";
import { judgedAtOnce } from "../clinical/provenance.js";
import type { Steps } from "../clinical/steps.js";
import type { HeldItem } from "../encounter/changes.js";
import type { ObservationItem, Observe, SeriesItem } from "../encounter/commands.js";
import { decide } from "../encounter/decide.js";
import { SERVICE_ACTOR, UNIDENTIFIED_PREFIX } from "../encounter/encounter-record.js";
import { Archive } from "../encounter/record/archive.js";
import { sampleTime } from "../encounter/record/samples/window.js";
import type { Policy } from "../policy/policy.js";
import { NO_ROTA } from "../rota/rota.js";
import type { BatchOutcome } from "./batch.js";
import type { Unmatched } from "./unmatched.js";

type Copy = Observe & { readonly observations: ObservationItem[]; readonly series: SeriesItem[] };

/** Each is a command for the encounter that is its key. */
export type Copies = Map<string, Copy>;

export function unidentifiedId(wardId: string, { bed, patientId }: AddressInput): string {
  const parts = [`${UNIDENTIFIED_PREFIX}${wardId}`, bed ?? "", ...(patientId ? [patientId] : [])];
  return parts.join(":").slice(0, MAX_NAME_LENGTH);
}

function commandFor(copies: Copies, encounterId: string): Copy {
  const command = copies.get(encounterId) ?? {
    kind: "observe",
    actor: SERVICE_ACTOR,
    observations: [],
    series: [],
  };
  copies.set(encounterId, command);
  return command;
}

/** The copy has no id, because the reading itself will need it. */
function addCopy(
  copies: Copies,
  address: AddressInput & { encounterId: string },
  observation: Observation,
): void {
  commandFor(copies, address.encounterId).observations.push({
    observation: { ...observation, senderId: "" },
    address,
  });
}

/** A series may be too short to alert by itself, so it is copied if its lowest or highest sample would be critical. */
function reachesCritical(
  { series, address }: SeriesItem & { address: { encounterId: string } },
  policy: Policy,
  now: number,
): boolean {
  const { code, source, unit } = series;
  const values = series.values.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  const observedAt = sampleTime(series, series.values.length - 1);
  return [...new Set([values[0], values.at(-1)])].some((value) => {
    const sample = { ...address, code, source, unit, value, observedAt };
    const observation = checkObservation(sample, { now: undefined, vocabulary: policy.vocabulary });
    if (observation instanceof Problem) return false;
    const observations = [{ observation, address }];
    return isCritical(
      address.encounterId,
      { kind: "observe", actor: SERVICE_ACTOR, observations, series: [] },
      policy,
      now,
    );
  });
}

function isCritical(encounterId: string, command: Observe, policy: Policy, now: number): boolean {
  const env = { now, policy, rota: NO_ROTA, upSince: now, silences: [], newAlertId: () => "" };
  const { caused } = decide(encounterId, undefined, command, Archive.empty(new Map()), env);
  return caused.some(
    (event) => event.type === "alert" && event.alert.severity === "critical" && !event.alert.silent,
  );
}

/** Returns the items to hold, and the copies of those that are critical or that withdraw a reading. */
export function* holdAndAlert(
  items: readonly Unmatched[],
  policy: Policy,
  now: number,
): Steps<{ held: HeldItem[]; copies: Copies }> {
  const copies: Copies = new Map();
  const idsOf = ({ wardsToAlert = [], entry }: Unmatched): string[] =>
    wardsToAlert.map((wardId) => unidentifiedId(wardId, entry.address));
  for (const item of items) {
    const { entry, wardsToAlert = [] } = item;
    if ("series" in entry) continue;
    const { bed } = entry.address;
    const correction = entry.observation.correction === "retracted" ? "retracted" : undefined;
    // A monitor's value usually waits for the next. Only critical ones are copied, so this one is judged at once.
    for (const wardId of wardsToAlert) {
      const encounterId = unidentifiedId(wardId, entry.address);
      addCopy(copies, { encounterId, wardId, bed }, { ...judgedAtOnce(entry.observation), correction });
    }
  }
  for (const [id, command] of copies) {
    yield;
    if (isCritical(id, command, policy, now)) continue;
    const retractions = command.observations.filter(({ observation }) => observation.correction);
    if (retractions.length > 0) copies.set(id, { ...command, observations: retractions });
    else copies.delete(id);
  }
  for (const { entry, wardsToAlert = [] } of items) {
    if (!("series" in entry)) continue;
    for (const wardId of wardsToAlert) {
      const address = { encounterId: unidentifiedId(wardId, entry.address), wardId, bed: entry.address.bed };
      const copy = { series: entry.series, address };
      if (reachesCritical(copy, policy, now)) commandFor(copies, address.encounterId).series.push(copy);
      yield;
    }
  }

  const held = items.flatMap((item) => {
    const alertsIn = idsOf(item).filter((id) => copies.has(id));
    return item.held?.observation && alertsIn.length > 0 ? { ...item.held, alertsIn } : (item.held ?? []);
  });
  return { held, copies };
}

/** Once held readings have reached their patient and alerted there, these commands withdraw their copies. */
export function withdrawCopies(
  filed: readonly HeldItem[],
  { rejections }: BatchOutcome,
  { vocabulary }: Policy,
): Copies {
  const copies: Copies = new Map();
  const rejected = new Set(rejections.flatMap(({ index, inSeries }) => (inSeries ? [] : index)));
  for (const [index, item] of filed.filter((each) => each.observation !== undefined).entries()) {
    if (item.alertsIn === undefined || rejected.has(index)) continue;
    const retraction = { ...item.observation, correction: "retracted", details: undefined } as const;
    const observation = checkObservation(retraction, { now: undefined, vocabulary });
    if (observation instanceof Problem) continue;
    for (const encounterId of item.alertsIn) addCopy(copies, { encounterId }, observation);
  }
  return copies;
}
