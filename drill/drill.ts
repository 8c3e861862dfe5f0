/** Two replicas under load, with faults dealt in rounds of up to three. Everything is mended between rounds. */
import { setTimeout as sleep } from "node:timers/promises";
import { DestinationState } from "../src/client/index.js";
import { DEFAULT_REDIS_PREFIX } from "../src/redis/cache.js";
import { gapless, provisional } from "./checker.js";
import { Dice } from "./dice.js";
import { type Mend, POSTGRES_FAULTS, RECEIVER_FAULTS, REDIS_FAULTS, REPLICA_FAULTS } from "./faults.js";
import { HeavyCallers } from "./heavy-callers.js";
import { emptyHistory, type Request, type Round } from "./history.js";
import { pagesDelivered } from "./page-checks.js";
import { Pager } from "./pager.js";
import type { Receivers } from "./receivers.js";
import { readLog, readOpenAlerts, readStored } from "./record.js";
import { attempt, Senders, toScoresSeen, WARDS } from "./senders.js";
import { Staff } from "./staff.js";
import type { PostgresPair } from "./stage/postgres.js";
import type { RedisGroup } from "./stage/redis.js";
import type { Replica } from "./stage/replica.js";
import { cameTrue, until } from "./stage/waiting.js";
import { CLOCK_STRAINS, CONNECTIONS_EXHAUSTED, ROWS_LOCKED, STRAINS } from "./strains.js";
import { REMINDING_POLICY, Witnesses } from "./witnesses.js";

const FAULTS = {
  postgres: POSTGRES_FAULTS,
  redis: REDIS_FAULTS,
  replica: REPLICA_FAULTS,
  receiver: RECEIVER_FAULTS,
  strain: STRAINS,
};
type Part = keyof typeof FAULTS;

/** What fails together, in the order that it fails. Thirty-two faults hold every kind. */
const ROUNDS: readonly (readonly Part[])[] = [
  ["receiver", "postgres"],
  ["redis"],
  ["redis", "postgres"],
  ["redis", "postgres"],
  ["postgres", "replica"],
  ["receiver", "redis", "replica"],
  ["receiver", "strain"],
  ["strain"],
  ["strain"],
];
const HOLD_MS = [300, 2500] as const;
/** What has not come by then is left for the checker to miss. */
const PATIENCE_MS = 30_000;
/** The last events of the log are given this long to arrive, before the log is read again. */
const LAST_EVENTS_MS = 500;
const CANARY_WARD = WARDS[0];

export interface Cast {
  readonly postgres: PostgresPair;
  readonly redis: RedisGroup;
  readonly replicas: readonly Replica[];
  readonly receivers: Receivers;
}

export class Drill {
  readonly history = emptyHistory();
  readonly #dice: Dice;
  readonly #pagers: Pager[] = [];
  readonly #heavyCallers = new HeavyCallers((what) => this.history.mishaps.push(what));
  #oldSnapshot: Buffer = Buffer.alloc(0);

  constructor(
    private readonly cast: Cast,
    private readonly seed: string,
    private readonly signal: AbortSignal,
  ) {
    this.#dice = new Dice(seed);
    for (const [home, replica] of cast.replicas.entries()) {
      for (const wardId of [undefined, CANARY_WARD]) {
        const subscription = {
          name: `pager ${replica.name} for ${wardId ?? "all"}`,
          wardId,
          deliveries: [],
          refusals: [],
        };
        this.#pagers.push(new Pager(subscription, cast.replicas, home, signal));
      }
    }
  }

  async run(faultCount: number, onRound: (round: Round) => void): Promise<void> {
    await this.#callPagersHome();
    await until("every destination is being delivered to", async () => {
      const listed = await this.cast.replicas[0]?.client.destinations.listDestinations({});
      return listed?.destinations.every(({ state }) => state === DestinationState.WORKING);
    });
    const { policy } = (this.cast.replicas[0] as Replica).client;
    const baseRevision = (await policy.getPolicy({})).policy?.revision;
    await policy.updatePolicy({ yaml: REMINDING_POLICY, baseRevision, reason: "the drill" });
    const senders = new Senders(this.cast.replicas, this.history, this.seed, this.signal);
    const staff = new Staff(this.cast.replicas, this.history, this.seed, this.signal);
    const witnesses = new Witnesses(this.cast.replicas, this.#pagers, staff, this.history);
    await this.#settle();
    this.#oldSnapshot = await this.cast.redis.primary.takeSnapshot();
    const rounds = this.#dice.deal(ROUNDS);
    const decks = new Map(
      Object.entries(FAULTS).map(([part, faults]) => [part, this.#dice.deal(Object.keys(faults))]),
    );
    for (let dealt = 0; dealt < faultCount; ) {
      const faults = new Map(rounds.next().value.map((part) => [part, decks.get(part)?.next().value ?? ""]));
      dealt += faults.size;
      const round = await this.#play(faults, senders.patients, witnesses);
      this.history.rounds.push(round);
      onRound(round);
    }
    await Promise.all([senders.stop(), staff.stop()]);
    await this.#takeStock(senders.charted);
  }

  async #play(
    faults: ReadonlyMap<Part, string>,
    patients: readonly string[],
    witnesses: Witnesses,
  ): Promise<Round> {
    const { postgres, redis, replicas, receivers } = this.cast;
    const from = Date.now();
    const victim = this.#dice.pick(replicas);
    const holdMs = this.#dice.between(...HOLD_MS);
    // With Redis away too, only the sender and one replica know of the reading, and no promise is made.
    const isAbandoned = this.#dice.oneIn(2) && !faults.has("redis");
    const mends = new Map<Part, Mend | undefined>();
    const strain = faults.get("strain");
    const isSparing = strain !== undefined && strain !== CONNECTIONS_EXHAUSTED;
    const canaryId = `canary-${this.history.canaries.length}`;
    const toLock = strain === ROWS_LOCKED ? [canaryId, this.#dice.pick(patients)] : [];
    if (strain === ROWS_LOCKED) await this.#retry(this.#request(canaryId, 70), victim);
    const unanswered =
      strain && strain in CLOCK_STRAINS ? await witnesses.leaveUnanswered(strain, victim) : undefined;
    const scene = {
      postgres,
      redis,
      replicas,
      receivers,
      victim,
      toLock,
      dice: this.#dice,
      heavyCallers: this.#heavyCallers,
      oldSnapshot: this.#oldSnapshot,
    };
    let canary: Request | undefined;
    for (const [part, name] of faults) {
      mends.set(part, await FAULTS[part][name]?.(scene));
      if (part === "receiver") await this.#pageTroubledReceiver(victim);
      if (part === "postgres" || name === ROWS_LOCKED) {
        canary = await this.#sendCanary(canaryId, victim, !faults.has("redis"));
        const status = part === "postgres" ? "degraded" : "ok";
        await until(
          `the replica is ready and says "${status}"`,
          async () => (await victim.health())?.status === status,
        );
      }
    }
    const heldFrom = Date.now();
    const isOver = (): boolean => Date.now() > heldFrom + holdMs && this.#heavyCallers.haveAllBeenAnswered;
    await Promise.all([isSparing && witnesses.sendBystanders(strain, isOver), unanswered?.awaitReminder()]);
    await sleep(Math.max(HOLD_MS[0], from + holdMs - Date.now()));
    // A replica needs PostgreSQL to start.
    const mendRecordThenReplica = async (): Promise<void> => {
      await mends.get("postgres")?.();
      await mends.get("replica")?.();
    };
    await Promise.all([mendRecordThenReplica(), mends.get("redis")?.(), mends.get("strain")?.()]);
    await unanswered?.end();
    await mends.get("receiver")?.();
    await this.#settle();
    if (canary) await (isAbandoned ? this.#awaitRecorded(canary) : this.#retry(canary, victim));
    return {
      from,
      to: Date.now(),
      faults: [...faults.values()],
      onlyRedis: faults.size === 1 && faults.has("redis"),
      concerns: isSparing ? toLock : undefined,
      victim: faults.has("replica") ? victim.name : undefined,
    };
  }

  async #sendCanary(encounterId: string, judge: Replica, redisIsUp: boolean): Promise<Request> {
    const request = this.#request(encounterId, 170);
    const audience = this.#pagers.filter(({ replica }) => redisIsUp || replica === judge);
    this.history.canaries.push({
      encounterId,
      audience: audience.map(({ subscription }) => subscription.name),
    });
    const retriedOn = redisIsUp ? this.cast.replicas : [judge];
    await attempt(request, judge, CANARY_WARD);
    await Promise.all(retriedOn.map((replica) => attempt(request, replica, CANARY_WARD)));
    await cameTrue(() => audience.every((pager) => pager.pagedAt(encounterId, true)), PATIENCE_MS);
    // This snapshot holds provisional alerts, which must not page anyone when it comes back.
    if (redisIsUp) this.#oldSnapshot = await this.cast.redis.primary.takeSnapshot();
    return request;
  }

  /** The round's other faults then find a page half delivered. */
  async #pageTroubledReceiver(replica: Replica): Promise<void> {
    const encounterId = `paged-${this.history.requests.length}`;
    await this.#retry(this.#request(encounterId, 170), replica);
    await cameTrue(() => this.cast.receivers.wasTriedFor(encounterId), PATIENCE_MS);
  }

  #request(encounterId: string, heartRate: number): Request {
    const request = {
      readings: [{ encounterId, code: "HEART_RATE", at: Date.now(), value: heartRate }],
      attempts: [],
    };
    this.history.requests.push(request);
    return request;
  }

  #retry(request: Request, replica: Replica): Promise<void> {
    return until(`replica ${replica.name} takes a reading`, () => attempt(request, replica, CANARY_WARD));
  }

  async #awaitRecorded({ readings: [reading] }: Request): Promise<void> {
    const sql = `SELECT FROM observations WHERE encounter_id = '${reading?.encounterId}' AND value = ${reading?.value}`;
    await cameTrue(async () => (await this.cast.postgres.primary.query(sql)).length > 0, PATIENCE_MS);
  }

  /** Waits until each replica commits, and writes to the Redis that is now the primary. */
  async #settle(): Promise<void> {
    const { redis, replicas } = this.cast;
    await redis.settle();
    for (const replica of replicas) {
      if (!replica.actor.running)
        throw new Error(`replica ${replica.name} crashed:\n${replica.log().slice(-20).join("\n")}`);
      await until(`replica ${replica.name} uses PostgreSQL and Redis again`, async () => {
        const encounterId = `probe-${this.history.requests.length}`;
        await this.#retry(this.#request(encounterId, 70), replica);
        await redis.settle();
        return cameTrue(
          () => redis.primary.call<number>("EXISTS", `${DEFAULT_REDIS_PREFIX}encounter:${encounterId}`),
          HOLD_MS[0],
        );
      });
    }
    await this.#callPagersHome();
  }

  #callPagersHome(): Promise<void> {
    return until("every subscriber is connected", () => {
      for (const pager of this.#pagers) pager.goHome();
      return this.#pagers.every(({ isHome }) => isHome);
    });
  }

  async #takeStock(charted: readonly string[]): Promise<void> {
    const { history } = this;
    const { postgres, replicas, receivers } = this.cast;
    receivers.dropHanging();
    for (const replica of replicas) {
      for (const encounterId of charted) {
        const { scores } = await replica.client.scoring.getScores({ encounterId });
        if (scores) history.finalScores.push(toScoresSeen(scores));
      }
    }
    history.stored = await readStored(postgres.primary);
    // Timers go on after the load, so the history ends where the log did when it was read.
    await cameTrue(async () => {
      history.log = await readLog(postgres.primary);
      await sleep(LAST_EVENTS_MS);
      history.subscriptions = this.#pagers.map((pager) => pager.recordUpTo(history.log.at(-1)?.cursor ?? ""));
      history.webhookAttempts = [...receivers.attempts];
      return [...gapless(history), ...provisional(history), ...pagesDelivered(history)].length === 0;
    }, PATIENCE_MS);
    history.openAlerts = await readOpenAlerts(postgres.primary);
    for (const replica of replicas)
      history.mishaps.push(...replica.log().filter((line) => line.includes('"stack"')));
  }
}
