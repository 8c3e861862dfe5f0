import type { Series } from "../clinical/codes/check-input.js";
import type { Code } from "../clinical/codes/codes.js";
import type { EncounterRecord } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { StoredObservation } from "../encounter/record/archive.js";
import type {
  EncounterStore,
  ObservationQuery,
  ObservationStore,
  PolicyRevision,
  PolicyStore,
} from "../engine/store.js";
import { PastPolicies } from "./past-policies.js";
import type { AlertQuery, Queries, RejectionStore } from "./queries.js";
import { type Bucket, type SampleQuery, SampleReader, type SampleStore } from "./samples.js";
import type { StoredStay } from "./scores.js";
import type { TimelineEntry, TimelineQuery, TimelineStore } from "./timeline.js";

const START = { at: -Infinity, ordinal: 0 };

export interface HistoryStores {
  readonly encounters: Pick<EncounterStore, "readRecords"> & SampleStore;
  readonly observations: ObservationStore;
  readonly queries: Queries;
  readonly timeline: TimelineStore;
  readonly policies: Pick<PolicyStore, "read" | "readAsOf" | "list">;
  readonly rejections: Pick<RejectionStore, "list">;
}

/**
 * History serves every read of the stored record that a caller can ask for. Its stores have their own
 * connections, so that no read can delay a commit or an alert.
 */
export class History {
  readonly #samples: SampleReader;

  constructor(private readonly stores: HistoryStores) {
    this.#samples = new SampleReader(stores.encounters);
  }

  async readRecord(encounterId: string): Promise<EncounterRecord | undefined> {
    const [row] = await this.stores.encounters.readRecords([encounterId]);
    return row?.record;
  }

  readStaysOf(patientId: string, wardIds: readonly string[] | undefined): Promise<EncounterRecord[]> {
    return this.stores.queries.readStaysOf(patientId, wardIds);
  }

  async readObservation(encounterId: string, ordinal: number): Promise<StoredObservation | undefined> {
    const [found] = await this.listObservations({
      encounterId,
      filters: [{ ordinal }],
      after: START,
      limit: 1,
    });
    return found;
  }

  async readStay(details: EncounterRecord): Promise<StoredStay> {
    const { queries, observations, policies } = this.stores;
    const trail = await queries.readActions(details.id);
    return { details, trail, observations, policyAt: new PastPolicies(policies).at };
  }

  /** This is true even if every such observation has been retracted. */
  async hasObservationOf(encounterId: string, code: Code): Promise<boolean> {
    const filters = [{ code, from: -Infinity, to: Infinity }];
    return (await this.listObservations({ encounterId, filters, after: START, limit: 1 })).length > 0;
  }

  listObservations(query: ObservationQuery): Promise<StoredObservation[]> {
    return this.stores.observations.readPage(query);
  }

  readSamples(query: SampleQuery): Promise<Series[]> {
    return this.#samples.raw(query);
  }

  readSampleBuckets(query: SampleQuery, bucketMs: number): Promise<Bucket[]> {
    return this.#samples.thinned(query, bucketMs);
  }

  readAlerts(ids: readonly string[]): Promise<Alert[]> {
    return this.stores.queries.readAlerts(ids);
  }

  readAlertMessage(alert: Alert, version: number): Promise<string | undefined> {
    return this.stores.queries.readAlertMessage(alert, version);
  }

  listAlerts(query: AlertQuery): Promise<Alert[]> {
    return this.stores.queries.listAlerts(query);
  }

  readTimeline(query: TimelineQuery): Promise<TimelineEntry[]> {
    return this.stores.timeline.read(query);
  }

  readPolicy(revision: number): Promise<PolicyRevision | undefined> {
    return this.stores.policies.read(revision);
  }

  listPolicies(beforeRevision: number, limit: number): Promise<PolicyRevision[]> {
    return this.stores.policies.list(beforeRevision, limit);
  }

  listRejections(
    source: string | undefined,
    beforeId: number,
    limit: number,
  ): ReturnType<RejectionStore["list"]> {
    return this.stores.rejections.list(source, beforeId, limit);
  }
}
