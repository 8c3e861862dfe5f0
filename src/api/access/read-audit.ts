import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { AccessEntry, AccessKind, AccessLogStore, AccessQuery } from "../../engine/access-store.js";
import type { Clock } from "../../engine/context.js";
import { PeriodicTask } from "../../engine/periodic-task.js";
import type { ReadSubject, WriteOutcome } from "../rpc.js";
import type { Credential } from "./credential.js";

const FOLD_MS = 60_000;
const CATCH_UP_MS = 1000;
/** Entries that nobody waits for are written this many at a time, so that a read never queues behind many. */
const CATCH_UP_ENTRIES = 250;
const MAX_BATCH_ENTRIES = 1000;
const MAX_BUFFERED_ENTRIES = 100_000;
const MAX_SUBJECT_CHARS = 200;

interface Entry extends AccessEntry {
  /** This is the count that PostgreSQL is known to have. */
  writtenCount: number;
}

/**
 * This class records reads. One write is under way at a time, and the reads that come meanwhile share the next.
 * Entries that cannot be written are held, and tried again once a second.
 */
export class ReadAudit {
  readonly #recent: LRUCache<string, Entry>;
  readonly #unwritten = new Set<Entry>();
  readonly #catchUp: PeriodicTask;
  #writing: Promise<WriteOutcome> | undefined;
  #next: { readonly entries: Set<Entry>; readonly outcome: Promise<WriteOutcome> } | undefined;
  #lost: Entry | undefined;
  #lastOutcome: WriteOutcome = "written";

  constructor(
    private readonly store: AccessLogStore,
    private readonly clock: Clock,
    private readonly log: Logger,
    private readonly isDegraded: () => boolean,
    private readonly maxBuffered = MAX_BUFFERED_ENTRIES,
  ) {
    this.#recent = new LRUCache({ max: maxBuffered });
    this.#catchUp = new PeriodicTask("writing the access log", log, () => this.#writeUnwritten());
  }

  get isRefused(): boolean {
    return this.#lastOutcome === "refused";
  }

  start(): void {
    this.#catchUp.start(CATCH_UP_MS);
  }

  async stop(): Promise<void> {
    await this.#catchUp.stop();
    await this.#writeUnwritten();
    if (this.#unwritten.size > 0)
      this.log.error({ entries: this.#unwritten.size }, "stopping with reads that are not in the access log");
  }

  /**
   * Returns the write that will record the read, if there is one to wait for. With `mayCountLater`, there is none
   * for a repeat whose entry is already in the log.
   */
  note(
    reader: Credential,
    method: string,
    subject: ReadSubject,
    mayCountLater = false,
  ): Promise<WriteOutcome> | undefined {
    const entries =
      typeof subject === "object"
        ? subject.map((wardId) => this.#count(reader, method, "read-ward", wardId))
        : [
            this.#count(
              reader,
              method,
              subject === undefined ? "read-all-wards" : "read-encounter",
              subject ?? "",
            ),
          ];
    const awaited = mayCountLater ? entries.filter(({ writtenCount }) => writtenCount === 0) : entries;
    return awaited.length > 0 ? this.#writeSoon(awaited) : undefined;
  }

  /** Includes this replica's reads up to now. */
  async list(query: AccessQuery): Promise<AccessEntry[]> {
    await this.#catchUp.run();
    return this.store.list(query);
  }

  #count(reader: Credential, method: string, kind: AccessKind, text: string): Entry {
    // A subject may come from a URL, and one that PostgreSQL refuses would hold up every other.
    const subject = text.slice(0, MAX_SUBJECT_CHARS).replaceAll("\0", "\ufffd");
    const key = `${reader.id}\0${method}\0${kind}\0${subject}`;
    const nowMs = this.clock();
    let entry = this.#recent.get(key);
    if (!entry || Math.abs(nowMs - entry.firstAtMs) >= FOLD_MS)
      entry = newEntry(
        {
          kind,
          actor: reader.caller.name,
          actorName: reader.caller.personName,
          credential: reader.id,
          subject,
          method,
        },
        nowMs,
      );
    if (this.#unwritten.size >= this.maxBuffered && !this.#unwritten.has(entry)) entry = this.#loss(nowMs);
    else this.#recent.set(key, entry);
    entry.count++;
    entry.lastAtMs = nowMs;
    this.#unwritten.add(entry);
    return entry;
  }

  /** Reads go on when the buffer is full, and the log says how many it missed. */
  #loss(nowMs: number): Entry {
    if (this.#lost && this.#unwritten.has(this.#lost)) return this.#lost;
    this.log.error({ entries: this.maxBuffered }, "the access log's buffer is full; reads are only counted");
    this.#lost = newEntry({ kind: "reads-lost", actor: "", credential: "", subject: "", method: "" }, nowMs);
    return this.#lost;
  }

  async #writeUnwritten(): Promise<void> {
    const entries = [...this.#unwritten];
    for (let start = 0; start < entries.length; start += CATCH_UP_ENTRIES)
      if ((await this.#writeSoon(entries.slice(start, start + CATCH_UP_ENTRIES))) !== "written") return;
  }

  #writeSoon(entries: readonly Entry[]): Promise<WriteOutcome> {
    if (this.#next === undefined) {
      const shared = new Set<Entry>();
      this.#next = { entries: shared, outcome: this.#writeInTurn(shared) };
    }
    for (const entry of entries) this.#next.entries.add(entry);
    return this.#next.outcome;
  }

  async #writeInTurn(entries: ReadonlySet<Entry>): Promise<WriteOutcome> {
    const earlier = await (this.#writing ?? nextTurn("written" as const));
    this.#next = undefined;
    // These reads have waited through one failure, and are not made to wait through another.
    if (earlier !== "written") return earlier;
    this.#writing = this.#write([...entries]).finally(() => {
      this.#writing = undefined;
    });
    return this.#writing;
  }

  async #write(entries: readonly Entry[]): Promise<WriteOutcome> {
    const changed = entries.filter(({ count, writtenCount }) => count > writtenCount);
    try {
      for (let start = 0; start < changed.length; start += MAX_BATCH_ENTRIES) {
        const batch = changed
          .slice(start, start + MAX_BATCH_ENTRIES)
          .map((entry) => ({ entry, copy: { ...entry } }));
        await this.store.write(batch.map(({ copy }) => copy));
        for (const { entry, copy } of batch) {
          entry.writtenCount = copy.count;
          if (entry.count === copy.count) this.#unwritten.delete(entry);
        }
      }
      this.#lastOutcome = "written";
    } catch (error) {
      if (this.#lastOutcome === "written")
        this.log.warn({ cause: String(error) }, "cannot write the access log; holding its entries");
      // A timeout or a lack of connections looks like an outage from here, so the replica's health decides.
      this.#lastOutcome = this.isDegraded() ? "outage" : "refused";
    }
    return this.#lastOutcome;
  }
}

function newEntry(
  about: Pick<AccessEntry, "kind" | "actor" | "actorName" | "credential" | "subject" | "method">,
  nowMs: number,
): Entry {
  return { id: randomUUID(), ...about, firstAtMs: nowMs, lastAtMs: nowMs, count: 0, writtenCount: 0 };
}
