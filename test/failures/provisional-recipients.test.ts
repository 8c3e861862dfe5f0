import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { test } from "vitest";
import { Escalation } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, readings } from "../support/readings.js";
import { expectUnavailable, startFragileHospital } from "./fixtures.js";

test("a provisional alert names the people on duty", async () => {
  const { a, clock, losePostgres, regainPostgres } = await startFragileHospital();
  const [startsAt, endsAt] = [clock() - HOUR, clock() + HOUR].map(timestampFromMs);
  await a.client.rota.setShifts({
    shifts: [{ personId: "dev", name: "Dev", level: Escalation.DOCTOR, wardIds: ["7b"], startsAt, endsAt }],
  });
  const listener = await listenTo(a.client);
  await losePostgres([a]);
  await expectUnavailable(a, {
    observations: readings({ encounterId: "e1", wardId: "7b" }, clock(), { POTASSIUM: 7 }),
  });
  await eventually(() => listener.events()).toMatchObject([
    { notify: true, recipients: [{ name: "Dev" }], alert: { provisional: true } },
  ]);
  await regainPostgres();
});
