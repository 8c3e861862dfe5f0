import { LRUCache } from "lru-cache";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { settingsOf } from "../../encounter/patient-settings.js";
import { isLongStay } from "../../encounter/record/archive.js";
import { type Derived, derive, deriveMore, type EncounterState } from "../../encounter/state.js";
import type { Settings } from "../../policy/settings.js";
import { byEncounter, splitIntoReads } from "../by-encounter.js";
import { type Context, logBug } from "../context.js";
import type { Policies } from "../policies.js";
import type { EncounterStore, ObservationStore, StampedRecord } from "../store.js";
import { readCatchUp } from "./catch-up.js";
import { readLookBack } from "./look-back.js";
import type { Snapshots, StampedState } from "./snapshots.js";

export const MAX_ENCOUNTERS_IN_MEMORY = 15_000;

interface Found {
  readonly states: Map<string, StampedState>;
  /** These long stays are still being rebuilt. */
  readonly rebuilding: ReadonlyMap<string, Promise<StampedState>>;
}

type Recovered = StampedState | { readonly id: string; readonly rebuilt: Promise<StampedState> };

/** This class finds an encounter's committed state in memory, or else in Redis, or else rebuilds it from PostgreSQL. */
export class StateCache {
  readonly #memory = new LRUCache<string, StampedState>({ max: MAX_ENCOUNTERS_IN_MEMORY });
  /** These are keyed by stamp and id, so that concurrent misses of one version share one rebuild. */
  readonly #recovering = new Map<string, Promise<Recovered>>();
  readonly #callbacks = { onFault: (error: unknown) => logBug(this.context.log, error, "scoring failed") };

  constructor(
    private readonly store: EncounterStore,
    private readonly observations: ObservationStore,
    private readonly snapshots: Snapshots,
    private readonly policies: Policies,
    private readonly context: Context,
  ) {}

  /** The result may be out of date. That is safe to decide on, because the commit checks the stamp. */
  lastKnown(id: string): StampedState | undefined {
    return this.#memory.get(id);
  }

  committed(committed: StampedState): void {
    this.#memory.set(committed.state.record.id, committed);
    this.snapshots.write(committed);
  }

  /**
   * Returns the states that PostgreSQL has now. An unknown encounter is never cached as unknown, because
   * another replica may create it.
   */
  async read(ids: readonly string[]): Promise<Map<string, StampedState>> {
    const { states, rebuilding } = await this.#find(ids);
    for (const [id, state] of rebuilding) states.set(id, await state);
    return states;
  }

  /** This is like `read`, but a long stay that must be rebuilt is only named, so that the others need not wait for it. */
  async readQuickly(
    ids: readonly string[],
  ): Promise<{ states: Map<string, StampedState>; longStayIds: Set<string> }> {
    const { states, rebuilding } = await this.#find(ids);
    return { states, longStayIds: new Set(rebuilding.keys()) };
  }

  async #find(ids: readonly string[]): Promise<Found> {
    const before = new Map(ids.map((id) => [id, this.#memory.peek(id)]));
    const found = new Map<string, StampedState>();
    const missed: StampedRecord[] = [];
    for (const { id, stamp, record } of await this.store.readChanged(
      ids,
      ids.map((id) => before.get(id)?.stamp),
    )) {
      const known = [this.#memory.get(id), before.get(id)].find((candidate) => candidate?.stamp === stamp);
      if (known) {
        found.set(id, known);
        this.context.telemetry.stateFound("memory");
      } else if (record) missed.push({ stamp, record });
    }
    const remember = (id: string, latest: StampedState | undefined): void => {
      // A commit of this replica's own may have landed meanwhile, and is newer.
      if (this.#memory.peek(id) !== before.get(id)) return;
      if (latest) this.#memory.set(id, latest);
      else this.#memory.delete(id);
    };
    const rebuilding = new Map<string, Promise<StampedState>>();
    for (const recovered of await this.#recover(missed)) {
      if ("state" in recovered) found.set(recovered.state.record.id, recovered);
      else rebuilding.set(recovered.id, recovered.rebuilt);
    }
    for (const id of before.keys()) if (!rebuilding.has(id)) remember(id, found.get(id));
    // A failure is left to whoever waits for that state.
    for (const [id, state] of rebuilding) state.then((latest) => remember(id, latest)).catch(() => {});
    return { states: found, rebuilding };
  }

  #recover(rows: readonly StampedRecord[]): Promise<Recovered[]> {
    const keyOf = ({ stamp, record }: StampedRecord): string => `${stamp} ${record.id}`;
    const mine = rows.filter((row) => !this.#recovering.has(keyOf(row)));
    const all = this.#fromSnapshotsOrRecord(mine);
    for (const row of mine) {
      const recovered = all.then((states): Recovered => {
        const { id } = row.record;
        const state = states.get(id);
        return state ? { stamp: row.stamp, state } : { id, rebuilt: this.#rebuildLongStay(row) };
      });
      const forget = (): boolean => this.#recovering.delete(keyOf(row));
      this.#recovering.set(keyOf(row), recovered);
      recovered.then((each) => ("state" in each ? each : each.rebuilt)).then(forget, forget);
    }
    return Promise.all(rows.map((row) => this.#recovering.get(keyOf(row)) as Promise<Recovered>));
  }

  /** A long stay that Redis does not have is left out. */
  async #fromSnapshotsOrRecord(rows: readonly StampedRecord[]): Promise<Map<string, EncounterState>> {
    const states = new Map<string, EncounterState>();
    if (rows.length === 0) return states;
    for (const state of await this.snapshots.read(
      rows.map(({ stamp, record }) => ({ id: record.id, stamp })),
    )) {
      if (state === undefined) continue;
      states.set(state.record.id, state);
      this.context.telemetry.stateFound("redis");
    }
    const unsaved = rows.filter(({ record }) => !states.has(record.id) && !isLongStay(record));
    for (const read of splitIntoReads(unsaved, ({ record }) => record.observationCount)) {
      for (const state of await this.#rebuild(read)) states.set(state.record.id, state);
    }
    return states;
  }

  async #rebuild(rows: readonly StampedRecord[]): Promise<EncounterState[]> {
    const ids = rows.map(({ record }) => record.id);
    const [alerts, observations] = await Promise.all([
      this.store.readLastAlerts(ids).then(byEncounter),
      this.store
        .readObservations(ids.map((encounterId) => ({ encounterId, since: -Infinity })))
        .then(byEncounter),
    ]);
    return rows.map(({ record }) => {
      // Later commits may have landed since the record was read. Their observations are left out.
      const own = (observations.get(record.id) ?? []).filter(({ step }) => step <= record.steps);
      const derived = derive(own, this.#settingsOf(record), this.#callbacks);
      return this.#toState(record, alerts.get(record.id) ?? [], derived);
    });
  }

  async #rebuildLongStay({ stamp, record }: StampedRecord): Promise<StampedState> {
    const { id: encounterId, observationCount: lastOrdinal } = record;
    const settings = this.#settingsOf(record);
    const earlier = this.#memory.peek(encounterId)?.state;
    const catchUp = earlier && (await readCatchUp(this.observations, earlier, record));
    const derived = catchUp?.derived ?? derive([], settings);
    const pages = catchUp
      ? [catchUp.observations]
      : readLookBack(this.observations, { encounterId, settings, lastOrdinal }, Infinity);
    for await (const page of pages) deriveMore(derived, page, settings, this.#callbacks);
    return { stamp, state: this.#toState(record, await this.store.readLastAlerts([encounterId]), derived) };
  }

  #settingsOf(record: EncounterRecord): Settings {
    return settingsOf(record, this.policies.current, record.decidedAt);
  }

  #toState(record: EncounterRecord, lastAlerts: readonly Alert[], derived: Derived): EncounterState {
    this.context.telemetry.stateFound("postgres");
    const alerts = lastAlerts
      .filter(({ closed }) => !closed || closed.rememberUntil > record.decidedAt)
      .sort((a, b) => a.ordinal - b.ordinal);
    return { record, alerts, derived };
  }
}
