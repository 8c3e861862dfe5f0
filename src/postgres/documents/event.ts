import { z } from "zod";
import type { LogEvent } from "../../engine/store.js";
import { ALERT_SHAPE } from "./alert.js";
import { DocumentType } from "./document.js";
import { upgradeEvent } from "./format-1-scores.js";
import { DETAILS_SHAPE } from "./record.js";
import { byKind, SCORE } from "./shapes.js";

const OF_ENCOUNTER = z.object({ encounterId: z.string(), wardId: z.string(), at: z.number() });

const SCORES = z.object({ at: z.number(), all: z.array(SCORE) });

const SHAPES: Record<LogEvent["type"], z.ZodType> = {
  alert: OF_ENCOUNTER.extend({
    kind: z.string(),
    notify: z.boolean(),
    alert: ALERT_SHAPE,
    companions: z.array(z.object({ id: z.string(), version: z.int() })).optional(),
  }),
  scores: OF_ENCOUNTER.extend({
    scores: SCORES,
    policyRevision: z.int(),
    withdrawn: z.array(z.int()).optional(),
  }),
  move: OF_ENCOUNTER.extend({ kind: z.string(), encounter: DETAILS_SHAPE }),
  board: z.object({
    at: z.number(),
    encounterIds: z.array(z.string()),
    sets: z.array(OF_ENCOUNTER).optional(),
  }),
};

/** This is stored in `events.event`. */
export const EVENT = new DocumentType<LogEvent>({
  name: "event",
  shape: byKind("type", SHAPES),
  upgradeFrom: { 1: upgradeEvent },
});

/** Returns false for a type of event that a later release added. */
export function isKnownEvent({ type }: { readonly type: string }): boolean {
  return Object.hasOwn(SHAPES, type);
}
