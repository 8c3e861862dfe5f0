import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { Context } from "../context.js";
import { PeriodicTask } from "../periodic-task.js";
import type { SharedCache } from "../shared-cache.js";
import type { Committed, LogEntry, LogStore, Position } from "../store.js";
import { cursorOutOfRange, isSamePosition } from "./cursor.js";
import { type AlertKey, alertKeyOf, type EventLog, type LogListener } from "./event-log.js";

/** The log is polled as well, because Redis may lose a wake-up or be absent. */
const POLL_MS = 250;
/** Replicas that commit by turns would read the log after every commit. Only alerts and moves are worth that. */
const ROUTINE_WAKE_MS = 50;
const ENTRIES_PER_READ = 500;
/** A subscriber further behind than this reads from PostgreSQL. */
const RECENT_ENTRIES = 2000;

/** A replica reads the event log once, and all of its subscribers share what it has read. */
export class LogReader implements EventLog {
  #head: Position = { seq: 0, stamp: 0 };
  #recent: LogEntry[] = [];
  #openAlerts = new Map<AlertKey, Alert>();
  readonly #listeners = new Set<LogListener>();
  readonly #follow: PeriodicTask;
  #isBehind = false;
  #wakeTimer: NodeJS.Timeout | undefined;

  /** `backlog` is the same log, on connections that lagging subscribers can wait for without delaying anyone else. */
  constructor(
    private readonly store: LogStore,
    private readonly backlog: LogStore,
    private readonly cache: SharedCache,
    private readonly context: Context,
  ) {
    this.#follow = new PeriodicTask("following the event log", context.log, () => this.#readToEnd());
    cache.onWake((topic) => topic === "log" && this.#follow.runSoon());
  }

  get head(): Position {
    return this.#head;
  }

  openAlerts(): Alert[] {
    return [...this.#openAlerts.values()];
  }

  findOpenAlert(key: AlertKey): Alert | undefined {
    return this.#openAlerts.get(key);
  }

  async start(): Promise<void> {
    await this.#startAfresh().finally(() => this.#follow.start(POLL_MS));
  }

  catchUp(): Promise<void> {
    return this.#follow.run();
  }

  /**
   * Takes the entries of this replica's own commit. They are read back only if another replica's commit
   * came in between.
   */
  offer({ appended }: Committed): void {
    if (appended === undefined) return;
    if (isSamePosition(appended.after, this.#head)) this.#append(appended.entries);
    else this.#isBehind = true;
    if (appended.entries.some(({ event }) => event.type === "alert" || event.type === "move"))
      this.#wakeReaders();
    else this.#wakeTimer ??= setTimeout(() => this.#wakeReaders(), ROUTINE_WAKE_MS).unref();
  }

  async readAfter(position: Position): Promise<readonly LogEntry[]> {
    if (isSamePosition(position, this.#head)) return [];
    const index = position.seq - (this.#recent[0]?.seq ?? Infinity);
    if (this.#recent[index]?.stamp === position.stamp)
      return this.#recent.slice(index + 1, index + 1 + ENTRIES_PER_READ);
    this.context.availability.require();
    const entries = await this.backlog.readAfter(position, ENTRIES_PER_READ);
    if (entries === undefined) throw cursorOutOfRange();
    return entries;
  }

  listen(listener: LogListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  stop(): Promise<void> {
    return this.#follow.stop();
  }

  #wakeReaders(): void {
    clearTimeout(this.#wakeTimer);
    this.#wakeTimer = undefined;
    if (this.#isBehind) this.#follow.runSoon();
    this.#isBehind = false;
    this.cache.wake("log");
  }

  async #readToEnd(): Promise<void> {
    try {
      for (;;) {
        const entries = await this.store.readAfter(this.#head, ENTRIES_PER_READ);
        if (entries === undefined) return await this.#startAfresh();
        this.#append(entries.filter(({ seq }) => seq > this.#head.seq));
        if (entries.length < ENTRIES_PER_READ) return;
      }
    } catch (error) {
      this.context.availability.noteFailure(error);
      throw error;
    }
  }

  async #startAfresh(): Promise<void> {
    const { head, openAlerts } = await this.store.readHead();
    if (this.#head.stamp !== 0)
      this.context.log.warn(
        "the event log has changed under this replica, as after a restore; reading it afresh",
      );
    this.#head = head;
    this.#recent = [];
    this.#openAlerts = new Map(openAlerts.map((alert) => [alertKeyOf(alert), alert]));
    for (const listener of this.#listeners) listener.reset();
  }

  #append(entries: readonly LogEntry[]): void {
    const last = entries.at(-1);
    if (last === undefined) return;
    const after = this.#head;
    this.#head = { seq: last.seq, stamp: last.stamp };
    for (const entry of entries) {
      this.#recent.push(entry);
      if (entry.event.type !== "alert") continue;
      const { alert } = entry.event;
      const key = alertKeyOf(alert);
      if (!alert.closed) this.#openAlerts.set(key, alert);
      else if (this.#openAlerts.get(key)?.id === alert.id) this.#openAlerts.delete(key);
    }
    if (this.#recent.length > 2 * RECENT_ENTRIES) this.#recent = this.#recent.slice(-RECENT_ENTRIES);
    for (const listener of this.#listeners) listener.appended(after, entries);
  }
}
