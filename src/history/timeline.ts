/** A timeline holds everything that happened in one encounter, in the order in which the service learned of it. */

import type { EncounterEvent } from "../encounter/changes.js";
import type { Command } from "../encounter/commands.js";
import type { AlertRef } from "../encounter/judgement/alerts/alert.js";
import type { StoredObservation } from "../encounter/record/archive.js";

/** Within one millisecond, causes come before their effects. */
export const TIMELINE_KINDS = ["action", "observation", "event", "delivery"] as const;

/**
 * Entries are sorted by their time, then by their index in TIMELINE_KINDS, then by their number among
 * those of their kind.
 */
export type TimelineKey = readonly [at: number, kind: number, ordinal: number];

export interface Delivery {
  readonly subscription: string;
  readonly alert: AlertRef;
  readonly destination?: string;
  readonly refused: boolean;
  readonly cause?: string;
}

export type TimelineEntry = { readonly key: TimelineKey } & (
  | { readonly kind: "action"; readonly value: Command }
  | { readonly kind: "observation"; readonly value: StoredObservation }
  | { readonly kind: "event"; readonly value: EncounterEvent }
  | { readonly kind: "delivery"; readonly value: Delivery }
);

export interface TimelineQuery {
  readonly encounterId: string;
  readonly after: TimelineKey;
  /** This bound is exclusive. */
  readonly until: number;
  readonly limit: number;
}

export interface TimelineStore {
  read(query: TimelineQuery): Promise<TimelineEntry[]>;
}
