import { z } from "zod";
import type { HeldItem } from "../../encounter/changes.js";
import { DocumentType } from "./document.js";
import { IDENTIFIERS } from "./shapes.js";

const ADDRESSED = z.object({
  code: z.string(),
  encounterId: z.string().optional(),
  patientId: z.string().optional(),
  patientIds: IDENTIFIERS.optional(),
  visitIds: IDENTIFIERS.optional(),
  wardId: z.string().optional(),
  bed: z.string().optional(),
});

/** This is stored in `held_items.item`. An item is checked again as input when it is filed. JSON writes a gap in a series as null. */
export const HELD_ITEM = new DocumentType<HeldItem>({
  name: "held item",
  shape: z.union([
    z.object({ observation: ADDRESSED, series: z.undefined().optional() }),
    z.object({ series: ADDRESSED.extend({ values: z.array(z.number().nullable()) }) }),
  ]),
});
