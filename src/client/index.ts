import { randomUUID } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type CallOptions, type Client, createClient } from "@connectrpc/connect";
import { AccessService } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { DestinationService } from "../../gen/ts/wardwatch/v1/destination_service_pb.js";
import { EncounterService } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { FeedService } from "../../gen/ts/wardwatch/v1/feed_service_pb.js";
import { PolicyService } from "../../gen/ts/wardwatch/v1/policy_service_pb.js";
import { ReportService } from "../../gen/ts/wardwatch/v1/report_service_pb.js";
import { RotaService } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import {
  type AcknowledgeAlertRequestSchema,
  type AcknowledgeAlertResponse,
  type IngestResponse,
  type RaiseConcernRequestSchema,
  type RaiseConcernResponse,
  ScoringService,
} from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { type ConnectOptions, openChannel } from "./channel.js";
import type { StreamOptions } from "./follow.js";
import { type IngestInput, ingest } from "./ingest.js";
import { type RetryOptions, retrying } from "./retry.js";
import { type AlertUpdate, type SubscribeInput, subscribe } from "./subscribe.js";
import { type BoardUpdate, type WatchBoardInput, watchBoard } from "./watch-board.js";

export { durationFromMs, timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
export { Code, ConnectError } from "@connectrpc/connect";
export * from "../../gen/ts/wardwatch/v1/access_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/alert_pb.js";
export * from "../../gen/ts/wardwatch/v1/destination_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/encounter_pb.js";
export * from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/feed_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/observation_pb.js";
export * from "../../gen/ts/wardwatch/v1/policy_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/refusal_pb.js";
export * from "../../gen/ts/wardwatch/v1/report_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
export * from "../../gen/ts/wardwatch/v1/scores_pb.js";
export * from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
export type { ConnectOptions, TlsOptions } from "./channel.js";
export type { ConnectionUpdate, StreamOptions } from "./follow.js";
export type { IngestInput } from "./ingest.js";
export type { RetryOptions } from "./retry.js";
export type { AlertUpdate, SubscribeInput } from "./subscribe.js";
export type { BoardUpdate, WatchBoardInput } from "./watch-board.js";

export interface WardwatchClient {
  /** The services as the protos define them. Each call is tried once. */
  readonly scoring: Client<typeof ScoringService>;
  readonly encounters: Client<typeof EncounterService>;
  readonly policy: Client<typeof PolicyService>;
  readonly feeds: Client<typeof FeedService>;
  readonly reports: Client<typeof ReportService>;
  readonly rota: Client<typeof RotaService>;
  readonly destinations: Client<typeof DestinationService>;
  readonly access: Client<typeof AccessService>;
  /**
   * Sends any number of observations and series, and retries while the service is out of reach or busy.
   * An observation with no time gets the time of this call. Bad items come back as `rejections`, indexed
   * into the arrays given, even if all are bad.
   */
  ingest(request: IngestInput, options?: RetryOptions): Promise<IngestResponse>;
  /** AcknowledgeAlert, retried in the same way. */
  acknowledge(
    request: MessageInitShape<typeof AcknowledgeAlertRequestSchema>,
    options?: RetryOptions,
  ): Promise<AcknowledgeAlertResponse>;
  /** RaiseConcern, retried in the same way. Its tries share a `requestId`, so it pages once. */
  raiseConcern(
    request: MessageInitShape<typeof RaiseConcernRequestSchema>,
    options?: RetryOptions,
  ): Promise<RaiseConcernResponse>;
  /**
   * Follows alerts across dropped connections, and throws only what trying again cannot fix. With a `name`,
   * each update is confirmed when the loop asks for the next, so one that the loop left by `break` or by
   * throwing is delivered again.
   */
  subscribe(request?: SubscribeInput, options?: StreamOptions): AsyncGenerator<AlertUpdate, void>;
  /** Follows the ward board across dropped connections. */
  watchBoard(request?: WatchBoardInput, options?: StreamOptions): AsyncGenerator<BoardUpdate, void>;
  /** Ends every stream and cancels every call, so that the process can exit. */
  close(): void;
}

/** Makes a client. The connection opens with the first call. */
export function connect(options: ConnectOptions = {}): WardwatchClient {
  const channel = openChannel(options);
  const scoring = createClient(ScoringService, channel);
  const encounters = createClient(EncounterService, channel);
  const retriedUnderOneId =
    <Request extends { requestId?: string }, Reply>(
      send: (request: Request, call: CallOptions) => Promise<Reply>,
    ) =>
    (request: Request, call: RetryOptions = {}): Promise<Reply> => {
      const named = { ...request, requestId: request.requestId || randomUUID() };
      return retrying(() => send(named, { signal: call.signal }), channel.closed, call);
    };
  return {
    scoring,
    encounters,
    policy: createClient(PolicyService, channel),
    feeds: createClient(FeedService, channel),
    reports: createClient(ReportService, channel),
    rota: createClient(RotaService, channel),
    destinations: createClient(DestinationService, channel),
    access: createClient(AccessService, channel),
    ingest: (request, call = {}) => ingest(scoring, channel.closed, request, call),
    acknowledge: retriedUnderOneId(scoring.acknowledgeAlert),
    raiseConcern: retriedUnderOneId(scoring.raiseConcern),
    subscribe: (request = {}, call = {}) => subscribe(scoring, channel.closed, request, call),
    watchBoard: (request = {}, call = {}) => watchBoard(encounters, channel.closed, request, call),
    close: channel.close,
  };
}
