import { hash, randomBytes, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { SECOND_MS } from "../../../clinical/time.js";
import { isRefusal } from "../../../encounter/refusal.js";
import { logBug } from "../../../engine/context.js";
import { PeriodicTask } from "../../../engine/periodic-task.js";
import type { Person } from "../../../engine/sign-in-store.js";
import { providerFault } from "./provider.js";
import { Renewer, type RenewerParts } from "./renewer.js";
import { type RefreshToken, seal, unseal } from "./sealed-token.js";
import { Session, type SessionClocks } from "./session.js";

const COOKIE_BYTES = 32;
const MAX_SIGN_INS_OF_A_PERSON = 20;
const SYNC_EVERY_MS = SECOND_MS;
/** However many unknown cookies arrive, PostgreSQL is asked at most this often. */
const MIN_LOAD_GAP_MS = 50;
/** After an outage, every replica gets this long to store the use and the renewals that it was holding. */
const SETTLE_MS = 10 * SECOND_MS;
/** A request waits this long for a renewal that is overdue, and then goes on with the roles that it had. */
const RENEWAL_WAIT_MS = 5 * SECOND_MS;

/** Holds every sign-in in memory, so that a call costs no query and boards outlast an outage of PostgreSQL. */
export class Sessions {
  readonly renewer: Renewer;
  readonly #byHash = new Map<string, Session>();
  readonly #loading: PeriodicTask;
  readonly #syncing: PeriodicTask;
  readonly #revoking = pLimit(1);
  readonly #clocks: SessionClocks;
  #loadedAtMs = Number.NEGATIVE_INFINITY;
  #syncedAtMs: number;
  /** This is the time of the last failure, from an outage's start until it has settled. */
  #failedAtMs: number | undefined;

  constructor(private readonly parts: RenewerParts) {
    const { clock, log } = parts;
    this.renewer = new Renewer(parts);
    this.#loading = new PeriodicTask("reading sign-ins", log, () => this.#load());
    this.#syncing = new PeriodicTask("storing sign-ins", log, () => this.#sync());
    this.#syncedAtMs = clock();
    this.#clocks = { now: clock, idleAsOf: () => this.#syncedAtMs };
  }

  async start(): Promise<void> {
    await this.#loading.run();
    this.#syncing.start(SYNC_EVERY_MS);
  }

  async stop(): Promise<void> {
    this.#revoking.clearQueue();
    await Promise.all([this.#syncing.stop(), this.renewer.stop()]);
    await this.#loading.stop();
    await this.#store().catch((error) => this.#noteFailure(error));
  }

  /** Returns the cookie. Without a refresh token the roles cannot be read again, so they last only until `vouchedUntilMs`. */
  async create(person: Person, refresh: RefreshToken | undefined, vouchedUntilMs: number): Promise<string> {
    const { settings, store, clock } = this.parts;
    const cookie = randomBytes(COOKIE_BYTES).toString("base64url");
    const usedAtMs = clock();
    const endsAtMs = Math.min(usedAtMs + settings.longestMs, refresh ? Infinity : vouchedUntilMs);
    const renewAtMs = refresh ? usedAtMs + settings.renewMs : endsAtMs;
    const signIn = { id: randomUUID(), hash: digest(cookie), person, usedAtMs, renewAtMs, endsAtMs };
    await store.create(signIn, refresh && (await seal(refresh, cookie)), MAX_SIGN_INS_OF_A_PERSON);
    return cookie;
  }

  /** Returns the sign-in, which may be over. An unknown one is looked for in PostgreSQL, since it may be a moment old. */
  async find(cookie: string): Promise<Session | undefined> {
    const cookieHash = digest(cookie);
    if (!this.#byHash.has(cookieHash)) await this.#loading.run();
    const session = this.#byHash.get(cookieHash);
    if (session && session.cookie === undefined) {
      session.cookie = cookie;
      // After a restart no replica had the cookie, so the roles may be older than they are allowed to be.
      const renewal = this.#renewIfDue(session);
      session.firstRenewal =
        renewal && Promise.race([renewal, sleep(RENEWAL_WAIT_MS, undefined, { ref: false })]);
    }
    await session?.firstRenewal;
    return session;
  }

  /** The sign-in ends on this replica at once, and is deleted as soon as PostgreSQL allows. */
  async signOut(cookie: string): Promise<void> {
    const session = this.#byHash.get(digest(cookie)) ?? (await this.find(cookie));
    if (session === undefined) return;
    session.cookie = cookie;
    session.endedBy ??= "signed-out";
    await this.#delete(session).catch((error) => this.#noteFailure(error));
  }

  /** Stores what this replica knows, and reads what the others have stored. */
  sync(): Promise<void> {
    return this.#syncing.run();
  }

  async #sync(): Promise<void> {
    const startedAtMs = this.parts.clock();
    try {
      await this.#store().finally(() => this.#loading.run());
      if (this.#failedAtMs !== undefined && Math.abs(startedAtMs - this.#failedAtMs) < SETTLE_MS) return;
      this.#failedAtMs = undefined;
      this.#syncedAtMs = startedAtMs;
      for (const session of this.#byHash.values()) {
        // Only a replica that serves the person ends it for want of a role, since another may have an older role map.
        if (session.cookie || session.whyOver !== "removed") session.endedBy ??= session.whyOver;
        if (session.endedBy) await this.#delete(session);
        else void this.#renewIfDue(session);
      }
    } catch (error) {
      this.#noteFailure(error);
    }
  }

  async #store(): Promise<void> {
    const sessions = [...this.#byHash.values()];
    const used = sessions.filter(({ usedAtMs, stored }) => usedAtMs > stored.usedAtMs);
    await this.parts.store.recordUse(new Map(used.map(({ stored, usedAtMs }) => [stored.id, usedAtMs])));
    await this.renewer.saveRenewals();
    for (const session of sessions) if (session.endedBy) await this.#delete(session);
  }

  async #load(): Promise<void> {
    const gapMs = this.#loadedAtMs + MIN_LOAD_GAP_MS - performance.now();
    if (gapMs > 0) await sleep(gapMs);
    this.#loadedAtMs = performance.now();
    const rows = new Map((await this.parts.store.list()).map((stored) => [stored.hash, stored]));
    for (const [cookieHash, session] of this.#byHash) {
      if (rows.has(cookieHash)) continue;
      session.endedBy ??= session.whyOver ?? "signed-out";
      this.#byHash.delete(cookieHash);
    }
    for (const stored of rows.values()) {
      const session = this.#byHash.get(stored.hash);
      if (session) session.update(stored);
      else this.#byHash.set(stored.hash, new Session(stored, this.parts.settings, this.#clocks));
    }
  }

  #renewIfDue(session: Session): Promise<void> | undefined {
    if (this.#failedAtMs !== undefined) return undefined;
    return this.renewer
      .renewIfDue(session)
      ?.then(() => this.#loading.run())
      .catch((error) => this.#noteFailure(error));
  }

  async #delete({ stored, endedBy = "signed-out", cookie }: Session): Promise<void> {
    const { store, provider, log } = this.parts;
    const sealed = await store.end(stored.id, endedBy);
    if (sealed === undefined || cookie === undefined) return;
    // Nobody waits for this, because the token is already beyond anyone's reach.
    this.#revoking(async () => provider.revoke((await unseal(sealed, cookie)).token)).catch((error) =>
      log.info(
        { cause: providerFault(error) },
        "cannot revoke the refresh token of a sign-in that has ended",
      ),
    );
  }

  /** An outage is not logged here, because it is reported elsewhere. */
  #noteFailure(error: unknown): void {
    if (isRefusal(error, "unavailable")) this.#failedAtMs = this.parts.clock();
    else logBug(this.parts.log, error, "keeping sign-ins failed");
  }
}

function digest(cookie: string): string {
  return hash("sha256", cookie);
}
