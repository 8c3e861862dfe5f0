import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Encounter, EncounterSchema } from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import { EncounterService } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { checkDate } from "../../clinical/patient-details.js";
import { HOUR_MS } from "../../clinical/time.js";
import type { StaffCommand } from "../../encounter/commands.js";
import { Refusal, refusalOf } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { hasRoleOn } from "../access/caller.js";
import { toEncounter, toSeenStay } from "../messages/encounter.js";
import { fromRegistration } from "../messages/registration.js";
import { durationToMs, timeField } from "../messages/time.js";
import { type Call, implement, type Rpc } from "../rpc.js";
import {
  codeField,
  maySeeResult,
  optionalName,
  requestIdField,
  requiredName,
  requiredText,
  signed,
} from "./requests.js";

const USUAL_PAUSE_MS = HOUR_MS;
/** Admissions usually come from a hospital system and not from a person, so the ingest role is enough. */
const MAY_MOVE_PATIENTS = "ingest";

interface StayRequest {
  readonly encounterId: string;
  readonly seen?: Encounter | undefined;
  readonly requestId?: string;
}

/** A caller who may not read patients is told only where this one is. */
export async function changeEncounter(
  engine: Engine,
  call: Call,
  { encounterId, seen, requestId }: StayRequest,
  command: StaffCommand,
): Promise<{ encounter: MessageInitShape<typeof EncounterSchema> }> {
  // A refusal says which fact differs from `seen`, so guesses would tell what the record holds.
  if (seen?.wardId && !hasRoleOn(call.caller, "read", seen.wardId))
    throw new Refusal("forbidden", "seen: this needs the role read on the ward that it names");
  const { state } = await engine.execute(requiredName("encounter_id", encounterId), {
    ...command,
    seenStay: seen && toSeenStay(seen),
    requestId: requestIdField(requestId),
  });
  if (requestId && !maySeeResult(call, state)) return { encounter: { encounterId } };
  const { wardId, bed } = state.record;
  return {
    encounter: call.caller.roles.has("read")
      ? toEncounter(state.record, engine.now())
      : { encounterId, wardId, bed },
  };
}

/** Checks a YYYY-MM-DD date. An empty text is allowed, since it clears a date or leaves it out. */
export function dateField(field: string, text: string, now: number): string {
  const problem = checkDate(field, text, now);
  if (problem) throw refusalOf(problem);
  return text;
}

export function encounterRpcs(engine: Engine): Rpc[] {
  return implement(EncounterService, {
    admitEncounter: {
      role: MAY_MOVE_PATIENTS,
      handle: async (request, call) =>
        changeEncounter(engine, call, request, {
          kind: "admit",
          wardId: requiredName("ward_id", request.wardId),
          bed: optionalName("bed", request.bed),
          at: timeField("at", request.at, engine.now()),
          ...fromRegistration(optionalName("patient_id", request.patientId), request),
          birthDate: dateField("birth_date", request.birthDate, engine.now()) || undefined,
          gaveBirthOn: dateField("gave_birth_on", request.gaveBirthOn, engine.now()) || undefined,
          pregnant: request.pregnant,
          ...signed(call, request.reason),
        }),
    },

    updateEncounter: {
      role: MAY_MOVE_PATIENTS,
      handle: async ({ patientId, birthDate, pregnant, gaveBirthOn, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "update",
          ...fromRegistration(patientId && optionalName("patient_id", patientId), request),
          // An empty text clears either.
          ...(patientId === "" && { patientId, patientIds: undefined }),
          ...(request.patientName === "" && { patientName: "" }),
          birthDate: birthDate && dateField("birth_date", birthDate, engine.now()),
          gaveBirthOn: gaveBirthOn && dateField("gave_birth_on", gaveBirthOn, engine.now()),
          pregnant,
          ...signed(call, reason),
        }),
    },

    transferEncounter: {
      role: MAY_MOVE_PATIENTS,
      handle: async ({ wardId, bed, at, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "transfer",
          wardId: requiredName("ward_id", wardId),
          bed: optionalName("bed", bed),
          at: timeField("at", at, engine.now()),
          ...signed(call, reason),
        }),
    },

    dischargeEncounter: {
      role: MAY_MOVE_PATIENTS,
      handle: async ({ at, died, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "discharge",
          died: died || undefined,
          at: timeField("at", at, engine.now()),
          ...signed(call, reason),
        }),
    },

    undoDischarge: {
      role: MAY_MOVE_PATIENTS,
      handle: ({ reason, ...request }, call) =>
        changeEncounter(engine, call, request, { kind: "undo-discharge", ...signed(call, reason) }),
    },

    pauseMonitoring: {
      role: "clinician",
      handle: async ({ duration, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "pause",
          durationMs: Math.round(durationToMs(duration) ?? USUAL_PAUSE_MS),
          ...signed(call, requiredText("reason", reason)),
        }),
    },

    resumeMonitoring: {
      role: "clinician",
      handle: ({ reason, ...request }, call) =>
        changeEncounter(engine, call, request, { kind: "resume", ...signed(call, reason) }),
    },

    endMonitoring: {
      role: "clinician",
      handle: async ({ codes, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "end-monitoring",
          codes: codes.map((name) => codeField(engine, "codes", name)),
          ...signed(call, requiredText("reason", reason)),
        }),
    },

    setComfortCare: {
      role: "clinician",
      handle: async ({ mutedRules, reviewAt, reason, ...request }, call) =>
        changeEncounter(engine, call, request, {
          kind: "comfort-care",
          muted: [...new Set(mutedRules)],
          reviewAt: timeField("review_at", reviewAt),
          ...signed(call, requiredText("reason", reason)),
        }),
    },
  });
}
