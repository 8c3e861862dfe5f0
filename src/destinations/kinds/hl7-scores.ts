/** Writes scores back to the record system as ORU^R01. */
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { z } from "zod";
import { HOUR_MS, SECOND_MS } from "../../clinical/time.js";
import { UNIDENTIFIED_PREFIX } from "../../encounter/encounter-record.js";
import { type ScoreReport, writeScores } from "../../formats/hl7/write-scores.js";
import { parseDuration } from "../../policy/duration.js";
import { type Outcome, type ScoresKind, type ScoresMessage, type ScoresSender, SKIPPED } from "../kind.js";
import { HL7_SETTINGS, Hl7Endpoint, mllpAddressOf } from "./hl7/endpoint.js";
import { afterWriting, reportsOf } from "./hl7/score-reports.js";

const MAX_REMEMBERED_STAYS = 5000;
/** A change that was put off has this long to be written, and as long again before its next attempt. */
const LATER_ATTEMPT_MS = 10 * SECOND_MS;
const NOT_AN_INTERVAL = "must be a time from 1s to 4h, such as 15m";

class Stay {
  written: readonly ScoreReport[] = [];
  writtenAt = -Infinity;
  /** This is the newest change, if it has been put off. */
  waiting: ScoresMessage | undefined;
  timer: NodeJS.Timeout | undefined;
  /** What a message says depends on the one before, so a change that was put off never overlaps a newer one. */
  readonly inTurn = pLimit(1);

  stopWaiting(): void {
    clearTimeout(this.timer);
    this.waiting = undefined;
  }
}

class RecordSystem implements ScoresSender {
  readonly #stays = new LRUCache<string, Stay>({
    max: MAX_REMEMBERED_STAYS,
    dispose: (stay) => stay.stopWaiting(),
  });

  constructor(
    private readonly endpoint: Hl7Endpoint,
    readonly monitorDelayMs: number,
  ) {}

  async send(message: ScoresMessage, signal: AbortSignal): Promise<Outcome> {
    const { encounterId, at } = message.event;
    // A result with no patient's number could only be misfiled.
    if (!message.patient.patientId || encounterId.startsWith(UNIDENTIFIED_PREFIX)) return SKIPPED;
    const stay = this.#stays.get(encounterId) ?? new Stay();
    this.#stays.set(encounterId, stay);
    // One set's scores do not take the place of a monitor's change that is waiting, which may be newer.
    if (message.setAt !== undefined) return stay.inTurn(() => this.#write(stay, message, at, signal));
    stay.stopWaiting();
    return stay.inTurn(() => {
      const waitMs = Math.min(stay.writtenAt - at, 0) + this.monitorDelayMs;
      if (waitMs <= 0 || !reportsOf(message, stay.written).canWait)
        return this.#write(stay, message, at, signal);
      stay.waiting = message;
      this.#writeLater(stay, message, waitMs);
      return SKIPPED;
    });
  }

  check(signal: AbortSignal): Promise<Outcome> {
    return this.endpoint.check(signal);
  }

  close(): void {
    this.#stays.clear();
    this.endpoint.close();
  }

  async #write(stay: Stay, message: ScoresMessage, now: number, signal: AbortSignal): Promise<Outcome> {
    const { id, event, patient, bed } = message;
    const { reports } = reportsOf(message, stay.written);
    if (reports.length === 0) return SKIPPED;
    const subject = { ...patient, encounterId: event.encounterId, wardId: event.wardId, bed };
    const outcome = await this.endpoint.send(
      id,
      event.at,
      (envelope) => writeScores(envelope, subject, reports),
      signal,
    );
    if (outcome.result === "delivered") {
      stay.written = afterWriting(stay.written, reports);
      stay.writtenAt = now;
    }
    return outcome;
  }

  /** A score that settles makes no further event, and the record would otherwise keep the score from before. */
  #writeLater(stay: Stay, message: ScoresMessage, waitMs: number): void {
    const attempt = async (): Promise<void> => {
      const now = stay.writtenAt + this.monitorDelayMs;
      const { result } = await this.#write(stay, message, now, AbortSignal.timeout(LATER_ATTEMPT_MS));
      if (result === "retry" && stay.waiting === message) this.#writeLater(stay, message, LATER_ATTEMPT_MS);
    };
    // A bug here must not end the process. The stay's next change takes the same path, and logs it.
    stay.timer = setTimeout(() => stay.inTurn(attempt).catch(() => {}), waitMs).unref();
  }
}

export const hl7Scores: ScoresKind = {
  name: "hl7-scores",
  takes: "scores",
  needsPatient: true,
  settings: () =>
    HL7_SETTINGS.extend({
      monitor_interval: z
        .string(NOT_AN_INTERVAL)
        .transform(parseDuration)
        .refine((intervalMs) => intervalMs >= SECOND_MS && intervalMs <= 4 * HOUR_MS, NOT_AN_INTERVAL)
        .prefault("15m"),
    }).transform((settings, context) => {
      const address = mllpAddressOf(settings, context);
      return () => new RecordSystem(new Hl7Endpoint(address, settings), settings.monitor_interval);
    }),
};
