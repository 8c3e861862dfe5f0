/** The ways in which the benchmark sends charted observations, each giving its rate in observations a second. */
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type pg from "pg";
import {
  IngestResponseSchema,
  SubscribeAlertsRequestSchema,
} from "../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { check, timeAll } from "./measure.js";
import { charting, ingestRequest, take, type Vital } from "./patients.js";
import type { Server, Stage } from "./rig.js";
import { type Connection, frame } from "./wire.js";

export const BATCH_SIZE = 1000;
export const HOSPITAL_SIZE = 10_000;
const UNARY_IN_FLIGHT = 64;
const BATCHES_IN_FLIGHT = 4;
const HISTORY_BEGINS_MS = 25 * 60_000;

/** One stream of patients, sent to one or more servers in turn. */
export class Sender {
  acknowledged = 0;
  readonly #vitals: Iterator<Vital, never>;
  readonly #connections: Connection[];

  constructor(
    readonly prefix: string,
    servers: readonly Server[],
    patients: number,
    stepMs: number,
  ) {
    this.#vitals = charting(prefix, patients, Date.now() - HISTORY_BEGINS_MS, stepMs);
    this.#connections = servers.map((server) => server.connect());
  }

  unary(count: number, omitScores = true): Promise<number> {
    return this.#send(
      take(this.#vitals, count).map((vital) => ingestRequest([vital], omitScores)),
      count,
      UNARY_IN_FLIGHT,
    );
  }

  batches(count: number): Promise<number> {
    const requests = Array.from({ length: count / BATCH_SIZE }, () =>
      ingestRequest(take(this.#vitals, BATCH_SIZE)),
    );
    return this.#send(requests, count, BATCHES_IN_FLIGHT);
  }

  /** Requests are encoded before the clock starts, and replies decoded after it stops. */
  async #send(requests: readonly Buffer[], count: number, inFlight: number): Promise<number> {
    const replies: Buffer[] = [];
    const seconds = await timeAll(requests, inFlight, async (request, index) => {
      replies.push(
        await (this.#connections[index % this.#connections.length] as Connection).call(
          "ScoringService/Ingest",
          request,
        ),
      );
    });
    const accepted = replies.reduce(
      (sum, reply) => sum + fromBinary(IngestResponseSchema, reply).accepted,
      0,
    );
    check(`${this.prefix}: observations accepted`, accepted, count);
    this.acknowledged += accepted;
    return count / seconds;
  }

  async checkStored(stage: Stage): Promise<void> {
    const stored = await stage.count(
      `SELECT count(*) FROM observations WHERE encounter_id LIKE '${this.prefix}-%'`,
    );
    check(`${this.prefix}: observations stored`, stored, this.acknowledged);
  }
}

/** The baseline does nothing for a request with no observations, which shows what the gRPC server alone can take. */
export async function emptyCalls(baseline: Server, count: number): Promise<number> {
  const connection = baseline.connect();
  const requests = Array.from({ length: count }, () => ingestRequest([]));
  return (
    count /
    (await timeAll(requests, UNARY_IN_FLIGHT, (request) => connection.call("ScoringService/Ingest", request)))
  );
}

const RAW_INSERT = `
  INSERT INTO observations (encounter_id, observed_at, ordinal, code, value, text, step, received_at, origin, unit, source, time_assumed)
  SELECT *, 0, now(), 'sent', '', 'chart', false FROM unnest($1::text[], $2::timestamptz[], $3::int[], $4::text[], $5::float8[], $6::text[])`;

/** Inserts with no scoring: what the table itself can take from one connection. */
export function rawInserter(
  sql: pg.Client,
  prefix: string,
  patients: number,
  stepMs: number,
): (count: number) => Promise<number> {
  const vitals = charting(prefix, patients, Date.now() - HISTORY_BEGINS_MS, stepMs);
  let ordinal = 0;
  return async (count) => {
    const batches = Array.from({ length: count / BATCH_SIZE }, () => {
      const rows = take(vitals, BATCH_SIZE);
      return [
        rows.map(({ encounterId }) => encounterId),
        rows.map(({ at }) => new Date(at).toISOString()),
        rows.map(() => ++ordinal),
        rows.map(({ code }) => code),
        rows.map(({ value }) => (typeof value === "number" ? value : null)),
        rows.map(({ value }) => (typeof value === "string" ? value : null)),
      ];
    });
    return (
      count / (await timeAll(batches, 1, (values) => sql.query({ name: "raw", text: RAW_INSERT, values })))
    );
  };
}

/** Resolves once the snapshot has come. `onMessage` gets each later message, still as bytes. */
export function subscribe(
  connection: Connection,
  request: MessageInitShape<typeof SubscribeAlertsRequestSchema>,
  onMessage: (bytes: Buffer) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let connected = false;
    const receive = (bytes: Buffer): void => {
      if (connected) onMessage(bytes);
      connected = true;
      resolve();
    };
    connection
      .open("ScoringService/SubscribeAlerts", receive, reject)
      .end(frame(toBinary(SubscribeAlertsRequestSchema, create(SubscribeAlertsRequestSchema, request))));
  });
}
