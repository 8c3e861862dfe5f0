/** A file does not say what staff did, and a record says it only of the live policy, so a backtest assumes it. */

import type { AlertEvent } from "../encounter/changes.js";
import { isInHospital } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { isWaiting } from "../encounter/judgement/alerts/alert.js";
import { DOCTOR } from "../encounter/judgement/paging/levels.js";
import type { Simulation } from "../hospital/simulation.js";

const ACTOR = "backtest";

/** For each of these, undefined keeps what was recorded, and Infinity means never. */
export interface Assumptions {
  readonly acknowledgeAfterMs?: number | undefined;
  /** A clinician reviews the patient this long after a page for the doctor or above. */
  readonly reviewAfterMs?: number | undefined;
}

/** The simulation may hold the patient's neighbouring stays too, and staff answer there just as promptly. */
export class AssumedStaff {
  readonly #acknowledgeAfterMs: number;
  readonly #reviewAfterMs: number;
  /** These pages have yet to bring their review. They are in time order. */
  readonly #pages: AlertEvent[] = [];

  constructor(
    private readonly simulation: Simulation,
    { acknowledgeAfterMs = Infinity, reviewAfterMs = Infinity }: Assumptions,
  ) {
    this.#acknowledgeAfterMs = acknowledgeAfterMs;
    this.#reviewAfterMs = reviewAfterMs;
  }

  noteEvent(event: AlertEvent): void {
    if (event.notify && event.alert.escalation >= DOCTOR) this.#pages.push(event);
  }

  /** This is Infinity if they have nothing to do. */
  nextActAt(): number {
    let at = this.#nextReviewAt();
    for (const { alerts } of this.simulation.states())
      for (const alert of alerts) at = Math.min(at, this.#acknowledgementAt(alert));
    return at;
  }

  /** Does whatever has come due by the simulation's time. */
  act(): void {
    const { simulation } = this;
    for (const { record, alerts: all } of simulation.states()) {
      const alerts = all.filter((alert) => this.#acknowledgementAt(alert) <= simulation.now);
      if (alerts.length > 0)
        simulation.execute(record.id, { kind: "acknowledge", alerts, actor: ACTOR, reason: "assumed" });
    }
    while (this.#nextReviewAt() <= simulation.now) this.#review(this.#pages.shift() as AlertEvent);
  }

  #acknowledgementAt(alert: Alert): number {
    return isWaiting(alert) ? alert.waitingSince + this.#acknowledgeAfterMs : Infinity;
  }

  #nextReviewAt(): number {
    return (this.#pages[0]?.at ?? Infinity) + this.#reviewAfterMs;
  }

  #review({ encounterId, alert, at }: AlertEvent): void {
    const state = this.simulation.stateOf(encounterId);
    if (state === undefined || !isInHospital(state.record)) return;
    if (state.alerts.some(({ id, review }) => id === alert.id && review)) return;
    // Each note differs, so that one review is not taken for a retry of the last.
    const reason = `assumed after the page at ${new Date(at).toISOString()}`;
    this.simulation.execute(encounterId, { kind: "review", actor: ACTOR, reason });
  }
}
