/** The chart is rebuilt when a reading arrives late or is retracted. */

import { type Chart, copyChart, emptyChart, newestTimeOf } from "../../clinical/chart/chart.js";
import type { Reading } from "../../clinical/reading.js";
import type { Settings } from "../../policy/settings.js";
import type { Draft } from "../draft.js";
import type { EncounterRecord } from "../encounter-record.js";
import { courseAfterSet, courseBefore, PEAK_WINDOW_MS } from "../judgement/course.js";
import { type PatientView, viewOf } from "../judgement/rules/patient-rule.js";
import { addToChart, type Checkpoint } from "../state.js";
import { NotLoaded, type PagedRebuild, type StoredObservation } from "./archive.js";

/** Two checkpoints this many readings apart cover an hour or two of a monitored patient, and days of any other. */
const READINGS_BETWEEN_CHECKPOINTS = 200;

/** A visitor gathers what rules would have found at past sets. It must change nothing but `found`. */
export interface PastSetVisitor<Found> {
  /** This tells it from any other visitor of the same decision, and is the same if the decision is made again. */
  readonly name: string;
  /** Earlier sets are not visited. */
  readonly from: number;
  /** `viewAt` gives the chart as it stood at the set, with the ages of readings measured from `now`. */
  visit(
    found: Map<string, Found>,
    set: readonly Reading[],
    at: number,
    viewAt: (now: number) => PatientView,
  ): void;
}

export interface RebuildOptions<Found> {
  /** Nothing before this time has changed. The default is the start of the stay. */
  readonly since?: number;
  /** The new observations with these ordinals are left out, because the caller adds them afterwards. */
  readonly without?: ReadonlySet<number>;
  readonly visitor?: PastSetVisitor<Found>;
  /** The caller will rebuild again, so this rebuild need not work out the course. */
  readonly skipCourse?: boolean;
}

/** Returns what the visitor found, by the name of the rule. */
export function rebuild<Found>(
  draft: Draft,
  options: RebuildOptions<Found> = {},
): ReadonlyMap<string, Found> {
  dropCheckpointsFrom(draft, options.since ?? -Infinity);
  const start = draft.checkpoints.at(-1);
  let rebuilt = new Rebuild(draft, options);
  if (start || !draft.readsInParts) {
    const observations = draft.observations([{ from: (start?.at ?? -Infinity) + 1, to: Infinity }]);
    rebuilt.add(observations.filter(({ ordinal }) => !options.without?.has(ordinal)));
  } else {
    const done = draft.archive.finished(rebuilt);
    if (done === undefined) throw new NotLoaded({ rebuilds: [rebuilt] });
    rebuilt = done;
  }
  draft.chart = copyChart(rebuilt.chart);
  draft.checkpoints = rebuilt.checkpoints;
  draft.readingsSinceCheckpoint = rebuilt.readingsSinceCheckpoint;
  draft.record.course = rebuilt.record.course;
  for (const error of rebuilt.faults) draft.fault(error);
  draft.rescore();
  return rebuilt.found;
}

/** This is a rebuild under way. It changes nothing of the draft, so the loader can carry on with it. */
class Rebuild<Found> implements PagedRebuild {
  readonly basis: string;
  readonly from: number;
  readonly settings: Settings;
  readonly chart: Chart;
  readonly record: EncounterRecord;
  readonly found = new Map<string, Found>();
  readonly faults: unknown[] = [];
  checkpoints: readonly Checkpoint[];
  readingsSinceCheckpoint = 0;
  readonly #courseFrom: number;
  #isWholeFrom = -Infinity;

  constructor(
    private readonly draft: Draft,
    private readonly options: RebuildOptions<Found>,
  ) {
    const { since = -Infinity, visitor, skipCourse } = options;
    const start = draft.checkpoints.at(-1);
    this.basis = `${draft.recordBefore.observationCount} ${draft.recordBefore.retractionCount}`;
    this.settings = draft.settings;
    this.chart = start ? copyChart(start.chart) : emptyChart(draft.settings.windows);
    this.checkpoints = draft.checkpoints;
    this.record = { ...draft.record, course: courseBefore(draft.record.course, since) };
    const newestAt = this.#own(draft.changes.observations).reduce(
      (newest, { at }) => Math.max(newest, at),
      newestTimeOf(draft.chart),
    );
    this.#courseFrom = skipCourse ? Infinity : Math.max(since, newestAt - 2 * PEAK_WINDOW_MS + 1);
    this.from = Math.min(this.#courseFrom, visitor?.from ?? Infinity);
  }

  get key(): string {
    const { since, visitor, skipCourse } = this.options;
    const { observations, retracted } = this.draft.changes;
    const changes = this.#own([...observations, ...retracted]).map(
      ({ ordinal, code, at, value, unit, absent }) => [ordinal, code, at, value, unit, absent].join(),
    );
    return [
      this.settings.fingerprint,
      this.record.wardSince,
      since,
      skipCourse,
      visitor?.name,
      retracted.length,
      ...changes,
    ].join("\n");
  }

  get unstored(): StoredObservation[] {
    return this.#own(this.draft.unstoredObservations());
  }

  #own(observations: StoredObservation[]): StoredObservation[] {
    return observations.filter(({ ordinal }) => !this.options.without?.has(ordinal));
  }

  async run(pages: AsyncIterable<readonly StoredObservation[]>): Promise<void> {
    // The first whole chart becomes a checkpoint, so that the next late reading may need no look-back.
    this.#isWholeFrom = this.from;
    this.readingsSinceCheckpoint = READINGS_BETWEEN_CHECKPOINTS;
    for await (const page of pages) this.add(page);
  }

  add(observations: readonly StoredObservation[]): void {
    const { chart, settings, record } = this;
    const { visitor } = this.options;
    const viewAt = (now: number): PatientView => viewOf(this, chart, now);
    addToChart(chart, settings.tracking, observations, {
      onFault: (error) => this.faults.push(error),
      visit: (_, set, at) => {
        if (at >= this.#isWholeFrom) countTowardsCheckpoint(this, set.length);
        if (at >= this.#courseFrom) record.course = courseAfterSet(record, chart, settings, set);
        if (visitor && at >= visitor.from) visitor.visit(this.found, set, at, viewAt);
      },
    });
  }
}

/** A checkpoint holds every reading up to its time, so a new reading from before then spoils it. */
export function dropCheckpointsFrom(draft: Draft, at: number): void {
  if (draft.checkpoints.length > 0)
    draft.checkpoints = draft.checkpoints.filter((checkpoint) => checkpoint.at < at);
}

export function countTowardsCheckpoint(
  holder: Pick<Draft, "chart" | "checkpoints" | "readingsSinceCheckpoint">,
  readings: number,
): void {
  holder.readingsSinceCheckpoint += readings;
  if (holder.readingsSinceCheckpoint < READINGS_BETWEEN_CHECKPOINTS) return;
  const checkpoint: Checkpoint = { at: newestTimeOf(holder.chart), chart: copyChart(holder.chart) };
  holder.checkpoints = [...holder.checkpoints.slice(-1), checkpoint];
  holder.readingsSinceCheckpoint = 0;
}
