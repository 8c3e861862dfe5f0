import { hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Actor, KeyStore, NewKey, StoredKey } from "../../engine/access-store.js";
import { ADMIN_KEY_NAME, isTaken } from "./actor-names.js";
import { callerWith } from "./caller.js";
import { type Credential, unauthenticated } from "./credential.js";

const MIN_ADMIN_KEY_CHARS = 32;
const SECRET_BYTES = 32;
const SECRET_SHAPE = /^ww_[\w-]{43}$/;
const REFRESH_EVERY_MS = 1000;
/** However many unknown keys arrive, PostgreSQL is asked at most this often. */
const MIN_REFRESH_GAP_MS = 50;

/** Holds every key's hash in memory, so that a call costs no query and keys outlast an outage. */
export class KeyRing {
  readonly #adminKeys = new Map<string, Credential>();
  #credentials = new Map<string, Credential>();
  #keys = new Map<string, StoredKey>();
  #everHeldAKey = false;
  #version: string | undefined;
  #changes = 0;
  #lastRefresh: Promise<unknown> = Promise.resolve();
  #nextRefresh: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failing = false;

  /** The admin key is never stored, so changing or removing the setting withdraws it. */
  constructor(
    private readonly store: KeyStore,
    adminKey: string | undefined,
    private readonly log: Logger,
  ) {
    if (adminKey === undefined) return;
    if (adminKey.length < MIN_ADMIN_KEY_CHARS || !/^[!-~]+$/.test(adminKey))
      throw new Error(
        `WARDWATCH_ADMIN_KEY needs at least ${MIN_ADMIN_KEY_CHARS} ASCII characters and no spaces; make one with: openssl rand -hex 32`,
      );
    const caller = callerWith(ADMIN_KEY_NAME, ["admin"]);
    this.#adminKeys.set(digest(adminKey), { id: ADMIN_KEY_NAME, caller });
    this.#everHeldAKey = true;
  }

  get everHeldAKey(): boolean {
    return this.#everHeldAKey;
  }

  /** Fails if PostgreSQL is down, because a replica that cannot read the keys must not act as if there were none. */
  async start(): Promise<void> {
    await this.#load();
    this.#timer = setInterval(() => this.#poll(), REFRESH_EVERY_MS).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#lastRefresh;
  }

  /** Tells whether a person with this id could be taken for a key, or for the service. */
  isTaken(id: string): boolean {
    return isTaken(id, [...this.#keys.values()]);
  }

  find(token: string): Credential | undefined {
    const tokenHash = digest(token);
    return this.#credentials.get(tokenHash) ?? this.#adminKeys.get(tokenHash);
  }

  /** Looks in PostgreSQL, because another replica may have made the key a moment ago. */
  async findFresh(token: string): Promise<Credential> {
    if (SECRET_SHAPE.test(token)) await this.#refresh();
    const credential = this.find(token);
    if (!credential) throw unauthenticated("the key is not known");
    return credential;
  }

  /** Returns the keys as PostgreSQL has them now, newest first. */
  list(): Promise<StoredKey[]> {
    return this.store.list();
  }

  /** Returns undefined if the name is taken. */
  async create(
    wanted: Omit<NewKey, "hash">,
    actor: Actor,
  ): Promise<{ key: StoredKey; secret: string } | undefined> {
    const secret = `ww_${randomBytes(SECRET_BYTES).toString("base64url")}`;
    const key = await this.store.create({ ...wanted, hash: digest(secret) }, actor);
    if (!key) return undefined;
    this.#changed(key);
    return { key, secret };
  }

  async revoke(key: StoredKey, actor: Actor): Promise<StoredKey> {
    const revoked =
      (await this.store.revoke(key.id, actor)) ?? (await this.list()).find(({ id }) => id === key.id) ?? key;
    this.#changed(revoked);
    return revoked;
  }

  #changed(key: StoredKey): void {
    this.#changes++;
    // A restore can bring back the version that was last read, which would hide that this change is gone.
    this.#version = undefined;
    this.#hold(key);
  }

  #hold(key: StoredKey): void {
    this.#everHeldAKey = true;
    this.#keys.set(key.id, key);
    this.#credentials.set(key.hash, {
      id: `key:${key.id}`,
      caller: callerWith(key.name, key.roles, key.wards),
      expiresAtMs: key.expiresAtMs,
      withdrawn: () => {
        const held = this.#keys.get(key.id);
        return held && held.revokedAtMs === undefined ? undefined : "the key has been revoked";
      },
    });
  }

  async #poll(): Promise<void> {
    try {
      await this.#refresh();
      this.#failing = false;
    } catch (error) {
      if (!this.#failing)
        this.log.warn({ cause: String(error) }, "cannot refresh the keys; known ones still work");
      this.#failing = true;
    }
  }

  /** Resolves after a load that began after this call. Callers who wait together share one. */
  #refresh(): Promise<void> {
    if (this.#nextRefresh) return this.#nextRefresh;
    const refresh = this.#lastRefresh.then(() => {
      this.#nextRefresh = undefined;
      return this.#load();
    });
    this.#nextRefresh = refresh;
    this.#lastRefresh = Promise.allSettled([refresh]).then(() => sleep(MIN_REFRESH_GAP_MS));
    return refresh;
  }

  async #load(): Promise<void> {
    const changes = this.#changes;
    const version = await this.store.version();
    if (version === this.#version) return;
    const keys = await this.store.list();
    // This list may be older than a change made here meanwhile, and must not undo it.
    if (changes !== this.#changes) return this.#load();
    this.#version = version;
    this.#keys = new Map();
    this.#credentials = new Map();
    for (const key of keys) this.#hold(key);
  }
}

/** A secret is 256 random bits, so a slow password hash would add nothing. */
function digest(secret: string): string {
  return hash("sha256", secret);
}
