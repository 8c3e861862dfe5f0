import { z } from "zod";
import type { Command } from "../../encounter/commands.js";
import { ALERT_SHAPE } from "./alert.js";
import { DocumentType } from "./document.js";
import { byKind, SHARED_CORRECTION } from "./shapes.js";

const SIGNED = z.object({ actor: z.string(), reason: z.string() });
const PLACED = SIGNED.extend({ wardId: z.string(), bed: z.string(), at: z.number().optional() });
const OF_OBSERVATION = SIGNED.extend({ ordinal: z.int() });
const OF_ALERT = SIGNED.extend({ alertId: z.string() });
const OF_PAGE = SIGNED.extend({ alerts: z.array(z.object({ id: z.string() })) });
const FROM_STAY = SIGNED.extend({ fromEncounterId: z.string() });

const SHAPES: Record<Command["kind"], z.ZodType> = {
  tick: z.object({}),
  observe: z.object({ observations: z.array(z.object({})), series: z.array(z.object({})) }),
  admit: PLACED,
  update: SIGNED,
  transfer: PLACED,
  vacate: PLACED,
  merge: SIGNED.extend({ key: z.string(), at: z.number(), prior: z.object({}), survivor: z.object({}) }),
  unmerge: SIGNED.extend({ key: z.string() }),
  leave: SIGNED.extend({ at: z.number() }),
  return: SIGNED.extend({ at: z.number() }),
  discharge: SIGNED,
  "undo-discharge": SIGNED,
  amend: OF_OBSERVATION.extend({ observation: z.object({ code: z.string() }) }),
  retract: OF_OBSERVATION.extend({ companions: z.array(z.int()).optional() }),
  move: OF_OBSERVATION.extend({ toEncounterId: z.string() }),
  acknowledge: OF_PAGE,
  accept: OF_PAGE,
  decline: OF_PAGE,
  "close-alert": OF_ALERT,
  "lift-suppression": OF_ALERT,
  concern: SIGNED,
  review: SIGNED,
  "end-review": SIGNED,
  pause: SIGNED.extend({ durationMs: z.number() }),
  resume: SIGNED,
  "end-monitoring": SIGNED.extend({ codes: z.array(z.string()) }),
  "comfort-care": SIGNED.extend({ muted: z.array(z.string()) }),
  override: SIGNED,
  "hand-over": SIGNED,
  "take-over": FROM_STAY.extend({ demographics: z.object({}), alerts: z.array(ALERT_SHAPE) }),
  "finish-hand-over": SIGNED,
  "share-corrections": FROM_STAY.extend({ corrections: z.array(SHARED_CORRECTION) }),
  "finish-corrections": SIGNED.extend({ toEncounterId: z.string() }),
  separate: FROM_STAY,
};

/** This is stored in `actions.command`. */
export const COMMAND = new DocumentType<Command>({ name: "command", shape: byKind("kind", SHAPES) });

/** Returns false for a kind of command that a later release added. */
export function isKnownCommand({ kind }: Command): boolean {
  return Object.hasOwn(SHAPES, kind);
}
