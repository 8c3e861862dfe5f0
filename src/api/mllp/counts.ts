import type { Verdict } from "../../formats/hl7/acknowledgement.js";

export type DropReason = "not-allowed" | "tls" | "too-many" | "faulty";

/** The listener keeps these for the metrics. */
export class MllpCounts {
  connections = 0;
  readonly messages: Record<Verdict, number> = { accepted: 0, "do-not-resend": 0, "try-again": 0 };
  readonly drops: Record<DropReason, number> = { "not-allowed": 0, tls: 0, "too-many": 0, faulty: 0 };
}
