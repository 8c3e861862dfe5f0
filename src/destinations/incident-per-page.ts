/**
 * A receiver that has been told of an incident, and has had it acknowledged, wakes nobody for it again. So
 * each page opens an incident of its own, and then ends those of the alert's earlier pages.
 */
import { LRUCache } from "lru-cache";
import { SECOND_MS } from "../clinical/time.js";
import {
  type AlertMessage,
  type AlertSender,
  DELIVERED,
  type OpenAlert,
  type Outcome,
  SKIPPED,
} from "./kind.js";
import { type Described, describedBy } from "./page-text.js";

const MAX_REMEMBERED_INCIDENTS = 100_000;
/** More calls than this at once could keep a page waiting. */
const MAX_ENDED_AT_ONCE = 20;
/** No later message follows a closed alert, so this many of its incidents are ended even with no calls to spare. */
const MIN_ENDED_ON_CLOSING = 5;
/** The patient's next page waits while earlier incidents are ended. */
const ENDING_WAIT_MS = 2 * SECOND_MS;

/** An incident is named by its alert and the version that was paged, so every replica gives it the same key. */
export interface IncidentReceiver extends Pick<AlertSender, "check" | "close"> {
  open(key: string, message: AlertMessage, signal: AbortSignal): Promise<Outcome>;
  update(key: string, message: AlertMessage, signal: AbortSignal): Promise<Outcome>;
  /** If the alert is still open, a later page has taken the incident's place. */
  end(key: string, about: Described, signal: AbortSignal): Promise<Outcome>;
  /** A receiver with a rate limit says how many calls can be made now without costing a page its turn. */
  spareCalls?(): number;
}

interface Incident {
  readonly key: string;
  readonly about: Described;
}

/** The newest comes first. */
function incidentsOf(about: Described): Incident[] {
  return about.pagedVersions.map((version) => ({ key: `${about.alert.id}-${version}`, about })).reverse();
}

export class IncidentPerPage implements AlertSender {
  /** This only saves calls. After a takeover, earlier incidents are ended again, which does no harm. */
  readonly #ended = new LRUCache<string, true>({ max: MAX_REMEMBERED_INCIDENTS });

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
    if (notify) this.#ended.delete(newest.key);
    const outcome = await this.receiver[notify ? "open" : "update"](newest.key, message, signal);
    // The page has arrived whatever becomes of this, and `refresh` ends what it leaves.
    if (outcome.result === "delivered")
      await this.#end(earlier, AbortSignal.any([signal, AbortSignal.timeout(ENDING_WAIT_MS)]));
    return outcome;
  }

  refresh(alerts: readonly OpenAlert[], signal: AbortSignal): Promise<Outcome> {
    return this.#end(
      alerts.flatMap((alert) => incidentsOf(alert).slice(1)),
      signal,
    );
  }

  check(signal: AbortSignal): Promise<Outcome> {
    return this.receiver.check(signal);
  }

  close(): void {
    this.receiver.close();
  }

  async #end(incidents: readonly Incident[], signal: AbortSignal, atLeast = 0): Promise<Outcome> {
    const count = Math.min(Math.max(this.receiver.spareCalls?.() ?? Infinity, atLeast), MAX_ENDED_AT_ONCE);
    const open = incidents.filter(({ key }) => !this.#ended.has(key)).slice(0, count);
    const outcomes = await Promise.all(
      open.map(async ({ key, about }) => {
        // Node.js warns of a leak if more than ten calls listen to one signal.
        const outcome = await this.receiver.end(key, about, AbortSignal.any([signal]));
        if (outcome.result !== "retry") this.#ended.set(key, true);
        return outcome;
      }),
    );
    return outcomes.find(({ result }) => result === "retry") ?? outcomes[0] ?? SKIPPED;
  }
}
