import type { Logger } from "pino";
import type { ApiOptions } from "../api/access/serve-api.js";
import type { IdentitySettings } from "../api/access/sign-in/settings.js";
import type { MllpSettings } from "../api/mllp/listen.js";
import type { TlsFiles } from "../api/transport/tls.js";
import type { LeaseTimings } from "../delivery/lease-coordinator.js";
import type { Destination } from "../destinations/destination.js";
import type { Timings } from "../destinations/timings.js";
import type { Clock } from "../engine/context.js";

export interface ServiceOptions
  extends IdentitySettings,
    Omit<ApiOptions, "signIn" | "rpcs" | "routes" | "keys" | "accessLog" | "onCall" | "tls" | "clock"> {
  readonly databaseUrl: string;
  /** If this is undefined, the replica runs without Redis. */
  readonly redisUrl: string | undefined;
  readonly redisPrefix?: string | undefined;
  /** Samples and events are kept for this long. By default they are kept for ever. */
  readonly retentionMs?: number | undefined;
  /** FHIR and HL7 times that have no offset are read in this zone, which is an IANA name or "UTC". */
  readonly timezone?: string | undefined;
  /** HL7 messages whose MSH-18 is empty are decoded by this character set. Default: UTF-8. */
  readonly charset?: string | undefined;
  /** By default, HL7 messages for training or debugging are refused. */
  readonly acceptTestMessages?: boolean | undefined;
  /** By default there is no MLLP listener. */
  readonly mllp?: MllpSettings | undefined;
  readonly tls?: TlsFiles | undefined;
  readonly destinations?: readonly Destination[] | undefined;
  readonly log: Logger;
  /** Tests and the demo set clinical time with this. The default is PostgreSQL's clock. */
  readonly clock?: Clock | undefined;
  readonly heartbeatMs?: number | undefined;
  readonly deliveryTimings?: Partial<Timings & LeaseTimings> | undefined;
}
