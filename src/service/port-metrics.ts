/** These metrics tell of the build, and of what stands at the replica's ports: the certificate, MLLP and sign-in. */

import { createRequire } from "node:module";
import { Counter, Gauge, Registry } from "prom-client";
import type { HospitalSignIn } from "../api/access/sign-in/sign-in.js";
import type { MllpCounts } from "../api/mllp/counts.js";
import type { Tls } from "../api/transport/tls.js";
import { SECOND_MS } from "../clinical/time.js";
import { RELEASE } from "../engine/release.js";

const { version }: { version: string } = createRequire(import.meta.url)("wardwatch/package.json");

/** A part that is not set up has no series. */
export interface Ports {
  readonly tls: Tls | undefined;
  readonly mllp: MllpCounts | undefined;
  readonly signIn: HospitalSignIn | undefined;
}

export function portMetrics({ tls, mllp, signIn }: Ports): Registry {
  const registry = new Registry();
  const registers = [registry];
  function gauge(name: string, help: string, read: () => number): void {
    new Gauge({
      name: `wardwatch_${name}`,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  }
  function tally(name: string, help: string, label: string, counts: Readonly<Record<string, number>>): void {
    new Counter({
      name: `wardwatch_${name}_total`,
      help,
      labelNames: [label],
      registers,
      collect() {
        this.reset();
        for (const [value, count] of Object.entries(counts)) this.inc({ [label]: value }, count);
      },
    });
  }

  const build = { version, release: RELEASE };
  new Gauge({
    name: "wardwatch_build_info",
    help: "Always 1.",
    labelNames: Object.keys(build),
    registers,
  }).set(build, 1);
  if (tls)
    gauge(
      "certificate_expiry_timestamp_seconds",
      "When the certificate in use expires.",
      () => Date.parse(tls.certificate.validTo) / SECOND_MS,
    );
  if (signIn)
    gauge("identity_provider_up", "1 if the provider answers, and renews sign-ins.", () =>
      Number(signIn.providerWorks),
    );
  if (mllp) {
    gauge("mllp_connections", "MLLP connections that are open.", () => mllp.connections);
    tally("mllp_messages", "HL7 messages, by how each was answered.", "outcome", mllp.messages);
    tally("mllp_dropped_connections", "MLLP connections that the replica closed.", "reason", mllp.drops);
  }
  return registry;
}
