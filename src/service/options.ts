import type { Logger } from "pino";
import type { ApiOptions } from "../api/access/serve-api.js";
import type { MllpSettings } from "../api/mllp/listen.js";
import type { Clock } from "../engine/context.js";

export interface ServiceOptions
  extends Omit<ApiOptions, "rpcs" | "routes" | "keys" | "accessLog" | "onCall"> {
  readonly databaseUrl: string;
  /** Undefined: run without Redis. */
  readonly redisUrl: string | undefined;
  readonly redisPrefix?: string | undefined;
  /** How long samples and events are kept. Default: for ever. */
  readonly retentionMs?: number | undefined;
  /** For FHIR and HL7 times that have no offset: an IANA name or "UTC". */
  readonly timezone?: string | undefined;
  /** Default: no MLLP listener. */
  readonly mllp?: MllpSettings | undefined;
  readonly log: Logger;
  /** Default: the system's. */
  readonly clock?: Clock | undefined;
  readonly heartbeatMs?: number | undefined;
}
