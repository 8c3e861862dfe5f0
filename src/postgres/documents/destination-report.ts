import { z } from "zod";
import type { DestinationReport } from "../../delivery/destination-store.js";
import { DocumentType } from "./document.js";

/** A list of these is stored in `replicas.destinations`. */
export const DESTINATION_REPORT = new DocumentType<DestinationReport>({
  name: "destination report",
  shape: z.object({
    name: z.string(),
    kind: z.string(),
    fingerprint: z.string(),
    wardIds: z.array(z.string()).optional(),
    holdsLease: z.boolean(),
    failing: z.object({ since: z.number(), cause: z.string() }).optional(),
    waiting: z.number(),
    longestWaitMs: z.number(),
  }),
});
