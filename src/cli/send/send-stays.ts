/** Sends all the stays interleaved in time order, as a live feed would have. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { toRegistration } from "../../api/messages/registration.js";
import {
  AbsentReason,
  Code,
  ConnectError,
  Correction,
  type IngestResponse,
  MovementKind,
  type ObservationSchema,
  RejectionReason,
  type ReportMovementRequestSchema,
  type ReportMovementResponse,
  ResultStatus,
  type RetryOptions,
  type WardwatchClient,
} from "../../client/index.js";
import { retrying } from "../../client/retry.js";
import { type ObservationInput, Problem, type ProblemReason } from "../../clinical/input.js";
import type { Movement } from "../../hospital/movement.js";
import { movementProblem, refusedMovement } from "../../replay/movements.js";
import type { RejectedRow } from "../../replay/rows.js";
import { inTimeOrder, type Stay, type Step } from "../../replay/steps.js";
import { enumName, enumValue, timestampOf } from "../api-messages.js";

/** A batch is large enough to be quick, and small enough that live feeds do not wait long behind it. */
const BATCH_ROWS = 2000;
const REFUSALS = [Code.InvalidArgument, Code.NotFound, Code.FailedPrecondition, Code.PermissionDenied];
const NEVER = new AbortController().signal;

type ObservationInit = MessageInitShape<typeof ObservationSchema>;

export type StayToSend = Pick<Stay, "name" | "hasEncounterId" | "steps">;

export interface SendCounts {
  accepted: number;
  duplicates: number;
  movements: number;
}

/** A file goes to the service, or to a dry run of it. */
export interface SendTarget {
  ingest(
    observations: ObservationInit[],
    options: RetryOptions,
  ): Promise<Pick<IngestResponse, "accepted" | "duplicates" | "rejections">>;
  move(
    request: MessageInitShape<typeof ReportMovementRequestSchema>,
    options: RetryOptions,
  ): Promise<ReportMovementResponse>;
}

export function liveService(client: WardwatchClient): SendTarget {
  return {
    ingest: (observations, options) => client.ingest({ observations, omitScores: true }, options),
    move: (request, options) => retrying(() => client.encounters.reportMovement(request), NEVER, options),
  };
}

export interface Progress {
  onProgress(items: number): void;
  onRetry(): void;
}

export function sizeOf(step: Step): number {
  return step.movement ? Number(!step.isEffect) : step.rows.length;
}

/** What is refused is added to `rejected`. */
export async function sendStays(
  target: SendTarget,
  stays: readonly StayToSend[],
  rejected: RejectedRow[],
  { onProgress, onRetry }: Progress,
): Promise<SendCounts> {
  const sent = { accepted: 0, duplicates: 0, movements: 0 };
  const observations: ObservationInit[] = [];
  const lines: number[] = [];
  async function flush(): Promise<void> {
    const reply = await target.ingest(observations.splice(0), { onRetry });
    sent.accepted += reply.accepted;
    sent.duplicates += reply.duplicates;
    for (const { index, field, reason, message } of reply.rejections) {
      const problem = new Problem(field, enumName(RejectionReason, reason) as ProblemReason, message);
      rejected.push({ line: lines[index] ?? 0, problem });
    }
    onProgress(lines.splice(0).length);
  }

  const turns = stays.flatMap((stay) => stay.steps.filter(sizeOf).map((step) => ({ stay, step })));
  for (const { stay, step } of turns.sort((a, b) => inTimeOrder(a.step, b.step))) {
    const encounterId = stay.hasEncounterId ? stay.name : undefined;
    if (step.movement || observations.length >= BATCH_ROWS) await flush();
    if (step.movement) {
      const { movement } = step;
      const problem = await move(target, movement, { onRetry });
      if (problem) rejected.push({ line: step.line, problem });
      else sent.movements++;
      onProgress(1);
      continue;
    }
    const observedAt = timestampFromMs(step.at);
    for (const { line, input } of step.rows) {
      observations.push(toMessage(input, encounterId, observedAt));
      lines.push(line);
    }
  }
  await flush();
  return sent;
}

function toMessage(
  input: ObservationInput,
  encounterId: string | undefined,
  observedAt: Timestamp,
): ObservationInit {
  const { code, unit, id, source, patientId, wardId, bed, provenance } = input;
  // The service may know the file's stay by another id, so it is asked to look the visit up.
  const visitIds = input.encounterId || !encounterId ? input.visitIds : [{ value: encounterId }];
  const correction = input.correction && enumValue(Correction, input.correction);
  return {
    encounterId: input.encounterId || encounterId,
    registration: toRegistration({ ...input, visitIds }),
    code,
    result: resultOf(input),
    unit,
    observedAt,
    id,
    source,
    patientId,
    wardId,
    bed,
    correction,
    patientDetails: input.details,
    provenance: provenance && {
      ...provenance,
      status: provenance.status && enumValue(ResultStatus, provenance.status),
      issuedAt: timestampOf(provenance.issuedAt),
    },
  };
}

function resultOf({ value, text, absentReason }: ObservationInput): ObservationInit["result"] {
  if (value !== undefined) return { case: "value", value };
  if (text !== undefined) return { case: "text", value: text };
  return absentReason && { case: "absentReason", value: enumValue(AbsentReason, absentReason) };
}

async function move(
  target: SendTarget,
  movement: Movement,
  options: RetryOptions,
): Promise<Problem | undefined> {
  try {
    const { kind, encounterId, patientId, wardId, bed, birthDate, at, isOver, prior = {} } = movement;
    const { unknownVisit } = await target.move(
      {
        kind: enumValue(MovementKind, kind),
        encounterId,
        patientId,
        wardId,
        bed,
        birthDate,
        pregnant: movement.pregnant,
        gaveBirthOn: movement.gaveBirthOn,
        at: timestampFromMs(at),
        visitIsOver: isOver,
        died: movement.died,
        alive: movement.died === false,
        diedAt: timestampOf(movement.diedAt),
        expectedBackAt: timestampOf(movement.expectedBackAt),
        registration: toRegistration(movement),
        priorPatientId: prior.patientId,
        prior: toRegistration(prior),
      },
      options,
    );
    return movementProblem(movement, unknownVisit ? "unknown-visit" : "applied");
  } catch (error) {
    if (!(error instanceof ConnectError && REFUSALS.includes(error.code))) throw error;
    return refusedMovement(movement, error.rawMessage);
  }
}
