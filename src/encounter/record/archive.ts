import { UNOBTAINABLE } from "../../clinical/chart/chart.js";
import type { Observation, Series } from "../../clinical/codes/check-input.js";
import { definitionOf } from "../../clinical/codes/codes.js";
import { inUsualUnit, type Reading } from "../../clinical/reading.js";
import type { Settings } from "../../policy/settings.js";
import type { Attribution, EncounterRecord } from "../encounter-record.js";
import { covers, matches, type ObservationFilter, startOf } from "./filters.js";

export interface StoredObservation extends Omit<Observation, "correction"> {
  readonly encounterId: string;
  readonly ordinal: number;
  /** This is the number of the command that stored it. */
  readonly step: number;
  readonly receivedAt: number;
  /**
   * It was sent to this encounter, sent to its bed, computed from samples, made by a correction, or copied
   * from the patient's earlier stay. The copy of a median is a median.
   */
  readonly origin: "sent" | "bed" | "median" | "amendment" | "copy";
  /** This is the id of the observation that it amends, or was moved or copied from. */
  readonly replaces: string | undefined;
  readonly retracted: Retraction | undefined;
}

export interface Retraction extends Attribution {
  /** A sender wrote its retraction or correction at this time. */
  readonly issuedAt?: number | undefined;
  /** Staff moved the observation to this encounter. */
  readonly movedTo?: string | undefined;
}

/** A stored series holds at most a minute of samples. */
export interface StoredSeries extends Series {
  readonly encounterId: string;
  readonly end: number;
  readonly step: number;
  readonly receivedAt: number;
  readonly viaBed: boolean;
}

/** These are a decision's writes to the stored observations and samples. */
export interface ArchiveChanges {
  readonly observations: StoredObservation[];
  /** These were stored earlier, and each now carries its retraction. */
  readonly retracted: StoredObservation[];
  /** These were stored earlier, and their sender has since said the same again, with a later status or time. */
  readonly restated: StoredObservation[];
  readonly series: StoredSeries[];
  readonly withdrawnSeries: StoredSeries[];
}

/** Returns the last state of each observation that a decision has changed. */
export function changedObservations({
  retracted,
  restated,
}: Pick<ArchiveChanges, "retracted" | "restated">): StoredObservation[] {
  const last = new Map(retracted.map((stored) => [stored.ordinal, stored]));
  // What was restated and then retracted carries both, and nothing comes back once it is retracted.
  for (const stored of restated)
    if (stored.retracted || !last.get(stored.ordinal)?.retracted) last.set(stored.ordinal, stored);
  return [...last.values()];
}

export function observationId(encounterId: string, ordinal: number): string {
  return `${encounterId}/${ordinal}`;
}

export function parseObservationId(id: string): { encounterId: string; ordinal: number } | undefined {
  const [, encounterId, ordinal] = /^(.+)\/([1-9]\d{0,8})$/.exec(id) ?? [];
  return encounterId === undefined ? undefined : { encounterId, ordinal: Number(ordinal) };
}

/** An observation counts as charted unless it is a monitor's median or spot reading. */
export function isCharted({ origin, provenance }: StoredObservation): boolean {
  return origin !== "median" && !provenance?.spot;
}

export function senderKey({ source, senderId }: Pick<Observation, "source" | "senderId">): string {
  return `${source}\n${senderId}`;
}

/**
 * Returns undefined for a retracted observation or an ordinary absence, because no score or rule counts
 * those.
 */
export function toReading(stored: StoredObservation): Reading | undefined {
  const { code, at, ordinal, value, unit, text } = stored;
  if (stored.retracted || (value === undefined && stored.absent !== "unobtainable")) return undefined;
  const { unit: usualUnit, texts, continuous } = definitionOf(code);
  const reading: Reading = {
    code,
    at,
    value: value === undefined ? 0 : inUsualUnit(code, value, unit),
    ordinal,
    reported: value === undefined || unit === usualUnit ? undefined : { value, unit },
    text: value === undefined ? UNOBTAINABLE : text === "" || texts ? undefined : text,
    monitor: stored.origin === "median" ? true : undefined,
  };
  const { provenance } = stored;
  if (!provenance?.spot && !provenance?.doubtful) return reading;
  // A doubtful vital sign is kept beside the charted one, and so cannot hide it.
  const spot = (continuous && value !== undefined) || undefined;
  return { ...reading, monitor: spot, spot, doubtful: provenance.doubtful || undefined };
}

export interface TimeRange {
  readonly from: number;
  readonly to: number;
}

/** A stay with no more observations than this is read whole, in one query with other stays. */
export const LONGEST_SHORT_STAY = 2000;

export function isLongStay({ observationCount }: EncounterRecord): boolean {
  return observationCount > LONGEST_SHORT_STAY;
}

/** A decision leaves the rebuild of a long stay's chart to the loader, which lets other work run between pages. */
export interface PagedRebuild {
  /** This changes whenever an observation is stored or retracted, and not with a commit of samples alone. */
  readonly basis: string;
  /** A decision that is made again can use the result, if it asks for a rebuild with the same basis and key. */
  readonly key: string;
  readonly settings: Settings;
  /** It needs the chart as it stood just before this time, and every observation from then on. */
  readonly from: number;
  readonly unstored: readonly StoredObservation[];
  run(pages: AsyncIterable<readonly StoredObservation[]>): Promise<void>;
}

/** This describes the stored data that a decision needs to have loaded. */
export interface DataNeeded {
  /** Only a short stay asks for this, and only a long one for the next two. */
  readonly observationsSince?: number | undefined;
  readonly filters?: readonly ObservationFilter[] | undefined;
  readonly rebuilds?: readonly PagedRebuild[] | undefined;
  readonly series?: readonly TimeRange[] | undefined;
  readonly senderIds?: true;
  readonly silences?: true;
}

/**
 * A decision throws this when it needs data that was not loaded. The caller loads the data and decides
 * again. So a decision does no I/O, and the usual one, which needs nothing, costs no query.
 */
export class NotLoaded {
  constructor(readonly need: DataNeeded) {}
}

/**
 * This maps a `senderKey` to the first observation stored under it. A key that was looked up and not found
 * is present, with no value.
 */
export type ObservationsBySenderKey = Pick<Map<string, StoredObservation | undefined>, "has" | "get" | "set">;

export const EVERYTHING: DataNeeded = {
  observationsSince: -Infinity,
  series: [{ from: -Infinity, to: Infinity }],
};

/** An archive holds the part of one encounter's stored observations and samples that has been loaded. */
export class Archive {
  readonly #observations = new Map<number, StoredObservation>();
  readonly #absorbed = new Set<number>();
  #series: StoredSeries[];

  constructor(
    private readonly loaded: DataNeeded = {},
    observations: readonly StoredObservation[] = [],
    series: readonly StoredSeries[] = [],
    private readonly bySenderKey: ObservationsBySenderKey = new Map(),
  ) {
    for (const observation of observations.toSorted((a, b) => a.ordinal - b.ordinal))
      this.#observations.set(observation.ordinal, observation);
    this.#series = [...series];
  }

  /** A new encounter has nothing stored, so all of its history counts as loaded. */
  static empty(bySenderKey?: ObservationsBySenderKey): Archive {
    return new Archive(EVERYTHING, [], [], bySenderKey);
  }

  /** Returns the first observation that was stored under a sender's id, in any encounter. */
  original(key: string): StoredObservation | undefined {
    if (!this.bySenderKey.has(key)) throw new NotLoaded({ senderIds: true });
    return this.bySenderKey.get(key);
  }

  get isWhole(): boolean {
    return this.loaded.observationsSince === -Infinity;
  }

  has(filter: ObservationFilter): boolean {
    const { observationsSince = Infinity, filters = [] } = this.loaded;
    return startOf(filter) >= observationsSince || filters.some((loaded) => covers(loaded, filter));
  }

  /** Returns the loaded observations that match any of the filters. */
  select(filters: readonly ObservationFilter[]): StoredObservation[] {
    return [...this.#observations.values()].filter((stored) =>
      filters.some((filter) => matches(filter, stored)),
    );
  }

  /** Returns what decisions have stored or changed since the load. */
  absorbed(): StoredObservation[] {
    return [...this.#absorbed].map((ordinal) => this.#observations.get(ordinal) as StoredObservation);
  }

  /** Returns the same rebuild, if the loader has run it. */
  finished<Rebuild extends PagedRebuild>({ basis, key }: Rebuild): Rebuild | undefined {
    return this.loaded.rebuilds?.find((done) => done.basis === basis && done.key === key) as
      | Rebuild
      | undefined;
  }

  seriesOverlapping(range: TimeRange): StoredSeries[] {
    if (!this.loaded.series?.some(({ from, to }) => from <= range.from && to >= range.to))
      throw new NotLoaded({ series: [range] });
    return this.#series.filter(({ start, end }) => end > range.from && start < range.to);
  }

  /** Takes in a decision's writes, so that the next decision sees them. */
  absorb({ observations, retracted, restated, series, withdrawnSeries }: ArchiveChanges): void {
    const changed = retracted.length + restated.length > 0 && changedObservations({ retracted, restated });
    for (const observation of changed ? [...observations, ...changed] : observations) {
      this.#observations.set(observation.ordinal, observation);
      if (!this.isWhole) this.#absorbed.add(observation.ordinal);
      if (observation.senderId !== "" && observation.replaces === undefined)
        this.bySenderKey.set(senderKey(observation), observation);
    }
    if (withdrawnSeries.length > 0) {
      const withdrawn = new Set(withdrawnSeries);
      this.#series = this.#series.filter((stored) => !withdrawn.has(stored));
    }
    for (const stored of series) this.#series.push(stored);
  }
}
