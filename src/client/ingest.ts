import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { timestampNow } from "@bufbuild/protobuf/wkt";
import { type Client, Code, ConnectError } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import {
  type Observation,
  type Rejection,
  RejectionReason,
  RejectionSchema,
} from "../../gen/ts/wardwatch/v1/observation_pb.js";
import {
  IngestRequestSchema,
  type IngestResponse,
  IngestResponseSchema,
  type ScoringService,
} from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { type Item, isSeries, MAX_REQUEST_BYTES, MAX_REQUEST_ITEMS, toBatches, toItem } from "./batches.js";
import { type RetryOptions, retrying } from "./retry.js";

const ATTEMPT_TIMEOUT_MS = 30_000;

type Scoring = Client<typeof ScoringService>;

export type IngestInput = MessageInitShape<typeof IngestRequestSchema>;

export async function ingest(
  scoring: Scoring,
  closed: AbortSignal,
  input: IngestInput,
  options: RetryOptions,
): Promise<IngestResponse> {
  const { observations, series, omitScores } = create(IngestRequestSchema, input);
  const now = timestampNow();
  // The time makes a retry a duplicate. A correction is left alone: its time says what it corrects.
  const timed = observations.map((each) =>
    each.observedAt || each.correction ? each : { ...each, observedAt: now },
  );
  const { batches, oversized } = toBatches([...timed.map(toItem), ...series.map(toItem)]);
  const responses = [create(IngestResponseSchema, { rejections: oversized.map(tooLarge) })];
  for (const batch of batches) {
    responses.push(await retrying(() => send(scoring, batch, omitScores, options.signal), closed, options));
  }
  return merge(responses);
}

async function send(
  scoring: Scoring,
  batch: Item[],
  omitScores: boolean,
  signal?: AbortSignal,
): Promise<IngestResponse> {
  const observed = batch.filter((item) => !isSeries(item.message));
  const sampled = batch.filter((item) => isSeries(item.message));
  const items = {
    observations: observed.map((item) => item.message as Observation),
    series: sampled.map((item) => item.message).filter(isSeries),
  };
  const call = { signal, timeoutMs: ATTEMPT_TIMEOUT_MS };
  const response = await scoring.ingest({ ...items, omitScores }, call).catch(async (reason) => {
    const error = ConnectError.from(reason);
    const rejections = error.code === Code.InvalidArgument ? error.findDetails(RejectionSchema) : [];
    if (rejections.length === 0) throw error;
    const reply = create(IngestResponseSchema, { rejections });
    if (rejections.length >= batch.length) return reply;
    // Error details travel in a header, which holds only so many. A stream's reply holds them all.
    for await (const { accepted, duplicates, rejections } of scoring.ingestStream(
      createAsyncIterable([items]),
      call,
    )) {
      Object.assign(reply, { accepted, duplicates, rejections });
    }
    return reply;
  });
  for (const rejection of response.rejections) {
    rejection.index = (rejection.inSeries ? sampled : observed)[rejection.index]?.index ?? rejection.index;
  }
  return response;
}

function tooLarge({ index, message }: Item): Rejection {
  const inSeries = isSeries(message);
  const limit = `one request holds at most ${MAX_REQUEST_ITEMS} items and ${MAX_REQUEST_BYTES / 2 ** 20} MiB`;
  return create(RejectionSchema, {
    index,
    inSeries,
    field: inSeries ? "values" : "observations",
    reason: RejectionReason.INVALID,
    message: `${inSeries ? "this series" : "this observation, or its set,"} is too large: ${limit}`,
  });
}

/** A later request's scores and alerts replace an earlier one's. */
function merge(responses: IngestResponse[]): IngestResponse {
  const scores = new Map(responses.flatMap((each) => each.scores).map((each) => [each.encounterId, each]));
  const alerts = new Map(responses.flatMap((each) => each.alerts).map((each) => [each.id, each]));
  return create(IngestResponseSchema, {
    accepted: responses.reduce((sum, each) => sum + each.accepted, 0),
    duplicates: responses.reduce((sum, each) => sum + each.duplicates, 0),
    rejections: responses
      .flatMap((each) => each.rejections)
      .sort((a, b) => Number(a.inSeries) - Number(b.inSeries) || a.index - b.index),
    scores: [...scores.values()],
    alerts: [...alerts.values()],
  });
}
