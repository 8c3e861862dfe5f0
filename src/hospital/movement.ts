import { checkTime } from "../clinical/codes/check-input.js";
import { type AddressInput, Problem } from "../clinical/input.js";
import { soundDetails } from "../clinical/patient-details.js";
import { Refusal } from "../encounter/refusal.js";

export type MovementKind =
  | "admit"
  | "transfer"
  /** This is one patient's half of a swap. It is a transfer that need not name its visit. */
  | "swap"
  | "change-class"
  | "discharge"
  | "update"
  | "cancel-admit"
  | "cancel-transfer"
  | "cancel-discharge"
  | "leave"
  | "return"
  /** The visit that `prior` names has a new number. */
  | "change-visit"
  /** The visit was filed under the patient that `prior` names, and is this patient's. */
  | "move-visit"
  | "update-patient"
  | "merge"
  | "unmerge";

/**
 * A movement is a change in who or where a patient is, as a patient administration system reports it. Its ward and bed are
 * where the patient is afterwards. After a cancelled transfer, they are the place returned to.
 */
export interface Movement extends AddressInput {
  readonly kind: MovementKind;
  /** These are the numbers that the patient or the visit had before. */
  readonly prior?: Pick<AddressInput, "patientId" | "patientIds" | "visitIds"> | undefined;
  /** This and `gaveBirthOn` are written as YYYY-MM-DD. */
  readonly birthDate?: string | undefined;
  readonly pregnant?: boolean | undefined;
  readonly gaveBirthOn?: string | undefined;
  /** This is when it happened, in Unix milliseconds. */
  readonly at: number;
  /** This is when it was entered, and defaults to `at`. A file leaves it out, because files are played in order of `at`. */
  readonly recordedAt?: number | undefined;
  /** An update or an admission sets this to say that the visit is over. */
  readonly isOver?: boolean | undefined;
  /** A discharge or an update sets this to say that the patient has died, and an update to say that they have not. */
  readonly died?: boolean | undefined;
  readonly diedAt?: number | undefined;
  /** A leave sets this if the time of the return is known. */
  readonly expectedBackAt?: number | undefined;
  readonly reason?: string | undefined;
}

/** Checks a live movement against the clock. A date in the future is dropped, because it would choose the wrong score. */
export function checkMovement(movement: Movement, now: number): Movement {
  const at = checkTime("the time of the movement", movement.at, now);
  if (at instanceof Problem) throw new Refusal("invalid", at.message);
  const { recordedAt = at } = movement;
  const { birthDate, gaveBirthOn } = soundDetails(movement, now) ?? {};
  return {
    ...movement,
    birthDate,
    gaveBirthOn,
    recordedAt: Math.max(at, Math.min(recordedAt, now)),
  };
}
