/**
 * This file holds a replica's connections to PostgreSQL. The driver's own pool does not serve here, because it fails a caller
 * when the server refuses one more connection, and closes a connection after any error.
 */

import type pg from "pg";
import type { Logger } from "pino";
import { causeOf } from "../engine/findings.js";
import type { ConnectionChecks } from "../engine/store.js";
import type { Session } from "./connect.js";

const WAIT_TIMEOUT_MS = 2000;
/** After the server has refused a connection, the pool makes do with those that it has for this long. */
const REFUSED_BACK_OFF_MS = 1000;
const ANSWER_TIMEOUT_MS = 1000;
const CLOSE_TIMEOUT_MS = 1000;

/** A quota is one kind of work's share of the pool. */
export interface Quota {
  readonly connections: number;
  /** An alert waits for urgent work, so other work leaves it a connection even when they are scarce. */
  readonly urgent: boolean;
}

export interface Connection {
  readonly client: pg.Client;
  /** This is the queue that holds the connection, or that held it last. */
  queue?: Queue;
  timesReleased: number;
}

interface Waiter {
  resolve(connection: Connection): void;
  reject(cause: unknown): void;
}

interface Queue extends Quota {
  readonly waiting: Set<Waiter>;
  held: number;
}

/** The pool opens connections as the quotas need them, keeps them, and lends any of them to any quota. */
export class ConnectionPool implements ConnectionChecks {
  readonly #queues: Queue[] = [];
  readonly #all = new Set<Connection>();
  readonly #idle: Connection[] = [];
  #opening = 0;
  #server: string | undefined;
  #refusedAt: number | undefined;
  #closed = false;

  constructor(
    private readonly connect: () => Promise<Session>,
    private readonly log: Logger,
  ) {}

  /** Returns a function that takes a connection. While they are scarce, quotas are served in the order that they were added. */
  addQuota(quota: Quota): () => Promise<Connection> {
    const queue: Queue = { ...quota, waiting: new Set(), held: 0 };
    this.#queues.push(queue);
    return () => this.#acquire(queue);
  }

  release(connection: Connection, isReusable: boolean): void {
    if (connection.queue) connection.queue.held--;
    connection.timesReleased++;
    if (!isReusable) this.#drop(connection);
    else if (this.#all.has(connection)) this.#idle.push(connection);
    this.#dispatch();
  }

  async dropUnresponsive(): Promise<void> {
    const before = [...this.#all].map((connection) => ({ connection, count: connection.timesReleased }));
    const silent = (): Connection[] =>
      before
        .filter(({ connection, count }) => connection.timesReleased === count && this.#all.has(connection))
        .map(({ connection }) => connection);
    const pings = this.#idle.splice(0).map((connection) => this.#ping(connection));
    // A replica that has stalled first reads the answers that came meanwhile.
    setTimeout(() => setImmediate(() => this.#drop(...silent())), ANSWER_TIMEOUT_MS).unref();
    await Promise.all(pings);
  }

  async followPrimary(): Promise<void> {
    const session = await this.connect().catch(() => undefined);
    if (session?.server === this.#server) void session?.client.end();
    else if (session) this.#add(session);
  }

  /** Connections are cut after a time limit, because a frozen server would never acknowledge their closing. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#rejectWaiting(new Error("the pool is closed"));
    const ends = [...this.#all].map(({ client }) => new Promise((resolve) => client.once("end", resolve)));
    const timer = setTimeout(() => this.#drop(...this.#all), CLOSE_TIMEOUT_MS);
    this.#dispatch();
    await Promise.all(ends);
    clearTimeout(timer);
  }

  #acquire(queue: Queue): Promise<Connection> {
    if (this.#closed) return Promise.reject(new Error("the pool is closed"));
    const free = queue.waiting.size === 0 ? this.#take(queue) : undefined;
    if (free) return Promise.resolve(free);
    return new Promise((resolve, reject) => {
      const settle =
        <Value>(action: (value: Value) => void) =>
        (value: Value): void => {
          clearTimeout(timer);
          queue.waiting.delete(waiter);
          action(value);
        };
      const waiter: Waiter = { resolve: settle(resolve), reject: settle(reject) };
      const timer = setTimeout(
        () => waiter.reject(new Error("no connection came free in time")),
        WAIT_TIMEOUT_MS,
      );
      queue.waiting.add(waiter);
      this.#dispatch();
    });
  }

  #take(queue: Queue): Connection | undefined {
    if (this.#idle.length === 0 || queue.held >= queue.connections) return undefined;
    if (!queue.urgent && this.#isLastForUrgentWork()) return undefined;
    // A connection that this queue has used already has its statements prepared.
    const index = this.#idle.findLastIndex((connection) => connection.queue === queue);
    const [connection] = this.#idle.splice(index, 1) as [Connection];
    connection.queue = queue;
    queue.held++;
    return connection;
  }

  #isLastForUrgentWork(): boolean {
    if (this.#idle.length > 1) return false;
    const heldByOthers = this.#queues.reduce((sum, { urgent, held }) => sum + (urgent ? 0 : held), 0);
    return heldByOthers > 0 && heldByOthers + 1 >= this.#all.size;
  }

  #dispatch(): void {
    if (this.#closed) {
      for (const { client } of this.#idle.splice(0)) void client.end();
      return;
    }
    let wanted = 0;
    for (const queue of this.#queues) {
      for (const waiter of queue.waiting) {
        const connection = this.#take(queue);
        if (connection === undefined) break;
        waiter.resolve(connection);
      }
      wanted += Math.min(queue.waiting.size, queue.connections - queue.held);
    }
    if (wanted > this.#opening) this.#grow(wanted - this.#opening);
  }

  #grow(wanted: number): void {
    const isBackingOff = performance.now() < (this.#refusedAt ?? -Infinity) + REFUSED_BACK_OFF_MS;
    if (isBackingOff && this.#all.size > 0) return;
    const limit = this.#queues.reduce((sum, { connections }) => sum + connections, 0);
    for (let left = Math.min(wanted, limit - this.#all.size - this.#opening); left > 0; left--)
      void this.#open();
  }

  async #open(): Promise<void> {
    this.#opening++;
    try {
      const session = await this.connect();
      this.#opening--;
      this.#add(session);
    } catch (error) {
      this.#opening--;
      this.#noteRefusal(error);
    }
  }

  #add({ client, server }: Session): void {
    // The newest connection shows where the address leads now, so any that lead elsewhere have been left behind.
    const leftBehind = server === this.#server ? [] : [...this.#all];
    this.#server = server;
    this.#refusedAt = undefined;
    const connection: Connection = { client, timesReleased: 0 };
    const drop = (): void => this.#drop(connection);
    client.on("error", drop).on("end", drop);
    this.#all.add(connection);
    this.#idle.push(connection);
    this.#drop(...leftBehind);
  }

  #noteRefusal(error: unknown): void {
    if (this.#all.size > 0 && this.#refusedAt === undefined) {
      const details = { connections: this.#all.size, cause: causeOf(error) };
      this.log.warn(details, "cannot open another connection to PostgreSQL; carrying on with the rest");
    }
    this.#refusedAt = performance.now();
    if (this.#all.size + this.#opening === 0) this.#rejectWaiting(error);
  }

  #rejectWaiting(cause: unknown): void {
    for (const { waiting } of this.#queues) for (const waiter of waiting) waiter.reject(cause);
  }

  async #ping(connection: Connection): Promise<void> {
    const answered = await connection.client.query("SELECT").then(
      () => true,
      () => false,
    );
    connection.queue = undefined;
    this.release(connection, answered);
  }

  /** A statement that is under way on one of these fails, with an unknown outcome. */
  #drop(...connections: Connection[]): void {
    for (const connection of connections) {
      this.#all.delete(connection);
      const index = this.#idle.indexOf(connection);
      if (index >= 0) this.#idle.splice(index, 1);
      connection.client.connection.stream.destroy();
    }
    this.#dispatch();
  }
}
