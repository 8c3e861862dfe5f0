import type { AlertProgress } from "../../delivery/destination-store.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type { AlertDestination } from "../destination.js";
import { alertsNamedBy } from "./messages.js";

/** An alert that nobody answers pages without end, so only its latest pages are remembered. */
const MAX_PAGED_VERSIONS = 50;

/** This class keeps what one receiver has had of each alert, and which of that has yet to be saved. */
export class ReceiverProgress {
  readonly #byAlert = new Map<string, AlertProgress>();
  readonly #changed = new Set<AlertProgress>();

  constructor(
    private readonly destination: AlertDestination,
    stored: readonly AlertProgress[],
  ) {
    const { name, addressFingerprint: settings } = destination;
    for (const progress of stored) {
      if (progress.destination !== name) continue;
      // A new address may be another receiver, which must be paged for whatever is waiting.
      const afresh = progress.settings !== settings && progress.closedSeq === undefined;
      this.#byAlert.set(progress.alertId, { ...progress, settings, ...(afresh && { settledPage: 0 }) });
    }
  }

  of(alertId: string): Readonly<AlertProgress> | undefined {
    return this.#byAlert.get(alertId);
  }

  all(): Readonly<AlertProgress>[] {
    return [...this.#byAlert.values()];
  }

  isSettled({ alert, notify }: AlertEvent): boolean {
    const progress = this.#byAlert.get(alert.id);
    return (
      progress !== undefined && alert.version <= (notify ? progress.settledPage : progress.settledVersion)
    );
  }

  /** Returns the versions in the alert's pages, with this event if it is one. */
  pagedVersions({ alert, notify }: Pick<AlertEvent, "alert" | "notify">): readonly number[] {
    const earlier = this.#byAlert.get(alert.id)?.pagedVersions ?? [];
    if (!notify) return earlier;
    return [...earlier.filter((version) => version < alert.version), alert.version].slice(
      -MAX_PAGED_VERSIONS,
    );
  }

  /** Whatever came after a page must be sent after it, even if it has been sent before. */
  noteQueued(page: AlertEvent): void {
    for (const { id, version } of alertsNamedBy(page)) {
      const progress = this.#byAlert.get(id);
      if (progress) progress.settledVersion = Math.min(progress.settledVersion, version);
    }
  }

  /** The page may have arrived. */
  noteTold(page: AlertEvent): void {
    for (const { id } of alertsNamedBy(page)) this.#update(id, { told: true, closedSeq: undefined });
    this.#update(page.alert.id, { pagedVersions: this.pagedVersions(page) });
  }

  noteSettled(event: AlertEvent, seq: number, refused: boolean): void {
    const { id, version, closed } = event.alert;
    if (event.notify) {
      for (const { id, version } of alertsNamedBy(event))
        this.#update(id, { settledPage: version, settledVersion: version, refused, closedSeq: undefined });
    } else if (this.#byAlert.has(id)) this.#update(id, { settledVersion: version });
    if (closed) this.noteEnded(id, seq);
  }

  noteEnded(alertId: string, closedSeq: number): void {
    if (this.#byAlert.has(alertId)) this.#update(alertId, { told: false, pagedVersions: [], closedSeq });
  }

  /** Returns copies of what has changed, and a function to call if they could not be saved. */
  takeChanged(): { changed: AlertProgress[]; putBack(): void } {
    const taken = [...this.#changed];
    this.#changed.clear();
    const putBack = (): void => {
      for (const progress of taken)
        if (this.#byAlert.get(progress.alertId) === progress) this.#changed.add(progress);
    };
    return { changed: taken.map((progress) => ({ ...progress })), putBack };
  }

  forgetClosed(upToSeq: number): void {
    for (const [alertId, progress] of this.#byAlert) {
      const { closedSeq = Infinity } = progress;
      if (closedSeq <= upToSeq && !this.#changed.has(progress)) this.#byAlert.delete(alertId);
    }
  }

  #update(alertId: string, changes: Partial<AlertProgress>): void {
    const progress = this.#byAlert.get(alertId) ?? {
      destination: this.destination.name,
      alertId,
      settings: this.destination.addressFingerprint,
      told: false,
      refused: false,
      pagedVersions: [],
      settledPage: 0,
      settledVersion: 0,
    };
    this.#byAlert.set(alertId, Object.assign(progress, changes));
    this.#changed.add(progress);
  }
}
