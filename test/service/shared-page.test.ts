import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import type { WardwatchClient } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { DAY, readings, SECOND, samples } from "../support/readings.js";
import { startHospital } from "../support/service.js";

const reason = "test";
type Act = (client: WardwatchClient, encounterId: string, now: number) => Promise<unknown>;

const ACTS: Record<string, Act> = {
  paused: ({ encounters }, encounterId) => encounters.pauseMonitoring({ encounterId, reason }),
  discharged: ({ encounters }, encounterId) => encounters.dischargeEncounter({ encounterId, reason }),
  moved: ({ encounters }, encounterId) =>
    encounters.transferEncounter({ encounterId, wardId: "elsewhere", reason }),
  unmonitored: ({ encounters }, encounterId) => encounters.endMonitoring({ encounterId, reason }),
  comforted: ({ encounters }, encounterId, now) =>
    encounters.setComfortCare({
      encounterId,
      mutedRules: ["all"],
      reviewAt: timestampFromMs(now + DAY),
      reason,
    }),
};
const WARDS = Object.keys(ACTS);

/** Each ward has three patients on one gateway, whose first bed falls silent first. */
async function silentWards() {
  const hospital = await startHospital();
  onTestFinished(() => hospital.stop());
  const { client, clock } = hospital;
  const listener = await listenTo(client);
  for (const wardId of WARDS) {
    for (const bed of [0, 1, 2]) {
      const encounterId = `${wardId}-${bed}`;
      await client.encounters.admitEncounter({ encounterId, wardId });
      await client.scoring.ingest({ series: [samples(encounterId, "SPO2", clock(), 1 + bed, 97)] });
    }
  }
  const pagesOf = (wardId: string) =>
    listener
      .events()
      .filter(({ notify, alert }) => notify && alert?.wardId === wardId)
      .map(({ alert }) => alert?.encounterId);
  /** The wait is for the replicas' caches of pages, which expire in real time. */
  const expectPages = (count: number) =>
    eventually(async () => {
      await hospital.advance(SECOND);
      return WARDS.map((wardId) => Math.min(pagesOf(wardId).length, count));
    }).toEqual(WARDS.map(() => count));
  return { hospital, pagesOf, expectPages };
}

test("a ward is paged again if another replica ends the alert that carried its page", async () => {
  const { hospital, pagesOf, expectPages } = await silentWards();
  await hospital.advance(65 * SECOND);
  await expectPages(1);
  const other = await hospital.addReplica();
  for (const wardId of WARDS) await ACTS[wardId]!(other.client, pagesOf(wardId)[0]!, hospital.clock());
  await other.stop();
  await expectPages(2);
  for (const wardId of WARDS) expect(new Set(pagesOf(wardId)).size).toBe(2);
});

test("a ward is paged if the commit of the alert that carried its page is lost", async () => {
  const { hospital, expectPages } = await silentWards();
  const { first, client, clock } = hospital;
  const chart = (...ids: string[]) =>
    client.scoring.ingest({ observations: ids.flatMap((id) => readings(id, clock(), { TEMPERATURE: 37 })) });
  await client.scoring.ingest({ series: [samples("alone", "SPO2", clock(), 1, 97)] });
  await first.engine.parts.ticker.stop();
  const other = await hospital.addReplica();
  for (const wardId of WARDS) await ACTS[wardId]!(other.client, `${wardId}-0`, clock());
  await other.stop();
  await hospital.advance(65 * SECOND);
  // With the pages freshly read, the first bed of each ward is decided on the state that this replica has in memory.
  await chart("alone");
  await chart(...WARDS.flatMap((wardId) => [0, 1, 2].map((bed) => `${wardId}-${bed}`)));
  await hospital.addReplica();
  await expectPages(1);
});
