import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Client, Code, ConnectError } from "@connectrpc/connect";
import type { Alert, AlertEvent } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { EncounterMove, Heartbeat } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import {
  type AlertSnapshot,
  type ScoringService,
  type SnapshotPage,
  SubscribeAlertsRequestSchema,
  type SubscribeAlertsResponse,
} from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { backOff, isConnectionFault, isTransient } from "./faults.js";
import { type Attempt, type ConnectionUpdate, follow, type StreamOptions } from "./follow.js";

const CONFIRM_TIMEOUT_MS = 5_000;

export type SubscribeInput = MessageInitShape<typeof SubscribeAlertsRequestSchema>;

/** `cursor` is where to resume once this update has been handled. It is empty until there is one. */
export type AlertUpdate =
  | ConnectionUpdate
  /** Every open alert. It replaces whatever you hold. `pages` has one page for each patient who is waiting for an answer. */
  | { type: "snapshot"; alerts: Alert[]; pages: SnapshotPage[]; cursor: string }
  | { type: "event"; event: AlertEvent; cursor: string }
  | { type: "scores"; scores: Scores; cursor: string }
  | { type: "move"; move: EncounterMove; cursor: string }
  | { type: "heartbeat"; heartbeat: Heartbeat; cursor: string }
  /** The cursor is no longer valid, so events may have been missed. A snapshot follows. */
  | { type: "restart"; error: ConnectError };

export async function* subscribe(
  scoring: Client<typeof ScoringService>,
  closed: AbortSignal,
  input: SubscribeInput,
  options: StreamOptions,
): AsyncGenerator<AlertUpdate, void> {
  const request = create(SubscribeAlertsRequestSchema, input);
  const { name } = request;
  let { cursor } = request;
  let unconfirmed = false;
  let mustForget = false;

  async function confirm(signal: AbortSignal): Promise<void> {
    if (!unconfirmed) return;
    try {
      await scoring
        .confirmEvents({ name, cursor }, { signal, timeoutMs: CONFIRM_TIMEOUT_MS })
        .catch(ignoreNotFound);
      unconfirmed = false;
    } catch (reason) {
      const error = ConnectError.from(reason);
      // With its database down the service cannot record this, but provisional alerts must still get through.
      if (!isTransient(error) || isConnectionFault(error)) throw error;
    }
  }

  async function* responses(signal: AbortSignal): AsyncGenerator<SubscribeAlertsResponse, void> {
    if (mustForget) await scoring.deleteSubscription({ name }, { signal }).catch(ignoreNotFound);
    mustForget = false;
    // A confirmation that was lost with the connection would have its event delivered again.
    await confirm(signal);
    yield* scoring.subscribeAlerts(name ? request : { ...request, cursor }, { signal });
  }

  function open(signal: AbortSignal): Attempt<SubscribeAlertsResponse, AlertUpdate> {
    const parts: AlertSnapshot[] = [];
    return {
      responses: responses(signal),
      async *read(response) {
        const update = toUpdate(response, response.cursor || cursor, parts);
        if (update) yield update;
        if (!response.cursor) return;
        cursor = response.cursor;
        unconfirmed = name !== "";
        await confirm(signal);
      },
    };
  }

  for (;;) {
    try {
      return yield* follow(open, closed, options);
    } catch (reason) {
      const error = ConnectError.from(reason);
      if (error.code !== Code.OutOfRange || !(cursor || name)) throw error;
      cursor = "";
      // A stream's refusal clears a name's cursor, but a refused confirmation leaves the old one standing.
      mustForget = unconfirmed;
      unconfirmed = false;
      yield { type: "restart", error };
      await backOff(0, closed).catch(() => undefined);
    }
  }
}

/** The parts of a snapshot gather in `parts` until the last one arrives. */
function toUpdate(
  { message }: SubscribeAlertsResponse,
  cursor: string,
  parts: AlertSnapshot[],
): AlertUpdate | undefined {
  switch (message.case) {
    case "snapshot": {
      parts.push(message.value);
      if (message.value.more) return undefined;
      const all = parts.splice(0);
      return {
        type: "snapshot",
        alerts: all.flatMap(({ alerts }) => alerts),
        pages: all.flatMap(({ pages }) => pages),
        cursor,
      };
    }
    case "event":
      return { type: "event", event: message.value, cursor };
    case "scores":
      return { type: "scores", scores: message.value, cursor };
    case "move":
      return { type: "move", move: message.value, cursor };
    case "heartbeat":
      return { type: "heartbeat", heartbeat: message.value, cursor };
    case undefined:
      return undefined;
  }
}

function ignoreNotFound(reason: unknown): void {
  if (ConnectError.from(reason).code !== Code.NotFound) throw reason;
}
