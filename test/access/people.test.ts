import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AccessService, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { EncounterService } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { PolicyService } from "../../gen/ts/wardwatch/v1/policy_service_pb.js";
import { RotaService } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { ScoringService } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { Escalation, MovementKind } from "../../src/client/index.js";
import { type IdentityProvider, startIdentityProvider } from "../support/identity-provider.js";
import { MINUTE, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";
import { outcome } from "../transport/fixtures.js";
import { ADMIN_KEY } from "./fixtures.js";
import { PUBLIC_URL, Visitor } from "./visitor.js";

const reason = "a test";
let provider: IdentityProvider;
let hospital: Hospital;

beforeAll(async () => {
  provider = await startIdentityProvider([PUBLIC_URL]);
  hospital = await startHospital({ adminKey: ADMIN_KEY, signIn: provider.settingsFor(PUBLIC_URL) });
});
afterAll(async () => {
  await hospital.stop();
  provider.stop();
  expect(hospital.first.errors).toEqual([]);
});

async function signedIn(id: string, name: string, ...groups: string[]) {
  provider.setPerson(id, name, ...groups);
  const visitor = new Visitor();
  await visitor.signIn(hospital.first, id);
  return {
    access: visitor.client(AccessService, hospital.first),
    encounters: visitor.client(EncounterService, hospital.first),
    policy: visitor.client(PolicyService, hospital.first),
    rota: visitor.client(RotaService, hospital.first),
    scoring: visitor.client(ScoringService, hospital.first),
  };
}

test("a clinician on one ward who reads another can act on the first alone", async () => {
  const { access, encounters, rota, scoring } = await signedIn(
    "n1",
    "Ada Obi",
    "Ward A Nurses",
    "Ward B Readers",
  );
  const found = {};
  for (const wardId of ["A", "B", "C"]) {
    const encounterId = `on ${wardId}`;
    const observations = readings({ encounterId, wardId }, hospital.clock() - MINUTE, { HEART_RATE: 180 });
    const { id: alertId, version } = (await hospital.client.scoring.ingest({ observations })).alerts[0]!;
    const wardIds = [wardId];
    const endsAt = timestampFromMs(hospital.clock() + 60 * MINUTE);
    const reads = [
      await outcome(scoring.getScores({ encounterId })),
      await outcome(rota.listShifts({ wardIds })),
    ];
    const acts = [
      await outcome(rota.takeShift({ wardIds, level: Escalation.NURSE, endsAt })),
      await outcome(scoring.acceptAlert({ alertId, version })),
      await outcome(scoring.declineAlert({ alertId, version, reason })),
      await outcome(scoring.acknowledgeAlert({ alertId, version })),
      await outcome(encounters.updateEncounter({ encounterId, pregnant: true })),
    ];
    found[wardId] = [reads, acts].map((each) =>
      [...new Set(each.map((one) => one.replace(/:.*/s, "")))].join(),
    );
  }
  const denied = "PermissionDenied";
  expect(found).toEqual({ A: ["ok", "ok"], B: ["ok", denied], C: [denied, denied] });
  expect((await encounters.listBoard({})).entries.map(({ encounterId }) => encounterId).sort()).toEqual([
    "on A",
    "on B",
  ]);
  expect(await access.getCaller({})).toMatchObject({
    roles: [Role.READ],
    wardIds: ["A", "B"],
    grants: [
      { role: Role.INGEST, wardIds: ["A"] },
      { role: Role.READ, wardIds: ["A", "B"] },
      { role: Role.CLINICIAN, wardIds: ["A"] },
    ],
  });
});

test("every record of an action has the person's name beside their id", async () => {
  const { access, encounters, policy, scoring } = await signedIn("d7", "Dr Zoë Park", "Informatics");
  const by = { actor: "d7", actorName: "Dr Zoë Park" };
  const encounterId = "named";
  await scoring.ingest({
    observations: readings({ encounterId, wardId: "D" }, hospital.clock(), { HEART_RATE: 180 }),
  });
  await encounters.reportMovement({ kind: MovementKind.ADMIT, encounterId, wardId: "D", bed: "1" });
  const { alert } = await scoring.raiseConcern({ encounterId, reason });
  expect(alert?.message).toBe("Concern raised by Dr Zoë Park: a test");
  expect((await scoring.reviewPatient({ encounterId, note: reason })).review?.set).toMatchObject(by);
  expect((await scoring.closeAlert({ alertId: alert!.id, reason })).alert?.closed).toMatchObject(by);
  await encounters.admitEncounter({ encounterId: "next", wardId: "D", bed: "1" });
  const { entries } = await encounters.getTimeline({ encounterId });
  const actions = entries.flatMap(({ entry }) => (entry.case === "action" ? entry.value : []));
  expect(actions.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["observe", "concern", "review", "close-alert", "admit", "vacate"]),
  );
  for (const action of actions) expect(action.by, action.kind).toMatchObject(by);

  const { yaml, revision } = (await policy.getPolicy({})).policy!;
  await policy.updatePolicy({ yaml: `${yaml}\n# Reviewed.\n`, baseRevision: revision, reason });
  expect((await policy.listPolicyRevisions({})).policies[0]?.created).toMatchObject(by);
  const { key } = await access.createKey({ name: "wall", roles: [Role.READ] });
  expect(key).toMatchObject({ createdBy: by.actor, createdByName: by.actorName });
  await access.revokeKey({ key: "wall" });
  const log = await access.listAccessLog({ actor: by.actor });
  expect(log.entries.length).toBeGreaterThan(3);
  for (const entry of log.entries)
    expect(entry).toMatchObject({ ...by, credential: expect.stringMatching(/^sign-in:/) });
});

test("a paging system's reply says how the alert stands, and nothing of the patient", async () => {
  const stay = { encounterId: "paged", patientId: "MRN-4711", wardId: "E" };
  const observations = readings(stay, hospital.clock(), { HEART_RATE: 180 });
  const { id: alertId, version } = (await hospital.client.scoring.ingest({ observations })).alerts[0]!;
  const { secret } = await hospital.client.access.createKey({ name: "bleeps", roles: [Role.PAGER] });
  const pager = new Visitor().client(ScoringService, hospital.first, { authorization: `Bearer ${secret}` });
  const answer = { alertId, version, onBehalfOf: "dev" };
  const { alert: hidden } = await pager.acceptAlert(answer);
  expect(hidden).toMatchObject({ id: alertId, accepted: { actor: "dev" }, message: "", patientId: "" });
  expect(hidden?.evidence).toBeUndefined();
  const { alert: whole } = await hospital.client.scoring.acknowledgeAlert(answer);
  expect(whole).toMatchObject({ message: expect.stringContaining("180"), patientId: stay.patientId });
});
