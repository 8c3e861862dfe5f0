/** The time from a critical reading to its webhook, under 500 monitored beds, while a second destination hangs. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { startWebhookReceiver, WEBHOOK_SECRET } from "../../test/support/webhook-receiver.js";
import type { Figures } from "../measure.js";
import type { Probes } from "../probes.js";
import type { Rig } from "../rig.js";
import { Hospital } from "./monitors.js";

const BEDS = 500;

export async function webhook(rig: Rig, quick: boolean): Promise<Figures> {
  let probes: Probes | undefined;
  let hungCalls = 0;
  const receiver = await startWebhookReceiver(({ path, event: { notify, alert } }, response) => {
    if (path === "hanging") return void hungCalls++;
    if (notify) probes?.onMessage(Buffer.from(`${alert?.encounterId} ${alert?.rule}`));
    response.writeHead(204).end();
  });
  const folder = await mkdtemp(join(tmpdir(), "wardwatch-bench-"));
  const file = join(folder, "destinations.yaml");
  const at = (path: string): object => ({
    kind: "webhook",
    url: `${receiver.url}/${path}`,
    secret_env: "SECRET",
  });
  try {
    await writeFile(file, stringify({ destinations: { hanging: at("hanging"), pager: at("pager") } }));
    return await rig.stage(async (stage) => {
      const service = await stage.startService({ WARDWATCH_DESTINATIONS: file, SECRET: WEBHOOK_SECRET });
      const hospital = new Hospital(stage, service, BEDS);
      await hospital.warmUp();
      const { p99Ms, keptUp } = await hospital.measure(quick ? 15 : 60, (made) => {
        probes = made;
      });
      if (!keptUp) throw new Error(`the service fell behind ${BEDS} beds`);
      if (hungCalls === 0) throw new Error("the hanging destination was never called");
      await hospital.checkStored();
      return { webhook_p99_ms: p99Ms };
    });
  } finally {
    receiver.close();
    await rm(folder, { recursive: true, force: true });
  }
}
