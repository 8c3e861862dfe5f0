/** Plays one encounter's history through the service's own decision, under one policy. */

import type { AlertEvent, EncounterEvent } from "../encounter/changes.js";
import type { EncounterRecord } from "../encounter/encounter-record.js";
import { isInHospital } from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import { Simulation } from "../hospital/simulation.js";
import type { Policy } from "../policy/policy.js";
import type { ScoreDefinition } from "../scores/definition.js";
import { findScore } from "../scores/score.js";
import { AssumedStaff, type Assumptions } from "./assumed-staff.js";
import { type BacktestFilter, type History, type HistoryStep, matchesFilter } from "./history.js";

export interface PlaybackOptions extends Assumptions {
  /** If this is undefined, the encounter follows the policy revisions that the service used for it. */
  readonly policy: Policy | undefined;
  /** Gives the policy to play in place of each one that the encounter would follow. */
  readonly amend?: (policy: Policy) => Policy;
}

export interface Playback {
  readonly encounterId: string;
  patientId: string;
  /** Every alert event is kept, whether or not it matches the filter. */
  readonly events: AlertEvent[];
  /**
   * The time that the patient spent on each ward, within the filter. It is 0 for a ward that had them for an
   * instant.
   */
  readonly watchedMs: Map<string, number>;
  /** Each score's worst total within the filter and before the outcome. */
  readonly peaks: Map<string, number>;
  /** The scores of every policy that the encounter followed, by name. */
  readonly scores: Map<string, ScoreDefinition>;
  /** The number of recorded commands that the decision refused in this playback. */
  refusals: number;
}

export function playHistory(
  history: History,
  options: PlaybackOptions,
  filter: BacktestFilter,
  outcomeAt = Infinity,
): Playback {
  const player = new HistoryPlayer(history, options, filter, outcomeAt);
  for (const step of history.steps) player.play(step);
  return player.finish();
}

class HistoryPlayer {
  readonly #simulation: Simulation;
  readonly #staff: AssumedStaff;
  readonly #playback: Playback;
  #watchedUntil = -Infinity;
  /** The policy that the encounter follows, before `amend`. */
  #followed: Policy | undefined;

  constructor(
    private readonly history: History,
    private readonly options: PlaybackOptions,
    private readonly filter: BacktestFilter,
    private readonly outcomeAt: number,
  ) {
    const { encounterId, patientId = "", steps, recorded } = history;
    this.#playback = {
      encounterId,
      patientId,
      events: [],
      watchedMs: new Map(),
      peaks: new Map(),
      scores: new Map(),
      refusals: 0,
    };
    this.#simulation = new Simulation({
      now: steps[0]?.at ?? 0,
      policy: options.policy,
      onEvent: (event) => this.#note(event),
      newAlertId: (_, ordinal) => recorded?.alertIds.get(ordinal) ?? `#${ordinal}`,
    });
    this.#staff = new AssumedStaff(this.#simulation, options);
  }

  get #record(): EncounterRecord | undefined {
    return this.#simulation.stateOf(this.history.encounterId)?.record;
  }

  play(step: HistoryStep): void {
    const simulation = this.#simulation;
    const followed = this.options.policy ?? step.livePolicy ?? this.#followed ?? simulation.policy;
    if (followed !== this.#followed)
      for (const score of followed.definitions.scores) this.#playback.scores.set(score.name, score);
    this.#followed = followed;
    const policy = this.options.amend?.(followed) ?? followed;
    if (policy !== simulation.policy) {
      // Stop just short of the step, because a timer that is due at its time must already see the new policy.
      this.#advanceTo(step.at - 1);
      simulation.now = step.at;
      simulation.policy = policy;
    }
    this.#skipAbsence(step.at);
    this.#advanceTo(step.at);
    try {
      step.play(simulation, this.options);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#playback.refusals++;
    }
    // A score makes an event only when it changes, so a total that was set before the filter's period is read
    // here.
    const record = this.#record;
    if (record) this.#notePeaks(record.wardId, step.at, (name) => record.summary.totals[name]);
  }

  finish(): Playback {
    this.#advanceTo(this.history.endsAt);
    this.#playback.patientId ||= this.#record?.patientId ?? "";
    return this.#playback;
  }

  #skipAbsence(until: number): void {
    const awayFrom = this.#watchedUntil + (this.history.longestGapMs ?? Infinity);
    if (this.#record === undefined || awayFrom >= until) return;
    this.#advanceTo(awayFrom);
    this.#watchedUntil = until;
    this.#simulation.now = until;
  }

  #advanceTo(at: number): void {
    this.#watch(at);
    for (;;) {
      const timersAt = this.#simulation.states().map(({ record: { dueAt = Infinity } }) => dueAt);
      const nextAt = Math.min(this.#staff.nextActAt(), ...timersAt);
      if (nextAt > at || nextAt === Infinity) break;
      this.#simulation.advanceTo(nextAt);
      this.#staff.act();
    }
    this.#simulation.advanceTo(at);
  }

  /**
   * Counts the time up to `to` for the patient's present ward. Only a step can move them, so they have not
   * left it.
   */
  #watch(to: number): void {
    const record = this.#record;
    const { wards, since = -Infinity, until = Infinity } = this.filter;
    const lengthMs = Math.min(to, until) - Math.max(this.#watchedUntil, since);
    this.#watchedUntil = Math.max(this.#watchedUntil, to);
    if (record === undefined || !isInHospital(record) || lengthMs < 0) return;
    if (wards && !wards.includes(record.wardId)) return;
    const { watchedMs } = this.#playback;
    watchedMs.set(record.wardId, (watchedMs.get(record.wardId) ?? 0) + lengthMs);
  }

  #note(event: EncounterEvent): void {
    if (event.type === "alert") this.#staff.noteEvent(event);
    if (event.encounterId !== this.history.encounterId) return;
    if (event.type === "alert") this.#playback.events.push(event);
    if (event.type === "scores")
      this.#notePeaks(event.wardId, event.at, (name) => findScore(event.scores.all, name)?.total);
  }

  #notePeaks(wardId: string, at: number, totalOf: (name: string) => number | undefined): void {
    if (at >= this.outcomeAt || !matchesFilter(this.filter, { wardId, at })) return;
    const { peaks } = this.#playback;
    for (const { name, worse } of this.#simulation.policy.definitions.scores) {
      const total = totalOf(name);
      const worseOf = worse === "higher" ? Math.max : Math.min;
      if (total !== undefined) peaks.set(name, worseOf(total, peaks.get(name) ?? total));
    }
  }
}
