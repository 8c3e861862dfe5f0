/** A name or birth date that was put right in one stay must not come back wrong in the next. */

import type { CommandOf } from "../commands.js";
import type { Draft } from "../draft.js";
import { type EncounterRecord, SERVICE_ACTOR } from "../encounter-record.js";

/** A feed that gives ever new dates must not make the record grow. */
const MAX_WRONG_BIRTH_DATES = 10;

/** Call this before the update is applied. What the service fills in from the directory corrects nothing. */
export function noteCorrectedDetails({ record, now }: Draft, command: CommandOf<"update">): void {
  if (command.actor === SERVICE_ACTOR) return;
  const { patientName, birthDate } = command;
  if (patientName !== undefined && patientName !== (record.patientName ?? ""))
    record.correctedAt = { ...record.correctedAt, patientName: now };
  if (birthDate !== undefined && birthDate !== (record.birthDate ?? "")) {
    record.correctedAt = { ...record.correctedAt, birthDate: now };
    noteWrongBirthDate(record);
  }
}

function noteWrongBirthDate(record: EncounterRecord): void {
  const { birthDate, wrongBirthDates = [] } = record;
  if (birthDate) record.wrongBirthDates = [...wrongBirthDates, birthDate].slice(-MAX_WRONG_BIRTH_DATES);
}

/** Returns the birth date that the stay before gave this one in place of a wrong one, if it did. */
export function takeOverCorrectedBirthDate(
  draft: Draft,
  command: CommandOf<"take-over">,
): string | undefined {
  const { record } = draft;
  const { birthDate } = command.demographics;
  if (!birthDate || birthDate === record.birthDate || record.correctedAt?.birthDate !== undefined) return;
  if (!command.wrongBirthDates?.includes(record.birthDate ?? "")) return;
  const reason = "the birth date was corrected in the stay before";
  draft.audit({ kind: "update", actor: SERVICE_ACTOR, reason, birthDate });
  noteWrongBirthDate(record);
  record.birthDate = birthDate;
  return birthDate;
}
