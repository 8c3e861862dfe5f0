export type MovementKind =
  "admit" | "transfer" | "discharge" | "update" | "cancel-admit" | "cancel-transfer" | "cancel-discharge";

/** A change in where a patient is, as a patient administration system reports it. */
export interface Movement {
  readonly kind: MovementKind;
  /** At least one of `encounterId` and `patientId` is set. */
  readonly encounterId?: string;
  readonly patientId?: string;
  /** Where the patient is once the movement is applied; after a cancelled transfer, the bed returned to. */
  readonly wardId?: string;
  readonly bed?: string;
  /** YYYY-MM-DD. */
  readonly birthDate?: string;
  /** Unix milliseconds. */
  readonly at: number;
  /** An update says that the visit is over. */
  readonly isOver?: true;
}
