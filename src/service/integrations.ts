/** This file starts the interfaces that hospital systems already speak: FHIR, and HL7 v2 over MLLP. */

import { isLoopback } from "../api/access/loopback.js";
import type { ReaderSettings } from "../api/feeds/reader-settings.js";
import { fhirRoutes } from "../api/fhir/routes.js";
import { MllpCounts } from "../api/mllp/counts.js";
import { listenMllp } from "../api/mllp/listen.js";
import { receiver } from "../api/mllp/receive.js";
import type { Route } from "../api/rpc.js";
import type { Tls } from "../api/transport/tls.js";
import type { KeyStore } from "../engine/access-store.js";
import type { Engine } from "../engine/engine.js";
import { PeriodicTask } from "../engine/periodic-task.js";
import { DEFAULT_CHARSET, findHl7Charset } from "../formats/charset.js";
import { isTimezone } from "../formats/wall-clock.js";
import type { ServiceOptions } from "./options.js";

const LOOK_FOR_KEYS_MS = 1000;
const NAME_THE_SENDERS = "set WARDWATCH_MLLP_ALLOWED_SENDERS or WARDWATCH_TLS_CLIENT_CA";
const HAS_CREDENTIALS = `MLLP has no login, and this service has credentials: ${NAME_THE_SENDERS}`;

export interface Integrations {
  readonly routes: readonly Route[];
  readonly mllpPort: number | undefined;
  readonly mllp?: MllpCounts;
  stop(): Promise<void>;
}

interface KeyWatch {
  whyClosed(): string | undefined;
  stop(): Promise<void>;
}

export function readerSettingsOf(options: ServiceOptions): ReaderSettings {
  const { timezone, acceptTestMessages } = options;
  if (timezone !== undefined && !isTimezone(timezone))
    throw new Error(
      `WARDWATCH_TIMEZONE: ${JSON.stringify(timezone)} is not a time zone, such as Europe/London or UTC`,
    );
  const charset = findHl7Charset(options.charset ?? DEFAULT_CHARSET);
  if (charset === undefined)
    throw new Error(
      `WARDWATCH_CHARSET: ${JSON.stringify(options.charset)} is not a character set for HL7 v2, such as 8859/1 or windows-1252`,
    );
  return { timezone, charset, acceptTestMessages };
}

export async function startIntegrations(
  engine: Engine,
  keys: KeyStore,
  tls: Tls | undefined,
  options: ServiceOptions,
): Promise<Integrations> {
  const { mllp, host, log, stallMs, graceMs } = options;
  const settings = readerSettingsOf(options);
  const routes = fhirRoutes(engine, settings);
  if (mllp === undefined) return { routes, mllpPort: undefined, stop: async () => {} };

  const watch =
    tls?.pems.ca || mllp.allowedSenders?.length ? undefined : await allowLocalSenders(keys, options);
  try {
    const counts = new MllpCounts();
    const receive = receiver(engine, { settings, log, counts, whyClosed: () => watch?.whyClosed() });
    const listener = await listenMllp({ ...mllp, host, tls, receive, counts, log, stallMs, graceMs });
    return {
      routes,
      mllpPort: listener.port,
      mllp: counts,
      stop: () => listener.close().finally(watch?.stop),
    };
  } catch (error) {
    await watch?.stop();
    throw error;
  }
}

/**
 * If no senders are listed, MLLP is open on the same terms as the other ports: only on loopback, and
 * only until a credential exists.
 */
async function allowLocalSenders(keys: KeyStore, options: ServiceOptions): Promise<KeyWatch> {
  const { host, adminKey, jwt, signIn, log } = options;
  if (!isLoopback(host)) throw new Error(`refusing to take MLLP from anyone on ${host}: ${NAME_THE_SENDERS}`);
  if (adminKey || jwt?.jwksUrl || signIn) throw new Error(HAS_CREDENTIALS);

  let hasKeys = false;
  const look = new PeriodicTask("looking for API keys", log, async () => {
    if (hasKeys) return;
    hasKeys = (await keys.list()).length > 0;
    if (hasKeys) log.error(HAS_CREDENTIALS);
  });
  await look.run();
  if (hasKeys) throw new Error(HAS_CREDENTIALS);
  look.start(LOOK_FOR_KEYS_MS);
  return { whyClosed: () => (hasKeys ? HAS_CREDENTIALS : undefined), stop: () => look.stop() };
}
