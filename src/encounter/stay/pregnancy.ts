import type { PatientDetails } from "../../clinical/input.js";
import { dateOf } from "../../clinical/time.js";
import type { CommandOf } from "../commands.js";
import type { Draft } from "../draft.js";
import { findLink } from "./next-stay/links.js";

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
  return { ...given, pregnancyEndedOn: dateOf(now) };
}

/**
 * The same holds if she was pregnant in one stay and is admitted to the next as not pregnant, as from a delivery
 * suite. A repeated take-over adds nothing, because staff may since have said that there was no birth.
 */
export function withEndOfEarlierPregnancy(
  { record, now }: Draft,
  command: CommandOf<"take-over">,
): CommandOf<"take-over"> {
  const { demographics, fromEncounterId } = command;
  const hasEnded = demographics.pregnant && record.pregnant === false;
  const hasBirth = (demographics.gaveBirthOn ?? record.gaveBirthOn) !== undefined;
  if (!hasEnded || hasBirth || findLink(record, fromEncounterId)?.takenOver) return command;
  return { ...command, demographics: { ...demographics, pregnancyEndedOn: dateOf(now) } };
}
