import { z } from "zod";
import type { SubscriptionScope } from "../../delivery/subscription-scope.js";
import { DocumentType } from "./document.js";

/** A list of these is stored in `replicas.scopes`. */
export const SCOPE = new DocumentType<SubscriptionScope>({
  name: "subscriber scope",
  shape: z.object({
    wardIds: z.array(z.string()).optional(),
    encounterIds: z.array(z.string()).optional(),
    criticalOnly: z.boolean(),
    minLevel: z.int().optional(),
    missedAlertIds: z.array(z.string()).optional(),
  }),
});
