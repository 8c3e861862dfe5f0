import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { RejectionSchema } from "../../../gen/ts/wardwatch/v1/observation_pb.js";
import {
  type IngestRequest,
  IngestResponseSchema,
  type IngestStreamRequest,
  ScoringService,
} from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { mapInSteps, type Steps } from "../../clinical/steps.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { type IngestResult, MAX_ITEMS_PER_BATCH, tooManyItems } from "../../engine/intake.js";
import { Semaphore } from "../../engine/semaphore.js";
import { nextSlice, runInSlices } from "../../engine/slices.js";
import type { Batch, BatchSender, Rejection } from "../../hospital/batch.js";
import { type Calculation, calculateInSteps } from "../../hospital/calculate.js";
import { type Caller, maySeeWard } from "../access/caller.js";
import { toAlert } from "../messages/alert.js";
import { decodeIngestJson } from "../messages/ingest-json.js";
import { decodeIngestRequest, type IngestBatch } from "../messages/ingest-wire.js";
import { fromObservation, fromSeries, toRejection } from "../messages/observation.js";
import { toScores } from "../messages/scores.js";
import { MAX_LIST_BYTES } from "../messages/size.js";
import { type Call, implement, type Rpc } from "../rpc.js";
import { protobufSteps, toProtobuf } from "../transport/encode.js";
import { dateField } from "./encounters.js";
import { acknowledgeInOrder } from "./ingest-stream.js";
import { senderOf } from "./requests.js";

const REJECTIONS_IN_A_MESSAGE = 5;
const REJECTIONS_IN_DETAILS = 100;
/** Scores take a hundred times the memory of the items that they come from, so requests with more than these take turns. */
const MANY_ITEMS = 2000;
const LONG_CALCULATION = 200;
const MAX_WAITING_FOR_SCORES = 64;
/** Nearly every reply is this short, and so needs neither slices nor a check of its size. */
const SHORT_REPLY_ITEMS = 20;

type Response = MessageInitShape<typeof IngestResponseSchema>;

export function toBatch({ observations, series }: Pick<IngestRequest, "observations" | "series">): Batch {
  return { observations: observations.map(fromObservation), series: series.map(fromSeries) };
}

function allRejected(rejections: readonly Rejection[]): ConnectError {
  const lines = rejections
    .slice(0, REJECTIONS_IN_A_MESSAGE)
    .map(
      ({ inSeries, index, field, message }) =>
        `${inSeries ? "series" : "observations"}[${index}].${field}: ${message}`,
    );
  if (rejections.length > lines.length) lines.push(`and ${rejections.length - lines.length} more`);
  const details = rejections
    .slice(0, REJECTIONS_IN_DETAILS)
    .map((rejection) => ({ desc: RejectionSchema, value: toRejection(rejection) }));
  return new ConnectError(lines.join("; "), Code.InvalidArgument, undefined, details);
}

/** Scores and alerts tell of earlier readings too, so they go only to a caller who may read the patient. */
function readableBy(caller: Caller, { encounters }: IngestResult): IngestResult["encounters"] {
  return caller.roles.has("read") ? encounters.filter(({ wardId }) => maySeeWard(caller, wardId)) : [];
}

function* toIngestResponse(result: IngestResult, call: Call): Steps<Response> {
  const { accepted, duplicates, rejections } = result;
  if (accepted + duplicates === 0 && rejections.length > 0) throw allRejected(rejections);
  const alerts = new Map<string, Alert>();
  // An encounter that a large batch reached in several parts has a result for each.
  const allScores = new Map<string, ReturnType<typeof toScores>>();
  for (const { encounterId, policyRevision, scores, alerts: changed } of readableBy(call.caller, result)) {
    const shown = changed.filter(({ silent }) => !silent);
    for (const alert of shown) alerts.set(alert.id, alert);
    // A second commit for every reply would slow ingest, so only the first in each minute waits for the log.
    if (scores || shown.length > 0) call.noteRead(encounterId, true);
    if (scores)
      allScores.set(encounterId, toScores(scores, { encounterId, policyRevision, partsOnce: true }));
    yield;
  }
  return {
    accepted,
    duplicates,
    rejections: rejections.map(toRejection),
    scores: [...allScores.values()],
    alerts: yield* mapInSteps(alerts.values(), (alert) => toAlert(alert)),
  };
}

function isShort({ scores = [], alerts = [], rejections = [] }: Response): boolean {
  return scores.length + alerts.length + rejections.length <= SHORT_REPLY_ITEMS;
}

/** A reply to Ingest has no pages, so one that would be too large loses the parts of `Scores.all`, and then that list. */
function* encodeIngestResponse(response: Response): Steps<Uint8Array> {
  const { scores = [] } = response;
  const whole = yield* protobufSteps(IngestResponseSchema, response);
  if (whole.length <= MAX_LIST_BYTES) return whole;
  for (const each of scores) for (const score of each.all ?? []) score.parts = [];
  const withoutParts = yield* protobufSteps(IngestResponseSchema, response);
  if (withoutParts.length <= MAX_LIST_BYTES) return withoutParts;
  for (const each of scores) each.all = [];
  return yield* protobufSteps(IngestResponseSchema, response);
}

export function ingestRpcs(engine: Engine): Rpc[] {
  const scoring = new Semaphore(MAX_ITEMS_PER_BATCH, MAX_WAITING_FOR_SCORES);
  const calculating = new Semaphore(MAX_ITEMS_PER_BATCH, MAX_WAITING_FOR_SCORES);

  async function ingest(batch: Batch, sender: BatchSender): Promise<IngestResult> {
    const result = await engine.ingest(batch, sender);
    engine.feeds.countBatch(batch, result, sender.actor);
    return result;
  }

  async function calculateInTurn(steps: Steps<Calculation>, items: number): Promise<Calculation> {
    const release = await calculating.acquire(items);
    try {
      await nextSlice();
      return await runInSlices(steps);
    } finally {
      release();
    }
  }

  return implement(ScoringService, {
    ingest: {
      role: "ingest",
      decode: decodeIngestRequest,
      decodeJson: decodeIngestJson,
      encode: (response) =>
        isShort(response)
          ? toProtobuf(IngestResponseSchema, response)
          : runInSlices(encodeIngestResponse(response)),
      async handle(request: IngestRequest | IngestBatch, call) {
        const batch = "$typeName" in request ? toBatch(request) : request;
        if (batch.observations.length === 0 && !batch.series?.length)
          throw new Refusal("invalid", "observations: the request has no observations and no series");
        const sender = Object.assign(senderOf(call), { wantsScores: !request.omitScores });
        const items = batch.observations.length + (batch.series?.length ?? 0);
        const release = sender.wantsScores && items > MANY_ITEMS ? await scoring.acquire(items) : undefined;
        try {
          const response = runInSlices(toIngestResponse(await ingest(batch, sender), call));
          return response instanceof Promise ? await response : response;
        } finally {
          release?.();
        }
      },
    },

    ingestStream: {
      role: "ingest",
      async *handle(requests, call) {
        const sender = { ...senderOf(call), sendsInOrder: true };
        const batches = acknowledgeInOrder<IngestStreamRequest>(requests, call.signal, {
          toBatch,
          hasRoom: (batch) => engine.hasRoomFor(batch),
          ingest: (batch) => ingest(batch, sender),
        });
        for await (const [{ sequence }, { accepted, duplicates, rejections }] of batches) {
          yield { sequence, accepted, duplicates, rejections: rejections.map(toRejection) };
        }
      },
    },

    calculate: {
      role: ["ingest", "read"],
      async handle({ observations, birthDate, pregnant, gaveBirthOn }) {
        if (observations.length === 0) throw new Refusal("invalid", "observations: at least one is required");
        if (observations.length > MAX_ITEMS_PER_BATCH) throw tooManyItems();
        const policy = engine.policy;
        const now = engine.now();
        const patient = {
          birthDate: dateField("birth_date", birthDate, now),
          pregnant,
          gaveBirthOn: dateField("gave_birth_on", gaveBirthOn, now),
        };
        const steps = calculateInSteps(observations.map(fromObservation), { now, policy, ...patient });
        const result = await (observations.length > LONG_CALCULATION
          ? calculateInTurn(steps, observations.length)
          : runInSlices(steps));
        if (result.rejections) throw allRejected(result.rejections);
        const scores = toScores(result.scores, { encounterId: undefined, policyRevision: policy.revision });
        return { scores: Object.assign(scores, { encounterId: observations[0]?.encounterId }) };
      },
    },
  });
}
