/** Checks that playing the record again, as it happened, gives the alerts that the service gave. */

import { SECOND_MS } from "../clinical/time.js";
import type { AlertEvent } from "../encounter/changes.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import { type BacktestFilter, matchesFilter, type Recorded } from "./history.js";
import type { Playback } from "./play-history.js";

/**
 * Times may differ by this much. After a bed move, a playback refiles samples at once, but the service does
 * so in its next commit.
 */
const SAME_TIME_MS = SECOND_MS;

/** The first event of an encounter at which the playback and the service differ. */
export interface Divergence {
  readonly encounterId: string;
  readonly at: number;
  readonly service: string | undefined;
  readonly backtest: string | undefined;
}

export interface Fidelity {
  readonly same: boolean;
  readonly eventsCompared: number;
  readonly divergences: readonly Divergence[];
  /** Encounters with samples, or with events, that the service no longer keeps. */
  readonly encountersLackingSamples: number;
  readonly encountersLackingEvents: number;
}

/**
 * A silent source pages its ward once, on any one patient's alert. Which one depends on the other patients,
 * so `notify` is not compared for it.
 */
function comparisonKey({ kind, notify, reason, wardId, alert, recipients }: AlertEvent): string {
  const { id, version, rule, severity, message, escalation, silence } = alert;
  return JSON.stringify([
    kind,
    silence ? 0 : [notify, reason, recipients?.map(({ personId }) => personId)],
    wardId,
    id,
    version,
    rule,
    severity,
    message,
    escalation,
  ]);
}

function isSame(a: AlertEvent | undefined, b: AlertEvent | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return Math.abs(a.at - b.at) <= SAME_TIME_MS && comparisonKey(a) === comparisonKey(b);
}

function describe(event: AlertEvent | undefined): string | undefined {
  if (event === undefined) return undefined;
  const { rule, severity, version, escalation } = event.alert;
  const paged = `${event.notify ? "paged" : "not paged"}, for ${ESCALATION_LEVELS[escalation]}`;
  const names = event.recipients?.map(({ name }) => `, ${name}`).join("") ?? "";
  return `${rule} ${event.kind} (${severity}, version ${version}, ${paged}${names}) at ${new Date(event.at).toISOString()}`;
}

export class FidelityTally {
  readonly #divergences: Divergence[] = [];
  readonly #counts = { eventsCompared: 0, encountersLackingSamples: 0, encountersLackingEvents: 0 };

  add({ encounterId, events }: Playback, recorded: Recorded, filter: BacktestFilter): void {
    const isCompared = (event: AlertEvent): boolean =>
      event.at >= recorded.from && event.at <= recorded.to && matchesFilter(filter, event);
    const [service, backtest] = [recorded.events.filter(isCompared), events.filter(isCompared)];
    const counts = this.#counts;
    counts.eventsCompared += service.length;
    if (recorded.lacksSamples) counts.encountersLackingSamples++;
    if (events.some((event) => event.at < recorded.from && matchesFilter(filter, event)))
      counts.encountersLackingEvents++;

    const longer = service.length > backtest.length ? service : backtest;
    const index = longer.findIndex((_, place) => !isSame(service[place], backtest[place]));
    if (index === -1) return;
    this.#divergences.push({
      encounterId,
      at: Math.min(service[index]?.at ?? Infinity, backtest[index]?.at ?? Infinity),
      service: describe(service[index]),
      backtest: describe(backtest[index]),
    });
  }

  summary(): Fidelity {
    return { same: this.#divergences.length === 0, ...this.#counts, divergences: this.#divergences };
  }
}
