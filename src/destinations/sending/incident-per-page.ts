/**
 * A receiver that has been told of an incident, and has had it acknowledged, wakes nobody for it again. So
 * each page opens an incident of its own, and then ends those of the alert's earlier pages.
 */
import { LRUCache } from "lru-cache";
import { SECOND_MS } from "../../clinical/time.js";
import {
  type AlertMessage,
  type AlertSender,
  DELIVERED,
  type OpenAlert,
  type Outcome,
  SKIPPED,
} from "../kind.js";
import { type DescribedAlert, describedBy } from "./page-text.js";

const MAX_REMEMBERED_INCIDENTS = 100_000;
/** More calls than this at once could keep a page waiting. */
const MAX_ENDED_AT_ONCE = 20;
/** This many of a closed alert's newest incidents are ended even with no calls to spare. */
const MIN_ENDED_ON_CLOSING = 5;
const MAX_PUT_OFF = 10_000;
/** The patient's next page waits while earlier incidents are ended. */
const ENDING_WAIT_MS = 2 * SECOND_MS;

/** An incident is named by its alert and the version that was paged, so every replica gives it the same key. */
export interface IncidentReceiver extends Pick<AlertSender, "check" | "close"> {
  open(key: string, message: AlertMessage, signal: AbortSignal): Promise<Outcome>;
  update(key: string, message: AlertMessage, signal: AbortSignal): Promise<Outcome>;
  /** If the alert is still open, a later page has taken the incident's place. */
  end(key: string, about: DescribedAlert, signal: AbortSignal): Promise<Outcome>;
  /** A receiver with a rate limit says how many calls can be made now without costing a page its turn. */
  spareCalls?(): number;
}

interface Incident {
  readonly key: string;
  readonly about: DescribedAlert;
}

/** The newest comes first. */
function incidentsOf(about: DescribedAlert): Incident[] {
  return about.pagedVersions.map((version) => ({ key: `${about.alert.id}-${version}`, about })).reverse();
}

export class IncidentPerPage implements AlertSender {
  /** This only saves calls. After a takeover, earlier incidents are ended again, which does no harm. */
  readonly #ended = new LRUCache<string, true>({ max: MAX_REMEMBERED_INCIDENTS });
  /** These are waiting for a spare call. They are kept here because no message follows a closed alert. */
  readonly #putOff = new LRUCache<string, Incident>({ max: MAX_PUT_OFF });

  constructor(private readonly receiver: IncidentReceiver) {}

  async send(message: AlertMessage, signal: AbortSignal): Promise<Outcome> {
    const { alert, notify } = message.event;
    const incidents = incidentsOf(describedBy(message));
    const [newest, ...earlier] = incidents;
    if (newest === undefined) return SKIPPED;
    if (alert.closed) {
      // The page that tells of a feed's return opens nothing, and ends the incident of the feed's silence.
      const opened = notify && earlier.length > 0 ? earlier : incidents;
      const outcome = await this.#end(opened, signal, MIN_ENDED_ON_CLOSING);
      return notify && outcome.result === "skipped" ? DELIVERED : outcome;
    }
    if (notify) for (const keys of [this.#ended, this.#putOff]) keys.delete(newest.key);
    const outcome = await this.receiver[notify ? "open" : "update"](newest.key, message, signal);
    // The page has arrived whatever becomes of this, and `refresh` ends what it leaves.
    if (outcome.result === "delivered")
      await this.#end(earlier, AbortSignal.any([signal, AbortSignal.timeout(ENDING_WAIT_MS)]));
    return outcome;
  }

  refresh(alerts: readonly OpenAlert[], signal: AbortSignal): Promise<Outcome> {
    this.#putOffEnding(alerts.flatMap((alert) => incidentsOf(alert).slice(1)));
    const oldestFirst = [...this.#putOff.values()].reverse();
    return this.#end(oldestFirst.slice(0, MAX_ENDED_AT_ONCE), signal);
  }

  /** With no alert open there is no refresh, so what was put off is ended here. */
  async check(signal: AbortSignal): Promise<Outcome> {
    const outcome = await this.receiver.check(signal);
    if (outcome.result === "delivered") await this.refresh([], signal);
    return outcome;
  }

  close(): void {
    this.receiver.close();
  }

  /** Returns those that are not known to have ended. */
  #putOffEnding(incidents: readonly Incident[]): Incident[] {
    const open = incidents.filter(({ key }) => !this.#ended.has(key));
    for (const incident of open) this.#putOff.set(incident.key, incident);
    return open;
  }

  /** Ends as many as there are calls to spare for, and puts off the rest. */
  async #end(incidents: readonly Incident[], signal: AbortSignal, atLeast = 0): Promise<Outcome> {
    const count = Math.max(this.receiver.spareCalls?.() ?? Infinity, atLeast);
    const due = this.#putOffEnding(incidents).slice(0, count);
    let outcome: Outcome | undefined;
    while (due.length > 0) {
      const batch = due.splice(0, MAX_ENDED_AT_ONCE);
      const outcomes = await Promise.all(batch.map((incident) => this.#endOne(incident, signal)));
      const failure = outcomes.find(({ result }) => result === "retry");
      if (failure) return failure;
      outcome ??= outcomes[0];
    }
    return outcome ?? SKIPPED;
  }

  async #endOne({ key, about }: Incident, signal: AbortSignal): Promise<Outcome> {
    // Node.js warns of a leak if more than ten calls listen to one signal.
    const outcome = await this.receiver.end(key, about, AbortSignal.any([signal]));
    if (outcome.result === "retry") return outcome;
    this.#ended.set(key, true);
    this.#putOff.delete(key);
    return outcome;
  }
}
