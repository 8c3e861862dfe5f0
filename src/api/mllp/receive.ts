/** Answers one HL7 v2 message, once what became of it is on record. */

import { randomBytes } from "node:crypto";
import type { Logger } from "pino";
import { codingOf } from "../../clinical/codes/coding.js";
import { quote } from "../../clinical/input.js";
import type { PassedOver } from "../../clinical/passed-over.js";
import { Refusal } from "../../encounter/refusal.js";
import { logBug } from "../../engine/context.js";
import type { Engine } from "../../engine/engine.js";
import type { FeedMessage } from "../../engine/feeds/store.js";
import { runInSlices } from "../../engine/slices.js";
import { type Answer, buildAcknowledgement } from "../../formats/hl7/acknowledgement.js";
import { Fault, serviceFault } from "../../formats/hl7/fault.js";
import type { MllpFrame } from "../../formats/hl7/mllp.js";
import { sourceOf } from "../../formats/hl7/orders.js";
import { type Hl7Reading, readHl7InSteps } from "../../formats/hl7/read-message.js";
import type { ReaderSettings } from "../feeds/reader-settings.js";
import type { MllpCounts } from "./counts.js";
import { takeHl7 } from "./take.js";

const CONTROL_ID_BYTES = 10;
const MAX_LABEL_LENGTH = 40;

type Outcome = Pick<Answer, "verdict" | "faults" | "warnings">;

/** Gives the acknowledgement, if one is due, once all that it acknowledges is committed. */
export type Receive = (frame: MllpFrame, actor: string) => Promise<Buffer | undefined>;

export interface ReceiverOptions {
  readonly settings: ReaderSettings;
  readonly log: Logger;
  readonly counts: MllpCounts;
  /** Returns the reason if no message can be accepted until a setting is changed. */
  readonly whyClosed: () => string | undefined;
}

export function receiver(engine: Engine, { settings, log, counts, whyClosed }: ReceiverOptions): Receive {
  async function outcomeOf(
    frame: MllpFrame,
    reading: Hl7Reading,
    actor: string,
    policyRevision: number,
  ): Promise<Outcome> {
    const sender = { actor, isClinician: false, sendsInOrder: true };
    const message: FeedMessage = {
      source: sourceOf(reading.message),
      format: "hl7",
      receivedAt: engine.now(),
      controlId: reading.message?.header.get(10) ?? "",
      sender,
      content: frame.bytes,
      policyRevision,
    };
    const receipt = await takeHl7(engine, message, reading, sender);
    const unmapped = await engine.feeds.record(message, receipt);
    return {
      verdict: receipt.faults.length > 0 ? "do-not-resend" : "accepted",
      faults: receipt.faults,
      warnings: [...receipt.warnings, ...unmappedWarnings(reading, unmapped)],
    };
  }

  function tryAgainAfter(error: unknown): Outcome {
    if (error instanceof Refusal) return tryAgain(error.message);
    logBug(log, error, "an HL7 message failed");
    return tryAgain("internal error; the service's log has the cause");
  }

  return async (frame, actor) => {
    const { vocabulary, revision } = engine.policy;
    const reading = await runInSlices(
      readHl7InSteps(frame, { ...settings, vocabulary, receivedAt: engine.now() }),
    );
    const closed = whyClosed();
    const outcome = closed
      ? tryAgain(closed)
      : await outcomeOf(frame, reading, actor, revision).catch(tryAgainAfter);
    counts.messages[outcome.verdict]++;
    const controlId = randomBytes(CONTROL_ID_BYTES).toString("hex");
    return buildAcknowledgement(reading.message, { ...outcome, controlId, now: engine.now() });
  };
}

function tryAgain(cause: string): Outcome {
  return { verdict: "try-again", faults: [serviceFault(cause)] };
}

function unmappedWarnings({ message }: Hl7Reading, unmapped: readonly PassedOver[]): Fault[] {
  if (unmapped.length === 0) return [];
  const byLine = new Map<unknown, Fault["place"]>(
    message?.segments.map((segment) => [segment.line, segment]),
  );
  return unmapped.map(({ code, label, place }) => {
    const text = code
      ? `the code ${quote(codingOf(code).code ?? code)}${label ? ` (${label.slice(0, MAX_LABEL_LENGTH)})` : ""} is not mapped; its result is kept, and counts once it is`
      : "the result has no code, so it is not scored";
    return new Fault(byLine.get(place), 3, "unknown-code", text);
  });
}
