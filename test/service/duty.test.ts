import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { FidelityTally } from "../../src/backtest/fidelity.js";
import { historyOf } from "../../src/backtest/journal.js";
import { playHistory } from "../../src/backtest/play-history.js";
import { AlertEventKind, Code, Escalation, NoResponder, PageReason, Role } from "../../src/client/index.js";
import { JournalReader } from "../../src/postgres/journal.js";
import { rowsOf, wardwatch } from "../cli/run.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, MINUTE, readings, SECOND } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";
import { ADMIN_KEY, refusalOf, signIn } from "../wards/fixtures.js";

const { NURSE, DOCTOR, RAPID_RESPONSE } = Escalation;

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital({ adminKey: ADMIN_KEY, heartbeatMs: 100 });
});
afterAll(async () => {
  await hospital.stop();
  expect(hospital.first.errors).toEqual([]);
});

/** Each test has a ward of its own, with one patient of the same name. */
async function staff(
  wardId: string,
  ...people: [name: string, level: Escalation, from?: number, until?: number][]
) {
  const at = (ms: number) => timestampFromMs(hospital.clock() + ms);
  const shifts = people.map(([name, level, from = 0, until = 8 * HOUR]) => ({
    ...{ personId: name.toLowerCase(), name, contact: `bleep ${name}`, level },
    ...{ wardIds: [wardId], startsAt: at(from), endsAt: at(until) },
  }));
  expect((await hospital.client.rota.setShifts({ shifts })).rejections).toEqual([]);
}

async function alarm(wardId: string, values: Record<string, number> = { POTASSIUM: 7 }) {
  const observations = readings({ encounterId: wardId, wardId }, hospital.clock(), values);
  const { alerts } = await hospital.client.scoring.ingest({ observations });
  const [first, ...companions] = alerts.map(({ id, version }) => ({ alertId: id, version }));
  return { ...first!, companions };
}

async function command(...args: string[]) {
  const { status, stdout, stderr } = await wardwatch(
    ...args,
    "--address",
    hospital.first.address,
    "--token",
    ADMIN_KEY,
  );
  expect(status, stderr).toBe(0);
  return stdout;
}

const namesOf = ({ recipients }) => recipients.map(({ name }) => name).join();

test("a paging system answers for the doctor on duty, and the timeline and the report show it all", async () => {
  await staff("a", ["Ann", NURSE], ["Dev", DOCTOR], ["Dia", DOCTOR]);
  const listener = await listenTo(hospital.client, { wardIds: ["a"], name: "bleeps" });
  const page = await alarm("a", { POTASSIUM: 7, SODIUM: 115 });
  await eventually(() => listener.events().length).toBe(2);
  expect(listener.events().find(({ notify }) => notify)!.recipients).toContainEqual(
    expect.objectContaining({ personId: "dev", name: "Dev", level: DOCTOR, contact: "bleep Dev" }),
  );
  await hospital.advance(2 * SECOND);
  const { cursor } = listener.messages.findLast(({ cursor }) => cursor)!;
  await hospital.client.scoring.confirmEvents({ name: "bleeps", cursor });

  const { scoring } = await signIn(hospital.first, Role.PAGER, ["a"], "switchboard");
  await hospital.advance(SECOND);
  await scoring.declineAlert({ ...page, onBehalfOf: "dia", reason: "In theatre" });
  const { alert, companions } = await scoring.acceptAlert({ ...page, onBehalfOf: "dev" });
  expect([alert, ...companions]).toMatchObject(
    Array(2).fill({
      accepted: { actor: "dev", actorName: "Dev", via: "switchboard" },
      declined: [{ actor: "dia" }],
    }),
  );
  expect(timestampMs(alert!.escalationHeldUntil!)).toBe(hospital.clock() + 10 * MINUTE);
  expect((await scoring.acceptAlert({ ...page, onBehalfOf: "dev" })).alert!.version).toBe(alert!.version);
  expect(await command("board", "--ward", "a")).toContain("accepted by Dev through switchboard");
  await hospital.advance(9 * MINUTE);
  await scoring.acknowledgeAlert({ ...page, onBehalfOf: "dev", note: "Treating" });

  expect(await command("timeline", "a")).toMatch(
    new RegExp(
      [
        "paged doctor: new, to D.., D.., Ann",
        "bleeps handled",
        "declined by Dia through switchboard: In theatre",
        "accepted by Dev through switchboard, no escalation before",
        "acknowledge by Dev through switchboard: Treating",
      ].join(".*"),
      "s",
    ),
  );
  await hospital.advance(SECOND);
  const { reach, people } = await hospital.client.reports.getReport({ wardIds: ["a"] });
  expect(reach.find(({ wardId }) => wardId === "a")).toMatchObject({
    ...{ pages: 1, named: 1, noResponder: 0, delivered: 1, refused: 0, medianDeliverySeconds: 2 },
    ...{ accepted: 1, declined: 1, acknowledged: 1, onBehalf: 3 },
  });
  expect(people).toMatchObject([
    { name: "Dev", pages: 1, accepted: 1, declined: 0, acknowledged: 1 },
    { name: "Dia", pages: 1, accepted: 0, declined: 1, acknowledged: 0 },
    { name: "Ann", pages: 1, accepted: 0, declined: 0, acknowledged: 0 },
  ]);
});

test("of two who accept at once on different replicas, one has it and the other is told who", async () => {
  await staff("b", ["Dev", DOCTOR], ["Dia", DOCTOR]);
  const second = await hospital.addReplica();
  onTestFinished(second.stop);
  const page = await alarm("b");
  const refusals = await Promise.all([
    refusalOf(hospital.client.scoring.acceptAlert({ ...page, onBehalfOf: "dev" })),
    refusalOf(second.client.scoring.acceptAlert({ ...page, onBehalfOf: "dia" })),
  ]);
  const { alert } = await hospital.client.scoring.getAlert(page);
  expect(refusals.filter(Boolean)).toMatchObject([
    {
      code: Code.FailedPrecondition,
      rawMessage: `${alert!.accepted!.actorName} has already accepted this alert`,
    },
  ]);
});

test("only a paging system speaks for a person, and it must say for whom", async () => {
  const page = await alarm("c");
  const pager = (await signIn(hospital.first, Role.PAGER)).scoring;
  const clinician = (await signIn(hospital.first, Role.CLINICIAN)).scoring;
  const refusals = await Promise.all(
    [
      pager.acknowledgeAlert(page),
      pager.acceptAlert({ ...page, onBehalfOf: "wardwatch" }),
      pager.acceptAlert({ ...page, onBehalfOf: "a\nb" }),
      pager.acceptAlert({ ...page, onBehalfOf: "dev", version: 0 }),
      pager.declineAlert({ ...page, onBehalfOf: "dev", reason: " " }),
      pager.declineAlert({ ...page, onBehalfOf: "dev", reason: "x".repeat(501) }),
      clinician.acceptAlert({ ...page, onBehalfOf: "dev" }),
    ].map(refusalOf),
  );
  expect(refusals.map((error) => `${Code[error!.code]} ${error!.rawMessage.split(/[: ]/)[0]}`)).toEqual([
    ...Array(3).fill("InvalidArgument on_behalf_of"),
    "InvalidArgument version",
    ...Array(2).fill("InvalidArgument reason"),
    "PermissionDenied on_behalf_of",
  ]);
  const { alert } = await pager.acceptAlert({ ...page, onBehalfOf: "locum" });
  expect(alert).toMatchObject({ version: 2, recipients: [], accepted: { actor: "locum", actorName: "" } });
});

test("pages follow the rota as it changes, and a backtest gives the same", async () => {
  await staff("d", ["Ann", NURSE], ["Night", DOCTOR, 0, 2 * MINUTE], ["Day", DOCTOR, 2 * MINUTE]);
  const listener = await listenTo(hospital.client, { wardIds: ["d"] });
  const { alertId } = await alarm("d");
  await hospital.advance(MINUTE);
  await command("accept", alertId, "--on-behalf-of", "night");
  await hospital.advance(2 * MINUTE);
  expect(await command("decline", alertId, "--on-behalf-of", "day", "--reason", "Busy")).toContain(
    "no responder: all have declined",
  );
  expect(rowsOf(await command("alerts", "d", "--format", "csv"))).toMatchObject([
    { recipients: "Day, Ann", no_responder: "all-declined" },
  ]);
  const [snapshot] = (await listenTo(hospital.client, { wardIds: ["d"] })).messages;
  expect(snapshot!.message.value.pages.map(namesOf)).toEqual(["Day,Ann"]);
  await hospital.advance(MINUTE);
  await staff("d", ["Rex", RAPID_RESPONSE]);

  const pages = () => listener.events().filter(({ notify }) => notify);
  await eventually(() =>
    pages().map((page) => [
      AlertEventKind[page.kind],
      PageReason[page.reason],
      namesOf(page),
      page.alert!.noResponder,
    ]),
  ).toEqual([
    ["RAISED", "NEW", "Night,Ann", NoResponder.UNSPECIFIED],
    ["REASSIGNED", "SHIFT_CHANGE", "Day", NoResponder.UNSPECIFIED],
    ["ESCALATED", "DECLINED", "Day,Ann", NoResponder.ALL_DECLINED],
    ["REASSIGNED", "SHIFT_CHANGE", "Rex", NoResponder.UNSPECIFIED],
  ]);

  await hospital.advance(6 * MINUTE);
  const reader = await JournalReader.open(hospital.stores.databaseUrl);
  onTestFinished(() => reader.close());
  const history = historyOf((await reader.read("d"))!, hospital.clock() + 1);
  const fidelity = new FidelityTally();
  fidelity.add(
    playHistory(history, { policy: undefined, acknowledgeAfterMs: undefined }, {}),
    history.recorded!,
    {},
  );
  expect(fidelity.summary()).toMatchObject({ divergences: [], eventsCompared: 7 });
});
