/** `send --dry-run` sends a file's steps to the service's dry run, and shows what they would do. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { createWritableIterable } from "@connectrpc/connect/protocol";
import {
  type AlertEvent,
  AlertEventKind,
  AlertEventSchema,
  Code,
  ConnectError,
  type DryRunRequestSchema,
  type DryRunResponse,
  type EncounterMove,
  EncounterMoveKind,
  EncounterMoveSchema,
  type WardwatchClient,
} from "../../client/index.js";
import { severityOf } from "../alerts/view.js";
import { enumName, jsonOf, placeOf, requiredField } from "../api-messages.js";
import { type Listing, printRows } from "../output.js";
import { printLine } from "../terminal.js";
import type { SendTarget } from "./send-stays.js";

type Request = MessageInitShape<typeof DryRunRequestSchema>;
type Answer = DryRunResponse["message"];

export class DryRunTarget implements SendTarget {
  readonly #moves: EncounterMove[] = [];
  readonly #events: AlertEvent[] = [];
  readonly #requests = createWritableIterable<Request>();
  readonly #responses: AsyncIterator<DryRunResponse>;

  constructor(client: WardwatchClient) {
    this.#responses = client.feeds.dryRun(this.#requests)[Symbol.asyncIterator]();
  }

  readonly ingest: SendTarget["ingest"] = async (observations) => {
    const answer = await this.#ask({ step: { case: "ingest", value: { observations } } });
    return requiredField(answer?.case === "ingested" ? answer.value : undefined);
  };

  readonly move: SendTarget["move"] = async (value) => {
    const answer = await this.#ask({ step: { case: "movement", value } });
    if (answer?.case === "refusal") throw new ConnectError(answer.value, Code.FailedPrecondition);
    return requiredField(answer?.case === "moved" ? answer.value : undefined);
  };

  async finish(): Promise<void> {
    this.#requests.close();
    await this.#nextAnswer();
  }

  toJson(): object {
    return {
      dry_run: true,
      moves: this.#moves.map(jsonOf(EncounterMoveSchema)),
      alert_events: this.#events.map(jsonOf(AlertEventSchema)),
    };
  }

  async print(): Promise<void> {
    if (this.#moves.length > 0) await printLine();
    await printRows("table", MOVES, this.#moves);
    const changes = this.#events.filter(({ kind, notify }) => notify || kind !== AlertEventKind.UPDATED);
    if (changes.length > 0) await printLine();
    await printRows("table", ALERTS, changes);
  }

  #ask(request: Request): Promise<Answer | undefined> {
    // If the stream has failed, its answer says why.
    this.#requests.write(request).catch(() => {});
    return this.#nextAnswer();
  }

  async #nextAnswer(): Promise<Answer | undefined> {
    for (;;) {
      const { done, value } = await this.#responses.next();
      if (done) return undefined;
      const { message } = value;
      if (message.case === "move") this.#moves.push(message.value);
      else if (message.case === "event") this.#events.push(message.value);
      else if (message.case !== undefined) return message;
    }
  }
}

const MOVES: Listing<EncounterMove> = {
  columns: [
    { name: "encounter", value: ({ encounter }) => encounter?.encounterId },
    { name: "patient", value: ({ encounter }) => encounter?.patientId },
    { name: "would_be", value: ({ kind }) => enumName(EncounterMoveKind, kind) },
    { name: "place", value: ({ encounter }) => encounter && placeOf(encounter) },
  ],
};

const ALERTS: Listing<AlertEvent> = {
  columns: [
    { name: "encounter", value: ({ alert }) => alert?.encounterId },
    { name: "place", value: ({ alert }) => alert && placeOf(alert) },
    { name: "would_be", value: ({ kind }) => enumName(AlertEventKind, kind) },
    { name: "pages", value: ({ notify }) => notify },
    { name: "severity", value: ({ alert }) => alert && severityOf(alert) },
    { name: "alert", value: ({ alert }) => alert?.message },
  ],
};
