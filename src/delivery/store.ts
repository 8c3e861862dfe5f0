/** These interfaces say what delivery needs of the database. Any method may throw a Refusal of kind "unavailable". */
import type { Position } from "../engine/store.js";
import type { DestinationReport } from "./destination-store.js";
import type { SubscriptionScope } from "./subscription-scope.js";

export interface Subscription {
  /** A name that is deleted and used again gets a new id. */
  readonly id: number;
  readonly name: string;
  readonly owner: string;
  readonly scope: SubscriptionScope;
  readonly confirmedAt: number | undefined;
  readonly behind: number;
  readonly connected: boolean;
}

/** Each replica announces this regularly, so that the others know that it is alive and who is subscribed to it. */
export interface ReplicaAnnouncement {
  readonly replicaId: string;
  readonly scopes: readonly SubscriptionScope[];
  readonly workerIds: readonly string[];
  readonly destinations: readonly DestinationReport[];
  readonly aliveForMs: number;
}

export interface Lease {
  readonly subscriptionId: number;
  readonly workerId: string | undefined;
  /**
   * A lease has lapsed if its worker's replica has stopped announcing. It is free if it has no worker,
   * or the worker left.
   */
  readonly state: "held" | "lapsed" | "free";
  /** This is 0 for a destination's subscription, which has figures of its own. */
  readonly behind: number;
  readonly confirmedSeq: number | undefined;
}

export interface OtherReplicas {
  readonly scopes: SubscriptionScope[];
  /** Each live replica has a list, even if it is empty. */
  readonly destinations: DestinationReport[][];
}

export interface SubscriberStore {
  /** Returns what the other live replicas have announced, and the lease of every subscription. */
  announce(announcement: ReplicaAnnouncement): Promise<OtherReplicas & { leases: Lease[] }>;
  withdraw(replicaId: string): Promise<void>;

  /** Creates the subscription, unless the name is taken or its owner already has `limit` of them. */
  create(name: string, owner: string, scope: SubscriptionScope, limit: number): Promise<void>;
  /**
   * Returns the id of a destination's subscription, which is made if need be. No caller of the API can name
   * or list it. The subscriptions of destinations that have not been used for a week are deleted.
   */
  createForDestination(name: string): Promise<number>;
  find(name: string): Promise<Subscription | undefined>;
  /** Returns the subscriptions in the order of their names. */
  list(): Promise<Subscription[]>;
  delete(id: number): Promise<void>;

  /** Returns undefined if another worker took the lease first. */
  take(lease: Lease, workerId: string): Promise<{ confirmed: Position | undefined } | undefined>;
  noteSnapshot(id: number, position: Position): Promise<void>;
  /**
   * Moves the cursor, and records the deliveries that it passes. It returns false if the position is
   * ahead of the cursor but not in the log.
   */
  confirm(id: number, position: Position, now: number): Promise<boolean>;
  /** Drops the confirmed cursor, so that the next stream starts with a snapshot. */
  forgetCursor(id: number): Promise<void>;
}
