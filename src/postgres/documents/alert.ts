import { z } from "zod";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { DocumentType } from "./document.js";
import { upgradeAlert } from "./format-1-scores.js";
import { ATTRIBUTION, READING, SCORE, SEVERITY } from "./shapes.js";

const EVIDENCE = z.object({ readings: z.array(READING), score: SCORE.optional() });
const EXTENT = z.object({ measure: z.number(), flags: z.array(z.string()) });

const ANSWERED = EXTENT.extend({ severity: SEVERITY, until: z.number() });

export const ALERT_SHAPE = z.object({
  id: z.string(),
  ordinal: z.int(),
  version: z.int(),
  encounterId: z.string(),
  patientId: z.string(),
  wardId: z.string(),
  bed: z.string(),
  rule: z.string(),
  severity: SEVERITY,
  everCritical: z.boolean(),
  condition: SEVERITY.optional(),
  message: z.string(),
  evidence: EVIDENCE,
  eased: EXTENT.extend({ severity: SEVERITY, message: z.string(), evidence: EVIDENCE }).optional(),
  policyRevision: z.int(),
  silence: z.object({ source: z.string(), since: z.number() }).optional(),
  onsetAt: z.number(),
  raisedAt: z.number(),
  updatedAt: z.number(),
  worst: EXTENT,
  worsenedVersion: z.int(),
  current: EXTENT.optional(),
  notifiedAt: z.number().optional(),
  waitingSince: z.number(),
  escalation: z.int(),
  escalatedAt: z.number(),
  recipients: z.array(z.object({ personId: z.string(), name: z.string(), level: z.int() })).optional(),
  accepted: ATTRIBUTION.extend({ holdsUntil: z.number().optional() }).optional(),
  heldBy: z.array(z.string()).optional(),
  declined: z.array(ATTRIBUTION).optional(),
  replies: z.array(z.object({ kind: z.string(), actor: z.string(), version: z.int() })).optional(),
  acknowledged: ATTRIBUTION.optional(),
  suppressedUntil: z.number().optional(),
  reminders: z.object({ sent: z.int(), since: z.number() }).optional(),
  answered: z.array(ANSWERED).optional(),
  recheck: z.object({ since: z.number(), dueAt: z.number(), missed: z.int() }).optional(),
  review: ANSWERED.optional(),
  closed: ATTRIBUTION.extend({ how: z.string(), rememberUntil: z.number() }).optional(),
});

/** This is stored in `alerts.alert`. An alert event contains an alert, so a step here needs one in event.ts too. */
export const ALERT = new DocumentType<Alert>({
  name: "alert",
  shape: ALERT_SHAPE,
  upgradeFrom: { 1: upgradeAlert },
});
