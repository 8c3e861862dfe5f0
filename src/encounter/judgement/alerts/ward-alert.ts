import type { Alert } from "./alert.js";

type WardAlertFields = Pick<
  Alert,
  "id" | "wardId" | "rule" | "message" | "policyRevision" | "onsetAt" | "escalation"
>;

/** Returns a critical alert that belongs to a ward and to no patient, as it is when it first pages. */
export function criticalWardAlert(fields: WardAlertFields, now: number): Alert {
  return {
    ...fields,
    ordinal: 0,
    version: 1,
    encounterId: "",
    patientId: "",
    bed: "",
    severity: "critical",
    everCritical: true,
    condition: "critical",
    evidence: { readings: [] },
    late: false,
    fromMonitor: false,
    raisedAt: now,
    updatedAt: now,
    worst: { measure: 0, flags: [] },
    worsenedVersion: 1,
    notifiedAt: now,
    waitingSince: now,
    escalatedAt: now,
  };
}
