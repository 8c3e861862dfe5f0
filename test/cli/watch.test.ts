import { expect, onTestFinished, test } from "vitest";
import { startHospital } from "../support/service.js";
import { rowsOf, start, wardwatch } from "./run.js";

const potassium = (encounterId: string, wardId: string, value: number) => ({
  observations: [{ encounterId, wardId, code: "POTASSIUM", result: { case: "value" as const, value } }],
});

async function openHospital() {
  const hospital = await startHospital({ clock: Date.now });
  onTestFinished(hospital.stop);
  return hospital;
}

test("watch says when it is cut off, and then gives what it missed, once", async () => {
  const hospital = await openHospital();
  const other = await hospital.addReplica();
  await other.client.ingest(potassium("before", "7b", 6.5));
  const watch = start([
    "watch",
    "--ward",
    "7b",
    "--min-severity",
    "critical",
    "--address",
    hospital.first.address,
  ]);
  await expect.poll(() => watch.stdout).toMatch(/critical +open +7b +before +Potassium 6.5/);

  await hospital.first.stop();
  await expect.poll(() => watch.stdout).toContain("NOT CONNECTED");
  await other.client.ingest(potassium("elsewhere", "8a", 6.5));
  await other.client.ingest(potassium("milder", "7b", 5.6));
  await other.client.ingest(potassium("meanwhile", "7b", 6.7));
  await hospital.addReplica({ grpcPort: hospital.first.grpcPort });
  await expect.poll(() => watch.stdout).toMatch(/Connected\.\n.* ! critical +raised +7b +meanwhile/);

  watch.child.kill("SIGINT");
  expect(await watch.ended).toMatchObject({ status: 0, stderr: "" });
  expect(watch.stdout.match(/Potassium/g)).toHaveLength(2);
});

test("a named watch carries on where its last run stopped", async () => {
  const { client, first } = await openHospital();
  const address = ["--address", first.address];
  const subscriptions = async (...flags: string[]) =>
    rowsOf((await wardwatch("subscriptions", ...flags, "--format", "csv", ...address)).stdout);
  const before = start(["watch", "--name", "pager", "--format", "json", ...address]);
  await expect.poll(() => before.stdout).toContain('{"type":"snapshot","alerts":[]');
  await expect
    .poll(subscriptions)
    .toMatchObject([{ name: "pager", confirmed_at: expect.stringMatching(/Z$/) }]);
  before.child.kill();
  await before.ended;

  await client.ingest(potassium("A", "7b", 6.5));
  const after = start(["watch", "--name", "pager", "--format", "csv", ...address]);
  await expect
    .poll(() => rowsOf(after.stdout))
    .toMatchObject([{ kind: "raised", notify: "true", encounter_id: "A" }]);
  after.child.kill();
  await after.ended;
  expect(await subscriptions("--delete", "pager")).toEqual([]);
});

test("board --watch follows the ward, and says when it no longer does", async () => {
  const { client, first } = await openHospital();
  await client.ingest(potassium("calm", "7b", 4));
  const board = start(["board", "--watch", "--address", first.address]);
  await expect.poll(() => board.stdout).toContain("calm");
  await client.ingest(potassium("ill", "7b", 6.5));
  await expect.poll(() => board.stdout).toMatch(/ ill .*critical.*\n.* calm /);
  await first.stop();
  await expect.poll(() => board.stdout).toContain("NOT CONNECTED");
});
