/** These metrics describe the build, the TLS certificate, the MLLP listener and sign-in. */

import { createRequire } from "node:module";
import { Gauge, Registry } from "prom-client";
import type { HospitalSignIn } from "../../api/access/sign-in/sign-in.js";
import type { MllpCounts } from "../../api/mllp/counts.js";
import type { Tls } from "../../api/transport/tls.js";
import { SECOND_MS } from "../../clinical/time.js";
import { RELEASE } from "../../engine/release.js";
import { ScrapedMetrics } from "./scraped-metrics.js";

const { version }: { version: string } = createRequire(import.meta.url)("wardwatch/package.json");

/** A part that is not set up has no series. */
export interface Ports {
  readonly tls: Tls | undefined;
  readonly mllp: MllpCounts | undefined;
  readonly signIn: HospitalSignIn | undefined;
}

export function portMetrics({ tls, mllp, signIn }: Ports): Registry {
  const registry = new Registry();
  const scraped = new ScrapedMetrics(registry);
  const build = { version, release: RELEASE };
  new Gauge({
    name: "wardwatch_build_info",
    help: "Always 1.",
    labelNames: Object.keys(build),
    registers: [registry],
  }).set(build, 1);
  if (tls)
    scraped.gauge(
      "certificate_expiry_timestamp_seconds",
      "When the certificate in use expires.",
      () => Date.parse(tls.certificate.validTo) / SECOND_MS,
    );
  if (signIn)
    scraped.gauge("identity_provider_up", "1 if the provider answers, and renews sign-ins.", () =>
      Number(signIn.providerWorks),
    );
  if (mllp) {
    scraped.gauge("mllp_connections", "MLLP connections that are open.", () => mllp.connections);
    scraped.counterBy("mllp_messages", "HL7 messages, by how each was answered.", "outcome", mllp.messages);
    scraped.counterBy(
      "mllp_dropped_connections",
      "MLLP connections that the replica closed.",
      "reason",
      mllp.drops,
    );
  }
  return registry;
}
