import { afterAll, beforeAll, expect, it } from "vitest";
import { messageOf } from "../../src/client/display/alerts.js";
import {
  Code,
  ConnectError,
  connect,
  RefusalDetailSchema,
  RefusalReason,
  Role,
  Severity,
} from "../../src/client/index.js";
import { HOUR, MINUTE, readings } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";

let hospital: Hospital;
let other: Replica;
beforeAll(async () => {
  hospital = await startHospital({ adminKey: crypto.randomUUID() });
  other = await hospital.addReplica();
});
afterAll(async () => {
  expect(hospital.first.errors).toEqual([]);
  await hospital.stop();
});

const admit = (encounterId: string) =>
  hospital.client.encounters.admitEncounter({ encounterId, wardId: "a" });

async function potassium(encounterId: string, POTASSIUM: number) {
  await hospital.advance(1000);
  const observations = readings(encounterId, hospital.clock(), { POTASSIUM });
  const [{ id: alertId, version }] = (await hospital.client.ingest({ observations })).alerts;
  return { alertId, version };
}

async function timeline(encounterId: string) {
  const { entries } = await hospital.client.encounters.getTimeline({ encounterId });
  const of = (kind) => entries.flatMap(({ entry }) => (entry.case === kind ? [entry.value] : []));
  const events = of("alertEvent");
  return {
    events,
    pages: events.filter(({ notify }) => notify).length,
    actions: of("action").map(({ kind }) => kind),
  };
}

const refusalOf = (call: Promise<unknown>) =>
  call.then(
    () => "accepted",
    (error) => ({ code: error.code, ...ConnectError.from(error).findDetails(RefusalDetailSchema)[0] }),
  );

async function clientWith(name: string, roles: Role[]) {
  const { secret } = await hospital.client.access.createKey({ name, roles, wardIds: ["a"] });
  return connect({ address: hospital.first.address, token: secret });
}

const ANSWERS = {
  acknowledge: (_, seen) => hospital.client.scoring.acknowledgeAlert(seen),
  accept: (_, seen) => hospital.client.scoring.acceptAlert(seen),
  decline: (_, seen) => hospital.client.scoring.declineAlert({ ...seen, reason: "Busy" }),
  close: (_, seen) => hospital.client.scoring.closeAlert({ ...seen, reason: "Haemolysed" }),
  review: (encounterId, seen) =>
    hospital.client.scoring.reviewPatient({ encounterId, note: "Insulin", seen: { alerts: [seen] } }),
};

it.each(Object.entries(ANSWERS))(
  "records the words that were seen, and refuses the old ward: %s",
  async (id, answer) => {
    await admit(id);
    const seen = await potassium(id, 6.1);
    // A review is refused for any rise.
    await potassium(id, id === "review" ? 6.05 : 6.3);
    await answer(id, seen);
    const { events } = await timeline(id);
    expect(messageOf(events.at(-1))).toMatch(/^Potassium 6.1 .* by then become: Potassium 6.(3|05) /);

    const encounterId = `${id} moved`;
    await admit(encounterId);
    const before = await potassium(encounterId, 6.1);
    await hospital.client.encounters.transferEncounter({ encounterId, wardId: "b" });
    expect(await refusalOf(answer(encounterId, before))).toMatchObject({
      code: Code.FailedPrecondition,
      reason: RefusalReason.MOVED,
      name: "b",
    });
    expect((await timeline(encounterId)).actions).toEqual(["admit", "transfer"]);
  },
);

it("finds the words that were seen behind many later versions", async () => {
  await admit("long");
  const seen = await potassium("long", 6.9);
  for (let step = 0; step < 60; step++) await potassium("long", 6.2 + (step % 2) / 10);
  const { alert } = await hospital.client.scoring.acknowledgeAlert(seen);
  expect(alert.version).toBeGreaterThan(seen.version + 50);
  expect(alert.acknowledged.seenMessage).toMatch(/^Potassium 6.9 /);
});

it("refuses a review from the old ward of a patient who has no alerts", async () => {
  await admit("well");
  await hospital.client.encounters.transferEncounter({ encounterId: "well", wardId: "b" });
  const review = { encounterId: "well", note: "Home soon", seen: { wardId: "a" } };
  expect(await refusalOf(hospital.client.scoring.reviewPatient(review))).toMatchObject({
    reason: RefusalReason.MOVED,
  });
});

it("keeps what was seen from a paging system, which may not read patients", async () => {
  await admit("paged");
  const seen = await potassium("paged", 6.1);
  await potassium("paged", 6.3);
  const pager = await clientWith("pager", [Role.PAGER]);
  const { alert } = await pager.scoring.acknowledgeAlert({ ...seen, onBehalfOf: "ann" }).finally(pager.close);
  expect(alert.acknowledged).toMatchObject({ actor: "ann", seenMessage: "" });
});

it("pages once for a concern that is retried on another replica, hours after it was closed", async () => {
  await admit("closed");
  const request = { encounterId: "closed", reason: "Grey", requestId: "1" };
  const { alert } = await hospital.client.scoring.raiseConcern(request);
  await hospital.client.scoring.closeAlert({ alertId: alert.id, reason: "Seen" });
  await hospital.advance(3 * HOUR);
  await other.client.scoring.raiseConcern(request);
  const { events, actions } = await timeline("closed");
  expect(actions).toEqual(["admit", "concern", "close-alert"]);
  expect(events.filter(({ notify, alert }) => notify && alert.rule === "concern")).toHaveLength(1);
});

it("adds the words of an edited retry with no page, unless it is more urgent or nobody would read them", async () => {
  const { scoring } = hospital.client;
  await admit("edited");
  const raise = (reason, more = {}) =>
    other.client.scoring.raiseConcern({ encounterId: "edited", reason, requestId: "1", ...more });
  const { alert: first } = await raise("Grey");
  const { alert } = await raise("Grey and clammy");
  expect(alert.message).toMatch(
    /^Concern reworded by admin-key: Grey and clammy \| Concern raised by admin-key: Grey$/,
  );
  const acknowledge = ({ id, version }) => scoring.acknowledgeAlert({ alertId: id, version });
  expect(await refusalOf(acknowledge(first))).toMatchObject({ reason: RefusalReason.WORSENED });
  await acknowledge(alert);
  expect(await refusalOf(raise("Stridor"))).toMatchObject({ reason: RefusalReason.CONCERN_ANSWERED });
  expect((await timeline("edited")).pages).toBe(1);
  await raise("Stridor", { severity: Severity.CRITICAL });
  expect((await timeline("edited")).pages).toBe(2);
});

it("pages with every open concern in full, and refuses none for their number", async () => {
  await admit("many");
  const raise = (reason) => hospital.client.raiseConcern({ encounterId: "many", reason });
  const long = "x".repeat(2000);
  await raise(long);
  await raise("Second");
  expect((await timeline("many")).events.at(-1)).toMatchObject({
    notify: true,
    alert: { message: expect.stringMatching(`: Second \\| Concern raised by admin-key: ${long}$`) },
  });
  expect(await refusalOf(raise(`${long}x`))).toMatchObject({
    reason: RefusalReason.TOO_LONG,
    field: "reason",
    maxCharacters: 2000,
  });
  for (let number = 3; number <= 21; number++) await raise(`Number ${number}`);
  const parts = (await raise("Last")).alert.message.split(" | ");
  expect(parts).toHaveLength(21);
  expect(parts.slice(-2)).toEqual([
    expect.stringMatching(/Number 3$/),
    "Earlier concerns are in the timeline",
  ]);
});

it("does not let a retry end a later review", async () => {
  const { scoring, encounters } = hospital.client;
  const encounterId = "reviewed";
  await admit(encounterId);
  await scoring.reviewPatient({ encounterId, note: "First" });
  await scoring.endReview({ encounterId, requestId: "1" });
  await hospital.advance(MINUTE);
  await scoring.reviewPatient({ encounterId, note: "Second" });
  await other.client.scoring.endReview({ encounterId, requestId: "1" });
  expect((await encounters.getEncounter({ encounterId })).entry.encounter.review.set.reason).toBe("Second");
});

it("answers a retry after the patient has left the caller's ward, and shows nothing of them", async () => {
  await admit("left");
  const nurse = await clientWith("nurse", [Role.CLINICIAN]);
  const request = { ...(await potassium("left", 6.1)), requestId: "1" };
  await nurse.acknowledge(request);
  await hospital.client.encounters.transferEncounter({ encounterId: "left", wardId: "b" });
  expect((await nurse.acknowledge(request)).alert).toMatchObject({ message: "", wardId: "" });
  expect(await refusalOf(nurse.acknowledge({ ...request, requestId: "2" }))).toMatchObject({
    reason: RefusalReason.WARD_NOT_COVERED,
  });
  nurse.close();
  expect((await timeline("left")).actions).toEqual(["admit", "acknowledge", "transfer"]);
});
