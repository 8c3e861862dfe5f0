import type { PatientDetails } from "../../clinical/input.js";
import type { Draft } from "../draft.js";

/**
 * A woman who was pregnant and now is not may just have given birth, so the maternity score goes on as it would
 * after a birth today. Only `gaveBirthOn` settles it: a date, or "" to say that there was no birth. The result
 * goes into the audit trail, so history does not have to work it out again.
 */
export function withEndOfPregnancy<Details extends PatientDetails>(draft: Draft, given: Details): Details {
  if (given.pregnant !== false || given.gaveBirthOn !== undefined) return given;
  const { record, settings, now } = draft;
  // The policy may assume a pregnancy, but not against the first thing that is said of a patient.
  const wasPregnant = record.pregnant ?? (record.steps > 1 && settings.patient.pregnant);
  if (!wasPregnant || record.gaveBirthOn !== undefined) return given;
  return { ...given, pregnancyEndedOn: new Date(now).toISOString().slice(0, "YYYY-MM-DD".length) };
}
