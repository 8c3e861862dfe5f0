import { z } from "zod";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { layerSchema } from "../../policy/schema.js";
import { DocumentType } from "./document.js";
import { upgradeRecord } from "./format-1-scores.js";
import { ATTRIBUTION, IDENTIFIERS, SEVERITY, SHARED_CORRECTION } from "./shapes.js";

/** A later release may add keys. Any other mistake would leave the patient with settings that cannot be compiled. */
const SETTINGS = z.custom((settings) => {
  const issues = layerSchema.safeParse(settings).error?.issues ?? [];
  return issues.every(({ code }) => code === "unrecognized_keys");
});

export const DETAILS_SHAPE = z.object({
  id: z.string(),
  patientId: z.string(),
  patientIds: IDENTIFIERS.optional(),
  visitIds: IDENTIFIERS.optional(),
  otherWard: z.object({ wardId: z.string(), at: z.number() }).optional(),
  patientNamedBy: z.object({ wards: z.array(z.string()), at: z.number() }).optional(),
  wardId: z.string(),
  bed: z.string(),
  birthDate: z
    .string()
    .refine((date) => !Number.isNaN(Date.parse(date)))
    .optional(),
  pregnant: z.boolean().optional(),
  gaveBirthOn: z.string().optional(),
  pregnancyEndedOn: z.string().optional(),
  wardSince: z.number().optional(),
  admittedAt: z.number(),
  dischargedAt: z.number().optional(),
  died: z.literal(true).optional(),
  pausedUntil: z.number().optional(),
  review: z.object({ until: z.number(), set: ATTRIBUTION }).optional(),
  comfortCare: z.object({ muted: z.array(z.string()), reviewAt: z.number(), set: ATTRIBUTION }).optional(),
  override: z.object({ settings: SETTINGS, endsAt: z.number(), set: ATTRIBUTION }).optional(),
});

const TOTALS = z.record(z.string(), z.number());
const TIMED_POINTS = z.object({ points: z.number(), at: z.number() });
const SET_PERIOD = z.object({
  ordinal: z.int(),
  wardId: z.string(),
  from: z.number(),
  dueAt: z.number().optional(),
  intervalMs: z.number(),
  lastSetAt: z.number().optional(),
});

/** This is stored in `encounters.record`. */
export const RECORD = new DocumentType<EncounterRecord>({
  name: "encounter record",
  upgradeFrom: { 1: upgradeRecord },
  shape: DETAILS_SHAPE.extend({
    admitted: z.boolean(),
    patientName: z.string().optional(),
    merges: z
      .array(z.object({ key: z.string(), at: z.number(), before: z.object({ patientId: z.string() }) }))
      .optional(),
    reportedDetails: z
      .record(z.string(), z.object({ value: z.union([z.string(), z.boolean()]), at: z.number() }).optional())
      .optional(),
    disputedBirthDates: z.array(z.string()).optional(),
    correctedAt: z.record(z.string(), z.number()).optional(),
    wrongBirthDates: z.array(z.string()).optional(),
    stays: z.array(
      z.object({
        wardId: z.string(),
        bed: z.string(),
        from: z.number(),
        until: z.number().optional(),
        turn: z.int().optional(),
      }),
    ),
    signals: z.array(
      z.object({ code: z.string(), source: z.string(), since: z.number(), until: z.number() }),
    ),
    droppedSignalsUntil: z.number().optional(),
    sharedPages: z
      .array(z.object({ alertId: z.string(), since: z.number(), checkAt: z.number() }))
      .optional(),
    monitorValues: z
      .array(
        z.object({
          observation: z.object({ code: z.string(), at: z.number() }),
          start: z.number(),
          dueAt: z.number(),
        }),
      )
      .optional(),
    earlyRetractions: z.array(z.object({ key: z.string(), by: ATTRIBUTION })).optional(),
    lastCommand: z.object({ request: z.string(), at: z.number(), step: z.int() }).optional(),
    recentRequests: z.array(z.object({ key: z.string(), request: z.string(), at: z.number() })).optional(),
    nextStay: z.object({ encounterId: z.string() }).optional(),
    links: z.array(z.object({ encounterId: z.string(), corrections: z.array(SHARED_CORRECTION) })).optional(),
    summary: z.object({
      totals: TOTALS,
      totalsWithExpired: TOTALS,
      nextSetDueAt: z.number().optional(),
      severity: SEVERITY.optional(),
      unacknowledgedSince: z.number().optional(),
    }),
    course: z.object({ newest: TIMED_POINTS, earlier: z.array(TIMED_POINTS) }).optional(),
    setPeriod: SET_PERIOD.optional(),
    lastSet: SET_PERIOD.extend({
      until: z.number(),
      set: z.object({ at: z.number(), missing: z.array(z.string()) }),
    }).optional(),
    lapsedComfortCare: z.object({ at: z.number(), muted: z.array(z.string()) }).optional(),
    overdueAt: z.number().optional(),
    steps: z.int(),
    observationCount: z.int(),
    alertCount: z.int(),
    retractionCount: z.int().optional(),
    changedAtStep: z.int().optional(),
    policyRevision: z.int(),
    rotaRevision: z.int().optional(),
    fingerprint: z.string(),
    partlyDecidedAt: z.number().optional(),
    decidedAt: z.number(),
    dueAt: z.number().optional(),
  }),
});
