/** Turns the level that an alert is for into the people on duty. A ward with no rota names only some of them. */

import type { Rota, Shift } from "../../../rota/rota.js";
import type { Draft } from "../../draft.js";
import type { Alert, Recipient } from "../alerts/alert.js";
import { escalationLevelOf, RAPID_RESPONSE, startingLevel } from "./levels.js";

/** These are the fields of an alert that say whom it is for. */
export type PageTarget = Pick<Alert, "escalation" | "recipients" | "noResponder" | "hasRota">;

export interface LevelRange {
  /** The alert's condition calls for this level. */
  readonly starting: number;
  /** If nobody is on duty at its level, the alert climbs no higher than this. */
  readonly highest: number;
}

const NOBODY: readonly Recipient[] = [];

/** Lists each person once, with their highest level, and the highest first. */
export function mergeRecipients(...lists: (readonly Recipient[] | undefined)[]): Recipient[] | undefined {
  if (lists.every((list) => list === undefined)) return undefined;
  const all = lists.flatMap((list) => list ?? NOBODY).sort((a, b) => b.level - a.level);
  return all.filter(({ personId }, index) => all.findIndex((each) => each.personId === personId) === index);
}

export function includesPerson(recipients: readonly Recipient[] | undefined, personId: string): boolean {
  return recipients?.some((each) => each.personId === personId) ?? false;
}

function recipientsUpTo(level: number, shifts: readonly Shift[]): Recipient[] | undefined {
  return mergeRecipients(
    shifts
      .filter((shift) => shift.level <= level)
      .map(({ personId, name, level, contact }) => ({ personId, name, level, contact })),
  );
}

/** One patient's page stands for all those whose monitors fell silent together, so it is for every bed's staff. */
function shiftsFor(rota: Rota, { wardId, bed, silence }: Alert, at: number): readonly Shift[] {
  return rota.onDuty(wardId, silence ? "" : bed, at);
}

function hasDeclined({ declined }: Alert, { personId }: Shift): boolean {
  return declined?.some(({ actor }) => actor === personId) ?? false;
}

/** Gives the alert's level, or the first above it at which someone is on duty and has not declined. */
export function pageTargetOnWard(rota: Rota, alert: Alert, at: number, range: LevelRange): PageTarget {
  const { wardId, escalation } = alert;
  const onDuty = shiftsFor(rota, alert, at).filter(({ level }) => level <= range.highest);
  const available = onDuty.filter((shift) => !hasDeclined(alert, shift));
  const hasRota = rota.hasRota(wardId, at) || undefined;
  const anyAt = (level: number, shifts: Shift[]): boolean => shifts.some((shift) => shift.level === level);
  for (let level = escalation; level <= Math.max(escalation, range.highest); level++) {
    // With no rota, a level that names nobody has the ward's own staff, so only a decline passes over one.
    if (!anyAt(level, available) && (hasRota || anyAt(level, onDuty))) continue;
    const named = recipientsUpTo(level, available);
    return {
      escalation: level,
      recipients: named?.length ? named : undefined,
      noResponder: undefined,
      hasRota,
    };
  }

  const isDeclined = onDuty.some((shift) => shift.level >= range.starting && hasDeclined(alert, shift));
  return {
    // A warning keeps its level, or a gap in the rota would send every one of them to the doctor's pager.
    escalation: alert.condition === "critical" ? range.highest : escalation,
    recipients: recipientsUpTo(range.highest, rota.onDuty(wardId, "", at)),
    noResponder: isDeclined ? "all-declined" : "nobody-on-duty",
    hasRota,
  };
}

/** If no doctor is on duty, only a critical condition that still holds goes to rapid response. */
function rangeOf(draft: Draft, alert: Alert): LevelRange {
  const { settings } = draft;
  const wanted = alert.condition === "critical" ? RAPID_RESPONSE : settings.levels.highest_for_warning;
  const highest = escalationLevelOf(draft, { ...alert, escalation: Math.max(wanted, alert.escalation) });
  return { starting: Math.min(startingLevel(alert, settings), highest), highest };
}

/** The patient may really be on the other ward, in a bed that is not known. */
function otherWardRecipients({ env, now }: Draft, alert: Alert, level: number): Recipient[] | undefined {
  const { otherWardId } = alert;
  if (otherWardId === undefined || !env.rota.hasRota(otherWardId, now)) return undefined;
  return recipientsUpTo(level, env.rota.onDuty(otherWardId, "", now));
}

/**
 * Callers check this first, so that a hospital which keeps no rota does not pay for working out recipients.
 */
export function involvesRota({ env: { rota }, now }: Draft, alert: Alert): boolean {
  return (
    alert.recipients !== undefined ||
    rota.hasRota(alert.wardId, now) ||
    rota.onDuty(alert.wardId, "", now).length > 0 ||
    (alert.otherWardId !== undefined && rota.hasRota(alert.otherWardId, now))
  );
}

/** Says whom a page for the alert would reach now. */
export function pageTargetOf(draft: Draft, alert: Alert): PageTarget {
  const own = pageTargetOnWard(draft.env.rota, alert, draft.now, rangeOf(draft, alert));
  const recipients = mergeRecipients(own.recipients, otherWardRecipients(draft, alert, own.escalation));
  return { ...own, recipients };
}

/**
 * An alert that is not paging stays at its level. It does not go to the whole ward if nobody is on duty at
 * that level.
 */
export function quietTargetOf(draft: Draft, alert: Alert): PageTarget {
  const { escalation } = alert;
  const target = { ...pageTargetOf(draft, alert), escalation };
  if (!target.noResponder) return target;
  const available = shiftsFor(draft.env.rota, alert, draft.now).filter((shift) => !hasDeclined(alert, shift));
  return {
    ...target,
    recipients: mergeRecipients(
      recipientsUpTo(escalation, available),
      otherWardRecipients(draft, alert, escalation),
    ),
    noResponder: undefined,
  };
}

/** Gives the highest level at which a person is on duty anywhere on the alert's wards. */
export function levelOnDuty(
  { env: { rota }, now }: Draft,
  alert: Alert,
  personId: string,
): number | undefined {
  const levels = [alert.wardId, alert.otherWardId ?? []]
    .flat()
    .flatMap((wardId) => rota.onDuty(wardId, "", now))
    .filter((shift) => shift.personId === personId)
    .map(({ level }) => level);
  return levels.length > 0 ? Math.max(...levels) : undefined;
}
