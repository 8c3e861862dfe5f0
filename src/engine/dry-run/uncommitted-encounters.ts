import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Changes } from "../../encounter/changes.js";
import type { Command } from "../../encounter/commands.js";
import { type Decision, decide } from "../../encounter/decide.js";
import { type Archive, type DataNeeded, NotLoaded } from "../../encounter/record/archive.js";
import { unionOf } from "../../encounter/record/needs.js";
import { Refusal } from "../../encounter/refusal.js";
import type { EncounterState } from "../../encounter/state.js";
import { NO_ROTA } from "../../rota/rota.js";
import type { Loader, LoadRequest, LoadResult } from "../commit/loader.js";
import type { Context } from "../context.js";
import type { Policies } from "../policies.js";
import type { StampedState } from "../state/snapshots.js";
import type { StateCache } from "../state/state-cache.js";

const MAX_DRY_RUN_ENCOUNTERS = 10_000;

export interface UncommittedEncounterParts {
  readonly loader: Loader;
  readonly states: StateCache;
  readonly policies: Policies;
  readonly onDecided: (decision: Decision, before: EncounterState | undefined) => void;
}

interface Encounter {
  state: EncounterState | undefined;
  need: DataNeeded;
  archive: Archive;
  readonly changes: Changes[];
}

/** Stands in for the committer and the state cache. It reads from the live record, and keeps its decisions in memory. */
export class UncommittedEncounters {
  readonly #encounters = new Map<string, Encounter>();
  #nextLoad: { readonly requests: LoadRequest[]; readonly done: Promise<void> } | undefined;
  #lastLoad: Promise<unknown> = Promise.resolve();
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: UncommittedEncounterParts,
    private readonly context: Context,
  ) {}

  /** These are the encounters that have been decided, as they now are. */
  decided(): EncounterState[] {
    return [...this.#encounters.keys()].flatMap((id) => this.#own(id)?.state ?? []);
  }

  lastKnown(encounterId: string): StampedState | undefined {
    return this.#own(encounterId) ?? this.parts.states.lastKnown(encounterId);
  }

  #own(encounterId: string): StampedState | undefined {
    const { state, changes = [] } = this.#encounters.get(encounterId) ?? {};
    return state && changes.length > 0 ? { stamp: 0, state } : undefined;
  }

  async read(ids: readonly string[]): Promise<Map<string, StampedState>> {
    const states = new Map(await this.parts.states.read(ids));
    for (const id of ids) {
      const own = this.#own(id);
      if (own) states.set(id, own);
    }
    return states;
  }

  hasRoom(): boolean {
    return true;
  }

  async submit(encounterId: string, command: Command): Promise<Decision> {
    for (let need: DataNeeded | undefined = this.#encounters.has(encounterId) ? undefined : {}; ; ) {
      const waitingFor = need && unionOf(this.#encounters.get(encounterId)?.need ?? {}, need);
      if (waitingFor) await this.#load({ encounterId, waitingFor, jobs: [{ command }] });
      // Each decision has a turn of the event loop to itself, so that a large file delays no alert.
      this.#lastTurn = this.#lastTurn.then(() => setImmediate());
      await this.#lastTurn;
      try {
        return this.#decide(encounterId, command);
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        need = error.need;
      }
    }
  }

  #decide(encounterId: string, command: Command): Decision {
    const encounter = this.#encounters.get(encounterId) as Encounter;
    const { state, archive } = encounter;
    const decision = decide(encounterId, state, command, archive, {
      now: this.context.clock(),
      policy: this.parts.policies.current,
      rota: NO_ROTA,
      upSince: this.context.availability.upSince,
      silences: [],
      newAlertId: () => randomUUID(),
    });
    if (decision.state === undefined) return decision;
    encounter.state = decision.state;
    encounter.changes.push(decision.changes);
    archive.absorb(decision.changes);
    this.parts.onDecided(decision, state);
    return decision;
  }

  /** One load runs at a time, for all that wait, so a dry run takes few of the connections that commits load on. */
  #load(request: LoadRequest): Promise<void> {
    if (this.#nextLoad === undefined) {
      const requests: LoadRequest[] = [];
      const done = this.#lastLoad.then(() => {
        this.#nextLoad = undefined;
        return this.#loadAll(requests);
      });
      this.#nextLoad = { requests, done };
      this.#lastLoad = done.catch(() => {});
    }
    this.#nextLoad.requests.push(request);
    return this.#nextLoad.done;
  }

  async #loadAll(requests: readonly LoadRequest[]): Promise<void> {
    const { loader } = this.parts;
    for await (const result of loader.load(requests)) {
      this.#keep(result);
      for (const request of result.longStays ?? []) this.#keep(await loader.loadLongStay(request));
    }
    if (this.#encounters.size > MAX_DRY_RUN_ENCOUNTERS)
      throw new Refusal(
        "exhausted",
        `a dry run may reach ${MAX_DRY_RUN_ENCOUNTERS} encounters; split the file`,
      );
  }

  #keep({ loaded, states }: LoadResult<LoadRequest>): void {
    for (const [{ encounterId }, { need, archive }] of loaded) {
      const { state = states.get(encounterId)?.state, changes = [] } =
        this.#encounters.get(encounterId) ?? {};
      for (const each of changes) archive.absorb(each);
      this.#encounters.set(encounterId, { state, need, archive, changes });
    }
  }
}
