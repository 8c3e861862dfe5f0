import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError, type WardwatchClient } from "../src/client/index.js";
import { Dice } from "./dice.js";
import type { History } from "./history.js";
import { attempt } from "./senders.js";
import type { Replica } from "./stage/replica.js";

const WARD = "races";
const PAUSE_MS = [500, 1500] as const;
const RETRY_MS = 200;

/**
 * Staff race each other all through the drill, on different replicas. Two patients are admitted to one bed at
 * once. One then has a critical result, and its recovery races a move or a discharge, and sometimes a review.
 */
export class Staff {
  readonly #dice: Dice;
  readonly #loop: Promise<void>;
  #stopping = false;

  constructor(
    private readonly replicas: readonly Replica[],
    private readonly history: History,
    seed: string,
    private readonly signal: AbortSignal,
  ) {
    this.#dice = new Dice(`${seed} staff`);
    this.#loop = this.#work().catch((error: unknown) => {
      if (!signal.aborted) history.mishaps.push(`staff were refused: ${ConnectError.from(error).message}`);
    });
  }

  /** Resolves once the race that is under way has ended. */
  stop(): Promise<void> {
    this.#stopping = true;
    return this.#loop;
  }

  async #work(): Promise<void> {
    for (let race = 0; !this.#stopping; race++) {
      const patients = this.replicas.map(({ name }) => `racer-${race}-${name}`);
      await this.#raceForBed(`${race}`, patients);
      await this.#raceToAnswer(this.#dice.pick(patients), race % 2 === 0);
      await sleep(this.#dice.between(...PAUSE_MS));
    }
  }

  async #raceForBed(bed: string, patients: readonly string[]): Promise<void> {
    await Promise.all(
      patients.map((encounterId, first) =>
        this.#call(first, ({ encounters }) => encounters.admitEncounter({ encounterId, wardId: WARD, bed })),
      ),
    );
    const occupants: string[][] = [];
    for (const first of this.replicas.keys()) {
      const replies = await Promise.all(
        patients.map((encounterId) =>
          this.#call(first, ({ encounters }) => encounters.getEncounter({ encounterId })),
        ),
      );
      occupants.push(
        replies.flatMap(({ entry }) => (entry?.encounter?.bed === bed ? entry.encounterId : [])),
      );
    }
    this.history.beds.push({ bed, occupants });
  }

  async #raceToAnswer(encounterId: string, isReviewed: boolean): Promise<void> {
    const at = Date.now();
    await this.#report(encounterId, 7, at - 1);
    const isDischarged = this.#dice.oneIn(2);
    await Promise.all([
      this.#report(encounterId, 4, at),
      this.#call<unknown>(0, ({ encounters }) =>
        isDischarged
          ? encounters.dischargeEncounter({ encounterId })
          : encounters.transferEncounter({ encounterId, wardId: WARD, bed: encounterId }),
      ),
      isReviewed && this.review(encounterId),
    ]);
  }

  async #report(encounterId: string, value: number, at: number): Promise<void> {
    const request = { readings: [{ encounterId, code: "POTASSIUM", at, value }], attempts: [] };
    this.history.requests.push(request);
    while (!this.signal.aborted && !(await attempt(request, this.#dice.pick(this.replicas), WARD)))
      await sleep(RETRY_MS);
  }

  /** A review that loses the race to a discharge is refused, and the alert is then acknowledged. */
  async review(encounterId: string): Promise<void> {
    try {
      await this.#call(1, ({ scoring }) => scoring.reviewPatient({ encounterId, note: "Seen" }));
    } catch (error) {
      if (ConnectError.from(error).code !== Code.FailedPrecondition) throw error;
      await this.#call(1, async ({ scoring }) => {
        const { alerts } = await scoring.listAlerts({ encounterId });
        for (const { id, version, acknowledged } of alerts)
          if (!acknowledged) await scoring.acknowledgeAlert({ alertId: id, version });
      });
    }
    this.history.answered.push(encounterId);
  }

  /** Tries each replica in turn, from the one numbered `first`, for as long as they are unavailable. */
  async #call<Reply>(first: number, call: (client: WardwatchClient) => Promise<Reply>): Promise<Reply> {
    for (let turn = first; ; turn++) {
      try {
        return await call((this.replicas[turn % this.replicas.length] as Replica).client);
      } catch (error) {
        if (this.signal.aborted || ConnectError.from(error).code !== Code.Unavailable) throw error;
        await sleep(RETRY_MS);
      }
    }
  }
}
