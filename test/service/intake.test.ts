import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test, vi } from "vitest";
import { Code, Correction, RejectionReason } from "../../src/client/index.js";
import { observationId } from "../../src/encounter/record/archive.js";
import { Refusal } from "../../src/encounter/refusal.js";
import { Intake } from "../../src/engine/intake.js";
import { PostgresRejections } from "../../src/postgres/feeds/rejections.js";
import { eventually } from "../support/listener.js";
import { MINUTE, readings } from "../support/readings.js";
import { ADMIN_KEY, openHospital, refusalOf } from "../wards/fixtures.js";

const BED = { wardId: "north", bed: "4" };

test("a repeated admission that names another bed leaves its occupant there", async () => {
  const { client, clock } = await openHospital();
  const at = timestampFromMs(clock());
  await client.encounters.admitEncounter({ encounterId: "occupant", ...BED, at });
  for (const bed of ["5", BED.bed])
    await client.encounters.admitEncounter({ encounterId: "newcomer", ...BED, bed, at });
  const { entry } = await client.encounters.getEncounter({ encounterId: "occupant" });
  expect(entry?.encounter).toMatchObject(BED);
});

test("a retraction on a stream does not overtake an original whose bed is being looked up", async () => {
  const { client, clock } = await openHospital();
  await client.encounters.admitEncounter({ encounterId: "e", ...BED });
  const named = { source: "lab", id: "k1" };
  async function* batches() {
    yield { observations: readings(BED, clock(), { POTASSIUM: 7 }, named) };
    const retraction = { ...named, correction: Correction.RETRACTED };
    yield { observations: readings("e", clock(), { POTASSIUM: 7 }, retraction) };
  }
  const accepted = [];
  for await (const reply of client.scoring.ingestStream(batches())) accepted.push(reply.accepted);
  expect(accepted).toEqual([1, 1]);
  expect((await client.scoring.listAlerts({})).alerts).toEqual([]);
});

test("the reply to a bed's reading holds the scores of its patient, not of the one remembered there", async () => {
  const { client, clock, advance } = await openHospital();
  await client.encounters.admitEncounter({ encounterId: "left", ...BED });
  await client.scoring.ingest({ observations: readings(BED, clock(), { HEART_RATE: 70 }) });
  await advance(MINUTE);
  await client.encounters.transferEncounter({ encounterId: "left", wardId: "south" });
  await advance(MINUTE);
  // With no occupant announced since, the replica still remembers the first.
  const { scores } = await client.scoring.ingest({
    observations: ["other", BED].flatMap((to) => readings(to, clock(), { HEART_RATE: 80 })),
  });
  expect(scores.map(({ encounterId }) => encounterId)).toEqual(["other"]);
});

test("a held item waits for its own patient, though another is admitted to the bed that it names", async () => {
  const { client, clock } = await openHospital();
  await client.ingest({ observations: readings({ ...BED, patientId: "p" }, clock(), { POTASSIUM: 7 }) });
  await client.encounters.admitEncounter({ encounterId: "of q", patientId: "q", ...BED });
  await client.encounters.admitEncounter({ encounterId: "of p", patientId: "p", wardId: "south" });
  expect((await client.scoring.listAlerts({})).alerts).toMatchObject([{ encounterId: "of p" }]);
});

test("an admission succeeds though its held items cannot be filed at once, and they are filed after it", async () => {
  const { client, clock } = await openHospital();
  await client.ingest({ observations: readings(BED, clock(), { POTASSIUM: 7 }) });
  const hasRoom = vi.spyOn(Intake.prototype, "hasRoomFor").mockReturnValueOnce(false);
  onTestFinished(() => hasRoom.mockRestore());
  await client.encounters.admitEncounter({ encounterId: "e", ...BED });
  await eventually(async () => (await client.scoring.listAlerts({})).alerts).toHaveLength(1);
});

test("one id that a request uses for many encounters goes to the first, and is a conflict for the rest", async () => {
  const { client, clock } = await openHospital();
  const observations = Array.from({ length: 50 }, (_, index) =>
    readings(`e${index}`, clock(), { HEART_RATE: 70 }, { id: "1" }),
  ).flat();
  const { scores, rejections } = await client.scoring.ingest({ observations });
  expect(scores).toMatchObject([{ encounterId: "e0" }]);
  expect(rejections).toMatchObject(Array(49).fill({ field: "id", reason: RejectionReason.CONFLICT }));
});

test("rejected items outlast a failed write", async () => {
  const { client, clock } = await openHospital();
  const add = vi.spyOn(PostgresRejections.prototype, "add");
  onTestFinished(() => add.mockRestore());
  add.mockRejectedValueOnce(new Refusal("unavailable", "away"));
  await client.ingest({ observations: readings("e", clock(), { SPO2: 970 }) });
  await eventually(() => add.mock.calls.length).toBe(2);
  expect((await client.scoring.listRejections({})).items).toHaveLength(1);
});

test("a page token with a time that PostgreSQL cannot hold is refused as invalid", async () => {
  const { client, admit } = await openHospital();
  await admit("e", "north");
  const pageToken = Buffer.from(JSON.stringify([-2.8e14, 0])).toString("base64url");
  const refusal = await refusalOf(client.encounters.listObservations({ encounterId: "e", pageToken }));
  expect(refusal?.code).toBe(Code.InvalidArgument);
});

test("a reply that holds a patient's scores or alerts is in the access log", async () => {
  const { client, clock } = await openHospital({ adminKey: ADMIN_KEY });
  const send = (encounterId: string, POTASSIUM: number) =>
    client.scoring.ingest({ observations: readings(encounterId, clock(), { POTASSIUM }), omitScores: true });
  await send("alerted", 7);
  for (const encounterId of ["quiet", "retracted", "from", "to"]) await send(encounterId, 4);
  const reason = "wrong label";
  await client.encounters.retractObservation({ observationId: observationId("retracted", 1), reason });
  await client.encounters.moveObservation({
    observationId: observationId("from", 1),
    toEncounterId: "to",
    reason,
  });
  const { entries } = await client.access.listAccessLog({});
  expect(entries.map(({ subject }) => subject).sort()).toEqual(["alerted", "from", "retracted", "to"]);
});
