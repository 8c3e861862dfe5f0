import { type Chart, copyChart } from "../clinical/chart/chart.js";
import type { ByCode } from "../clinical/chart/newest.js";
import type { OnFault } from "../clinical/chart/tracker.js";
import type { Policy } from "../policy/policy.js";
import type { Settings } from "../policy/settings.js";
import type { Rota } from "../rota/rota.js";
import type { Scores } from "../scores/score.js";
import { scoreChart } from "../scores/scoring.js";
import { type AlertEvent, type Changes, noChanges } from "./changes.js";
import type { Command } from "./commands.js";
import type { Attribution, EncounterRecord, Signer } from "./encounter-record.js";
import type { Alert, Silence } from "./judgement/alerts/alert.js";
import { settingsOf } from "./patient-settings.js";
import {
  type Archive,
  changedObservations,
  isLongStay,
  NotLoaded,
  type StoredObservation,
} from "./record/archive.js";
import { matches, type ObservationFilter, startOf } from "./record/filters.js";
import type { SignalWindow } from "./record/samples/window.js";
import type { Checkpoint, Derived, EncounterState } from "./state.js";

/** This records that a ward was notified that a source had stopped sending. */
export interface SilenceNotification extends Silence {
  readonly encounterId: string;
  readonly wardId: string;
  readonly notifiedAt: number;
  readonly isAcknowledged: boolean;
}

/** The environment is all that a decision may know beyond its own encounter. */
export interface Environment {
  readonly now: number;
  readonly policy: Policy;
  readonly rota: Rota;
  /**
   * The service last started or recovered at this time. Samples missing before then are not blamed on a
   * monitor.
   */
  readonly upSince: number;
  /** This is undefined until a decision asks for it by throwing `NotLoaded`. */
  readonly silences: readonly SilenceNotification[] | undefined;
  newAlertId(encounterId: string, ordinal: number): string;
}

/**
 * A draft is the copy of an encounter that one decision changes, with the writes that it has collected so
 * far.
 */
export class Draft {
  readonly record: EncounterRecord;
  readonly alerts: Alert[];
  /**
   * Change these two only through `writableChart` and `writableSentUpTo`, which copy them first. Most
   * samples and ticks change neither, and so copy nothing.
   */
  chart: Chart;
  sentUpTo: ByCode<number>;
  signalWindows: readonly SignalWindow[];
  checkpoints: readonly Checkpoint[];
  readingsSinceCheckpoint: number;
  readonly changes: Changes = noChanges();
  /** Alert events wait here until `emitAlertEvents` chooses which of them notifies. */
  pendingAlertEvents: AlertEvent[] = [];
  /** This many of `changes.observations` have been charted and judged. */
  judgedObservations = 0;
  /** While overdue timers run, this is the time at which each was due, and so is earlier than `env.now`. */
  now: number;
  settings: Settings;
  /** Whatever the decision does in this sender's name also records the person's name and their paging system. */
  signer: Signer | undefined;
  /** The record's summary was last updated from these scores. */
  summarised: Scores | undefined;
  #scores: Scores | undefined;
  readonly #derived: Derived;
  /** This is the record as it was before the decision. */
  readonly recordBefore: EncounterRecord;
  /** The stay is too long to be loaded whole. */
  readonly readsInParts: boolean;

  constructor(
    state: EncounterState,
    readonly archive: Archive,
    readonly env: Environment,
  ) {
    this.record = { ...state.record };
    this.record.summary = { ...state.record.summary };
    this.record.steps++;
    this.alerts = state.alerts.slice();
    this.now = env.now;
    this.settings = settingsOf(this.record, env.policy, env.now);
    const { derived } = state;
    this.#derived = derived;
    this.recordBefore = state.record;
    this.readsInParts = isLongStay(state.record) && !archive.isWhole;
    this.chart = derived.chart;
    this.sentUpTo = derived.sentUpTo;
    this.signalWindows = derived.signalWindows;
    this.checkpoints = derived.checkpoints;
    this.readingsSinceCheckpoint = derived.readingsSinceCheckpoint;
  }

  /** The scores are cached, so call `rescore` after changing the chart, the settings or the time. */
  get scores(): Scores {
    this.#scores ??= scoreChart(this.chart, this.settings, this.record, this.now, this.fault);
    return this.#scores;
  }

  writableChart(): Chart {
    if (this.chart === this.#derived.chart) this.chart = copyChart(this.chart);
    return this.chart;
  }

  writableSentUpTo(): ByCode<number> {
    if (this.sentUpTo === this.#derived.sentUpTo) this.sentUpTo = { ...this.sentUpTo };
    return this.sentUpTo;
  }

  rescore(): void {
    this.#scores = undefined;
  }

  /** `NotLoaded` is no bug, so it is thrown again for the caller to load the data. */
  readonly fault: OnFault = (error) => {
    if (error instanceof NotLoaded) throw error;
    this.changes.faults.push(error);
  };

  alertOf(rule: string): Alert | undefined {
    for (const alert of this.alerts) if (alert.rule === rule) return alert;
    return undefined;
  }

  findOpenAlert(rule: string): Alert | undefined {
    const alert = this.alertOf(rule);
    return alert?.closed ? undefined : alert;
  }

  openAlerts(): Alert[] {
    return this.alerts.filter((alert) => !alert.closed);
  }

  /** Returns the observations that match any filter, with what this decision has stored or retracted so far. */
  observations(filters: readonly ObservationFilter[]): StoredObservation[] {
    const missing = filters.filter((filter) => !this.archive.has(filter));
    if (missing.length > 0)
      throw new NotLoaded(
        this.readsInParts ? { filters: missing } : { observationsSince: Math.min(...missing.map(startOf)) },
      );
    const { observations, retracted, restated } = this.changes;
    const all = this.archive
      .select(filters)
      .concat(observations.filter((stored) => filters.some((filter) => matches(filter, stored))));
    if (retracted.length + restated.length === 0) return all;
    const byOrdinal = new Map(
      changedObservations(this.changes).map((observation) => [observation.ordinal, observation]),
    );
    return all.map((observation) => byOrdinal.get(observation.ordinal) ?? observation);
  }

  /** Returns the last state of each observation that PostgreSQL may not have in that state. */
  unstoredObservations(): StoredObservation[] {
    const all = [
      ...this.archive.absorbed(),
      ...this.changes.observations,
      ...changedObservations(this.changes),
    ];
    return [...new Map(all.map((stored) => [stored.ordinal, stored])).values()];
  }

  signedBy({ actor, reason }: Omit<Attribution, "at">): Attribution {
    const { actorName, via } =
      actor === this.signer?.actor ? this.signer : { actorName: undefined, via: undefined };
    return { actor, at: this.now, reason, ...(actorName && { actorName }), ...(via && { via }) };
  }

  audit(command: Command): void {
    const { id: encounterId, steps: step } = this.record;
    this.changes.actions.push({
      encounterId,
      step,
      at: this.now,
      policyRevision: this.env.policy.revision,
      command,
    });
  }
}
