/** This file works out which of the policy's settings apply to a patient, and until when. */

import { ageAt, timeAtAge } from "../clinical/age.js";
import { postnatalEndOf } from "../clinical/patient-details.js";
import type { Policy } from "../policy/policy.js";
import type { Settings } from "../policy/settings.js";
import type { Patient } from "../scores/population.js";
import type { EncounterDetails } from "./encounter-record.js";

/** A baby's record often carries the date of its delivery, or its mother's pregnancy, and neither is the baby's own. */
const YOUNGEST_MOTHER_YEARS = 8;

export function patientOf(details: EncounterDetails, now: number): Patient {
  const { wardId, birthDate, pregnant } = details;
  const ageYears = birthDate === undefined ? undefined : ageAt(birthDate, now);
  if (ageYears !== undefined && ageYears < YOUNGEST_MOTHER_YEARS)
    return { wardId, ageYears, pregnant: false };
  const postnatalEnd = postnatalEndOf(details);
  return { wardId, ageYears, pregnant: postnatalEnd === undefined ? pregnant : now < postnatalEnd };
}

/**
 * Returns when the patient's scores, rules or limits can next change by the calendar: on a birthday, or 42
 * days after a birth.
 */
function nextPatientChangeAt(details: EncounterDetails, { ageLimits }: Policy, now: number): number {
  const { birthDate } = details;
  const postnatalEnd = postnatalEndOf(details) ?? Infinity;
  const ageYears = birthDate === undefined ? Infinity : ageAt(birthDate, now);
  const nextLimit = ageLimits.find((years) => years > ageYears);
  const birthday =
    birthDate === undefined || nextLimit === undefined ? Infinity : timeAtAge(birthDate, nextLimit);
  return postnatalEnd > now ? Math.min(birthday, postnatalEnd) : birthday;
}

/** The patient's settings next change at this time, unless the policy does first. */
export function nextSettingsChangeAt(record: EncounterDetails, policy: Policy, now: number): number {
  const { override, comfortCare } = record;
  return Math.min(
    override?.endsAt ?? Infinity,
    comfortCare?.reviewAt ?? Infinity,
    nextPatientChangeAt(record, policy, now),
  );
}

export function settingsOf(record: EncounterDetails, policy: Policy, now: number): Settings {
  const { override, comfortCare } = record;
  const { wardId, ageYears, pregnant } = patientOf(record, now);
  return policy.settingsFor({
    wardId,
    ageYears,
    pregnant,
    override: override && now < override.endsAt ? override.settings : undefined,
    muted: comfortCare && now < comfortCare.reviewAt ? comfortCare.muted : undefined,
  });
}
