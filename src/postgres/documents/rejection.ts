import { z } from "zod";
import type { RejectedItem } from "../../history/queries.js";
import { DocumentType } from "./document.js";

/** This is stored in `rejected_items.rejection`. */
export const REJECTION = new DocumentType<RejectedItem["rejection"]>({
  name: "rejection",
  shape: z.object({ reason: z.string(), field: z.string(), message: z.string() }),
});
