/**
 * Over HL7 v2 and FHIR, a monitor sends one value at a time, and only the next one shows whether it is part of
 * a stream. So a value waits in the record. If another follows soon it becomes a sample, and if none does it is
 * judged by itself, as a spot reading.
 */

import type { Observation, Series } from "../../../clinical/codes/check-input.js";
import { definitionOf } from "../../../clinical/codes/codes.js";
import { inUsualUnit } from "../../../clinical/reading.js";
import { MINUTE_MS, SECOND_MS } from "../../../clinical/time.js";
import { SIDES } from "../../../policy/rules.js";
import { rank } from "../../../scores/rule.js";
import type { ObservationItem } from "../../commands.js";
import type { Draft } from "../../draft.js";
import { limitsOf, severityBeyond } from "../../judgement/rules/limits.js";
import { thresholdRuleName } from "../../judgement/rules/threshold.js";
import { scoreNewReadings } from "../../judgement/sets.js";
import type { MonitorValue, Signal } from "../../monitor-state.js";
import type { StoredObservation } from "../archive.js";
import { type ObservationContent, storeObservation } from "../storing.js";
import { statusOf } from "../versions.js";
import { AUTOMATIC_WITHIN_MS } from "./automatic-readings.js";
import { FOLLOWS_WITHIN_MS, isSameSignal, type SignalName, storedSeries } from "./signal.js";
import { findSignal, hasRoomForSignals, MAX_SIGNALS_PER_ENCOUNTER, returningSignal } from "./signal-limit.js";
import { sampleTime } from "./window.js";

/** A message that was sent just in time may take a moment longer to come than the one before. */
export const WAIT_MS = FOLLOWS_WITHIN_MS + SECOND_MS / 2;

/** A correction, a value off the scale and one that has been moved here are all judged at once. */
export function isMonitorValue({ observation, replaces }: ObservationItem): boolean {
  const { provenance, correction, code, value, text } = observation;
  if (provenance?.signal === undefined || provenance.spot || replaces !== undefined) return false;
  const isResult = correction !== "retracted" && statusOf(observation) !== "corrected";
  return isResult && value !== undefined && text === "" && definitionOf(code).continuous === true;
}

function signalOf({ code, provenance }: ObservationContent): SignalName {
  return { code, source: provenance?.signal ?? "" };
}

function signalAt({ record }: Draft, name: SignalName, at: number): Signal | undefined {
  return (
    findSignal(record, name) ?? returningSignal(record, { ...name, start: at }, record.droppedSignalsUntil)
  );
}

/** Takes in one command's values, which must come in time order. */
export class MonitorValues {
  /** These are the samples that the values have made. */
  readonly arrivals: { readonly series: Series & { readonly values: number[] }; readonly viaBed: boolean }[] =
    [];
  readonly #values: MonitorValue[];

  constructor(
    private readonly draft: Draft,
    private readonly onStored: (stored: StoredObservation) => void,
  ) {
    const { record, now } = draft;
    this.#values =
      record.monitorValues?.filter(({ isJudged, dueAt }) => !isJudged || now < dueAt + MINUTE_MS) ?? [];
  }

  /** Call this last. */
  save(): void {
    this.draft.record.monitorValues = this.#values.length > 0 ? this.#values : undefined;
  }

  /** Returns undefined for a confirmed final result that is not part of a stream, which the caller stores as a charted one. */
  add(observation: Observation, viaBed: boolean): "accepted" | "duplicate" | undefined {
    const { at, value } = observation;
    const name = signalOf(observation);
    const known = this.#values.filter((each) => isSameSignal(signalOf(each.observation), name));
    if (known.length === 0 && !this.#hasRoomFor(name, at)) return undefined;
    if (known.some((each) => each.observation.at === at && each.observation.value === value))
      return "duplicate";
    const earlier = known.filter((each) => each.observation.at <= at).sort((a, b) => b.start - a.start);
    const previous = earlier.find((each) => at - each.observation.at <= FOLLOWS_WITHIN_MS);
    // Many monitors give their times in whole seconds, so two values can have the same.
    const start = Math.max(at, (previous?.start ?? -Infinity) + 1);
    const nextAt = this.#nextAt(name, start, known);
    if (nextAt === start) return "duplicate";

    // As a gap, a doubtful value would cut short the sound one before it, which then might never alert.
    if (
      previous &&
      !previous.isJudged &&
      this.#isGap(observation) &&
      this.#isSoundAndBeyond(previous.observation)
    ) {
      this.#storeSpot(observation, viaBed);
      return "accepted";
    }

    if (previous) this.#values.splice(this.#values.indexOf(previous), 1);
    if (previous) this.#addSample(previous, start);
    else for (const each of earlier) if (!each.isJudged) this.#judge(each);

    const { details: _, correction: __, ...content } = observation;
    const added = { observation: content, viaBed, start, dueAt: this.draft.now + WAIT_MS };
    if (nextAt - start <= FOLLOWS_WITHIN_MS) {
      this.#addSample(added, nextAt);
      return "accepted";
    }
    if (this.#values.length >= MAX_SIGNALS_PER_ENCOUNTER) return undefined;
    const isAtOnce = previous === undefined && statusOf(observation) === "final";
    const isCharted = isAtOnce && this.#countsAsCharted(observation, earlier);
    this.#values.push(isCharted ? { ...added, isJudged: true } : added);
    if (isAtOnce && !isCharted) this.#judge(added);
    return isCharted ? undefined : "accepted";
  }

  /** A value that is about to be corrected must be stored first. */
  judgeValuesAt({ source, code, at }: Observation): void {
    for (const each of this.#values) {
      const { observation, isJudged } = each;
      if (!isJudged && observation.source === source && observation.code === code && observation.at === at)
        this.#judge(each);
    }
  }

  judgeDueValues(): void {
    for (const each of this.#values) if (!each.isJudged && each.dueAt <= this.draft.now) this.#judge(each);
  }

  /**
   * A spot check and the first value of a stream look alike. With nobody named, a final result is taken for a spot
   * check only if it follows no other of its signal, and would overrule nothing that was charted lately.
   */
  #countsAsCharted({ code, at, provenance }: Observation, earlier: readonly MonitorValue[]): boolean {
    if (provenance?.unconfirmed) return false;
    if (provenance?.hasObserver) return true;
    if (earlier.some(({ observation }) => at - observation.at <= AUTOMATIC_WITHIN_MS)) return false;
    const { chart, changes, settings } = this.draft;
    const isLately = (reading: { readonly at: number } | undefined): boolean =>
      reading !== undefined && reading.at < at && at - reading.at < settings.windows.chartedHoldMs;
    return (
      !isLately(chart.charted[code]?.[0]) &&
      !changes.observations.some((each) => each.code === code && !each.provenance?.spot && isLately(each))
    );
  }

  /** A sender that keeps inventing signals must not fill the record, so their values are judged at once. */
  #hasRoomFor(name: SignalName, at: number): boolean {
    const { record } = this.draft;
    if (findSignal(record, name)) return true;
    const waiting = this.#values.filter(({ observation }) => !findSignal(record, signalOf(observation)));
    return hasRoomForSignals(this.draft, waiting.length + 1, at);
  }

  #judge(value: MonitorValue): void {
    this.#values[this.#values.indexOf(value)] = { ...value, isJudged: true };
    this.#storeSpot(value.observation, value.viaBed);
  }

  #storeSpot(observation: ObservationContent, viaBed: boolean): void {
    // A timer cannot look up whether another result has taken the id meanwhile.
    const content = { ...observation, senderId: "", provenance: { ...observation.provenance, spot: true } };
    this.onStored(storeObservation(this.draft, content, viaBed ? "bed" : "sent"));
  }

  /** Returns the first time from `at` on for which the signal already has a value. */
  #nextAt(name: SignalName, at: number, known: readonly MonitorValue[]): number {
    const { draft } = this;
    const nextValueAt = Math.min(...known.map(({ start }) => (start > at ? start : Infinity)));
    const signal = signalAt(draft, name, at);
    if (signal === undefined || at >= signal.until) return nextValueAt;
    if (at >= signal.since) return at;
    const [first] = storedSeries(draft, name, { from: at, to: at + FOLLOWS_WITHIN_MS + 1 });
    return Math.min(nextValueAt, Math.max(at, first?.start ?? Infinity));
  }

  #addSample({ observation, viaBed, start }: MonitorValue, end: number): void {
    const value = (this.#isGap(observation) ? undefined : observation.value) ?? Number.NaN;
    const name = signalOf(observation);
    const { unit } = observation;
    const periodMs = end - start;
    // Evenly spaced values of one request are stored together.
    const last = this.arrivals.findLast(({ series }) => isSameSignal(series, name));
    const continues =
      last?.viaBed === viaBed &&
      last.series.unit === unit &&
      last.series.periodMs === periodMs &&
      sampleTime(last.series, last.series.values.length) === start;
    if (continues) last.series.values.push(value);
    else this.arrivals.push({ series: { ...name, unit, start, periodMs, values: [value] }, viaBed });
  }

  /** A doubtful sample is a gap, unless it is beyond a limit and as bad as what any open alert shows. */
  #isGap(observation: ObservationContent): boolean {
    if (!observation.provenance?.doubtful) return false;
    const levels = this.#levelsOf(observation);
    return !levels.some(({ passed }) => passed > 0 && levels.every(({ shown }) => passed >= shown));
  }

  #isSoundAndBeyond(observation: ObservationContent): boolean {
    return !observation.provenance?.doubtful && this.#levelsOf(observation).some(({ passed }) => passed > 0);
  }

  /** For each side, this ranks the limit that the value has passed, and the one that an open alert shows. */
  #levelsOf({ code, value = Number.NaN, unit }: ObservationContent): { passed: number; shown: number }[] {
    const { draft } = this;
    const limits = limitsOf(code, draft.chart, draft.settings);
    return SIDES.map((side) => {
      const limit = limits?.[side];
      const passed = rank(limit && severityBeyond(inUsualUnit(code, value, unit), limit, side));
      return { passed, shown: rank(draft.findOpenAlert(thresholdRuleName(code, side))?.condition) };
    });
  }
}

export function judgeDueMonitorValues(draft: Draft): void {
  if (monitorValuesDueAt(draft) > draft.now) return;
  const values = new MonitorValues(draft, () => {});
  values.judgeDueValues();
  values.save();
  scoreNewReadings(draft, []);
}

export function monitorValuesDueAt({ record }: Draft): number {
  let dueAt = Infinity;
  if (record.monitorValues)
    for (const each of record.monitorValues) if (!each.isJudged) dueAt = Math.min(dueAt, each.dueAt);
  return dueAt;
}

/** Returns whether the result became one of its signal's samples, which cannot be taken back one by one. */
export function isAmongSamples(draft: Draft, observation: Observation): boolean {
  const name = signalOf(observation);
  const { at } = observation;
  if (at >= (signalAt(draft, name, at)?.until ?? -Infinity)) return false;
  return storedSeries(draft, name, { from: at, to: at + 1 }).length > 0;
}
