import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Attribution, SERVICE_ACTOR } from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import { readPolicyInSteps } from "../policy/check-policy.js";
import { DEFAULT_POLICY_YAML } from "../policy/default-policy.js";
import { takeUpDefaults } from "../policy/new-defaults.js";
import { DEFAULT_POLICY, type Policy } from "../policy/policy.js";
import { type OpenedPolicy, openStoredPolicyInSteps, type StoredPolicy } from "../policy/stored-policy.js";
import type { Context } from "./context.js";
import { PeriodicTask } from "./periodic-task.js";
import { canServe, RELEASE, ReleaseTooOld } from "./release.js";
import type { SharedCache } from "./shared-cache.js";
import { runInSlices } from "./slices.js";
import type { PolicyHead, PolicyRevision, PolicyStore } from "./store.js";

/** Without a wake-up from Redis, a replica still follows a change within a second. */
const POLL_MS = 400;

/**
 * An older release ignores the keys that it does not know. If that would be unsafe for a new key,
 * a revision that uses the key must name the release that added it instead of this one.
 */
const OLDEST_RELEASE = "0.2.0";

const OWN_DEFAULTS = { defaults: DEFAULT_POLICY_YAML, defaultsRelease: RELEASE };

/** Reads of history ask for the same few revisions again and again, and compiling one takes milliseconds. */
const COMPILED = new LRUCache<string, OpenedPolicy>({ max: 32 });

/** This is the form in which Redis holds a revision, and from which its digest is made. */
function toText({ yaml, defaults }: StoredPolicy): string {
  return JSON.stringify([yaml, defaults]);
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

async function open(stored: StoredPolicy): Promise<OpenedPolicy> {
  const key = `${stored.revision} ${digestOf(toText(stored))}`;
  const opened = COMPILED.get(key) ?? (await runInSlices(openStoredPolicyInSteps(stored)));
  COMPILED.set(key, opened);
  return opened;
}

/** Compiles a stored revision over the defaults that it was written under. */
export async function policyOf(stored: StoredPolicy): Promise<Policy> {
  return (await open(stored)).policy;
}

/** This class keeps the policy in force in memory, and in step with PostgreSQL. */
export class Policies {
  #current = DEFAULT_POLICY;
  #digest = "";
  readonly #follow: PeriodicTask;

  constructor(
    private readonly store: PolicyStore,
    private readonly cache: SharedCache,
    private readonly context: Context,
  ) {
    this.#follow = new PeriodicTask("following the policy", context.log, () => this.#readHead());
    cache.onWake((topic) => topic === "policy" && this.#follow.runSoon());
  }

  get current(): Policy {
    return this.#current;
  }

  async start(): Promise<void> {
    this.#follow.start(POLL_MS);
    this.context.availability.require();
    await this.#writeOwnDefaults();
    await this.refresh();
  }

  refresh(): Promise<void> {
    return this.#follow.run();
  }

  async update(yaml: string, baseRevision: number, created: Attribution): Promise<PolicyRevision> {
    const { mistakes } = await runInSlices(readPolicyInSteps(yaml));
    if (mistakes) throw new Refusal("invalid", mistakes.join("\n"));
    // During an upgrade, an edit that reaches an older replica must not bring the older defaults back.
    const base = await this.store.read(baseRevision);
    const { defaults, defaultsRelease } = base && !canServe(base.defaultsRelease) ? base : OWN_DEFAULTS;
    const revision = { revision: baseRevision + 1, yaml, defaults, defaultsRelease, created };
    const added = await this.#add(revision, OLDEST_RELEASE);
    await this.refresh();
    if (added) return revision;
    // The reply to the first try may have been lost.
    const next = await this.store.read(revision.revision);
    if (next?.yaml === yaml && next.created.actor === created.actor && next.created.reason === created.reason)
      return next;
    throw new Refusal(
      "aborted",
      `base_revision: the policy is now at revision ${this.#current.revision}, not ${baseRevision}; make your change to that`,
    );
  }

  stop(): Promise<void> {
    return this.#follow.stop();
  }

  /** Writes the first revision, or one that takes up changed defaults. A replica that loses a race looks again. */
  async #writeOwnDefaults(): Promise<void> {
    for (;;) {
      const head = await this.store.readHead();
      const last = head && (await this.store.read(head.revision));
      if (last && !canServe(last.defaultsRelease)) return;
      const yaml = last ? takeUpDefaults(last, DEFAULT_POLICY_YAML) : DEFAULT_POLICY_YAML;
      if (yaml === undefined) return;
      const reason = last ? `the defaults of release ${RELEASE}` : "the default policy";
      const created = { actor: SERVICE_ACTOR, at: this.context.clock(), reason };
      const revision = { revision: (last?.revision ?? 0) + 1, yaml, ...OWN_DEFAULTS, created };
      if (await this.#add(revision, head?.oldestRelease ?? OLDEST_RELEASE)) return;
    }
  }

  async #add(revision: PolicyRevision, oldestRelease: string): Promise<boolean> {
    const added = await this.store.add(revision, { digest: digestOf(toText(revision)), oldestRelease });
    if (added) this.cache.wake("policy");
    return added;
  }

  async #readHead(): Promise<void> {
    const { log, availability } = this.context;
    const head = await this.store.readHead();
    if (head === undefined || (head.revision === this.#current.revision && head.digest === this.#digest))
      return;
    const { revision, oldestRelease } = head;
    if (!canServe(oldestRelease)) {
      const error = new ReleaseTooOld(`policy revision ${revision} needs ${oldestRelease} or later`);
      availability.noteFailure(error);
      throw error;
    }
    const stored = await this.#readTexts(head);
    if (stored === undefined) return;
    const { policy, ignored } = await open(stored);
    this.#current = policy;
    this.#digest = head.digest;
    log.info({ revision }, "policy in force");
    if (ignored.length > 0) log.warn({ revision, ignored }, "this release ignores some of the policy");
  }

  async #readTexts({ revision, digest }: PolicyHead): Promise<StoredPolicy | undefined> {
    const cached = await this.cache.readPolicy(digest);
    if (cached !== undefined && digestOf(cached) === digest) {
      const [yaml, defaults] = JSON.parse(cached);
      return { revision, yaml, defaults };
    }
    const stored = await this.store.read(revision);
    if (stored) void this.cache.writePolicy(digest, toText(stored));
    return stored;
  }
}
