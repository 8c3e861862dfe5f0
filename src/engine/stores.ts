import type { RejectionStore } from "../history/queries.js";
import type { AccessLogStore } from "./access-store.js";
import type { HeldMovementStore } from "./directory/held-movements.js";
import type { FeedStores } from "./feeds/store.js";
import type { RotaStore } from "./rota/store.js";
import type {
  AddressStore,
  CompatibilityCheck,
  ConnectionChecks,
  EncounterStore,
  HousekeepingStore,
  LogStore,
  ObservationStore,
  OverlappingStayStore,
  PolicyStore,
  UnreadableRowStore,
} from "./store.js";

/** This is all that the engine needs of PostgreSQL. */
export interface Stores {
  readonly encounters: EncounterStore;
  readonly observations: ObservationStore;
  readonly log: LogStore;
  readonly addresses: AddressStore & OverlappingStayStore;
  readonly heldMovements: HeldMovementStore;
  readonly policies: PolicyStore;
  /** The rota is followed on connections that its callers cannot use up. */
  readonly rota: Readonly<Record<"following" | "callers", RotaStore>>;
  readonly rejections: RejectionStore;
  readonly feeds: FeedStores;
  readonly housekeeping: HousekeepingStore;
  readonly accessLog: Pick<AccessLogStore, "write">;
  /** This is the event log again, on connections that lagging subscribers can wait for without delaying anyone else. */
  readonly backlog: LogStore;
  readonly unreadableRows: UnreadableRowStore;
  readonly compatibility: CompatibilityCheck;
  /** Gives the encounters that have a timer set and were last decided after this time. */
  decidedAfter(at: number): Promise<string[]>;
  readonly connections: ConnectionChecks;
}
