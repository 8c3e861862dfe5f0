/** These patients are sent in during a strain, to show that pages still go out on time. */
import { setTimeout as sleep } from "node:timers/promises";
import type { History } from "./history.js";
import type { Pager } from "./pager.js";
import { attempt, WARDS } from "./senders.js";
import type { Staff } from "./staff.js";
import type { Replica } from "./stage/replica.js";
import { cameTrue, until } from "./stage/waiting.js";

const BETWEEN_BYSTANDERS_MS = 250;
const REMINDED_WARD = "reminded";
const REMIND_EVERY_MS = 2000;
/** What has not come by then is left for the checker to miss. */
const PATIENCE_MS = 30_000;

export const REMINDING_POLICY = `wards: { ${REMINDED_WARD}: { escalation: { critical: ${REMIND_EVERY_MS / 1000}s } } }`;

export class Witnesses {
  constructor(
    private readonly replicas: readonly Replica[],
    private readonly pagers: readonly Pager[],
    private readonly staff: Staff,
    private readonly history: History,
  ) {}

  /** Sends each replica one bystander after another until `isOver`, and at least one. */
  async sendBystanders(during: string, isOver: () => boolean): Promise<void> {
    await Promise.all(
      this.replicas.map(async (replica) => {
        do {
          const encounterId = `bystander-${this.history.bystanders.length}`;
          const sentAt = Date.now();
          this.history.bystanders.push({ encounterId, during, sentAt });
          await this.#sendCritical(encounterId, replica, WARDS[0]);
          await this.#awaitPage(encounterId, sentAt, this.pagers);
          // Otherwise thousands of them would go on paging for the rest of a long drill.
          await this.staff.review(encounterId);
          await sleep(BETWEEN_BYSTANDERS_MS);
        } while (!isOver());
      }),
    );
  }

  /** Raises a critical alert that nobody answers until `end` is called. */
  async leaveUnanswered(
    during: string,
    replica: Replica,
  ): Promise<{ awaitReminder(): Promise<unknown>; end(): Promise<void> }> {
    const encounterId = `unanswered-${this.history.unanswered.length}`;
    const pagers = this.pagers.filter(({ subscription }) => subscription.wardId === undefined);
    const from = Date.now();
    await this.#sendCritical(encounterId, replica, REMINDED_WARD);
    await this.#awaitPage(encounterId, from, pagers);
    const awaitReminder = (): Promise<unknown> => this.#awaitPage(encounterId, Date.now(), pagers);
    return {
      awaitReminder,
      end: async () => {
        await awaitReminder();
        this.history.unanswered.push({ encounterId, during, from, to: Date.now(), everyMs: REMIND_EVERY_MS });
        await this.staff.review(encounterId);
      },
    };
  }

  #sendCritical(encounterId: string, replica: Replica, wardId: string): Promise<void> {
    const request = {
      readings: [{ encounterId, code: "POTASSIUM", at: Date.now(), value: 7 }],
      attempts: [],
    };
    this.history.requests.push(request);
    return until(`replica ${replica.name} takes a reading`, () => attempt(request, replica, wardId));
  }

  #awaitPage(encounterId: string, since: number, pagers: readonly Pager[]): Promise<boolean> {
    const isPaged = (pager: Pager): boolean => (pager.pagedAt(encounterId, false) ?? 0) >= since;
    return cameTrue(() => pagers.every(isPaged), PATIENCE_MS);
  }
}
