import { readdirSync } from "node:fs";
import type { DescService } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { RejectionSchema } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { serveApi } from "../../src/api/access/serve-api.js";
import {
  connect,
  Escalation,
  MovementKind,
  RejectionReason,
  Role,
  type WardwatchClient,
} from "../../src/client/index.js";
import { resource } from "../integrations/fixtures.js";
import { HOUR, MINUTE, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";
import { ADMIN_KEY } from "./fixtures.js";

// Only to learn which routes the real service was given.
vi.mock("../../src/api/access/serve-api.js", { spy: true });

const WARD = "7b";
const OTHER_WARD = "icu";
const ROLES = {
  ingest: Role.INGEST,
  read: Role.READ,
  clinician: Role.CLINICIAN,
  admin: Role.ADMIN,
  pager: Role.PAGER,
  metrics: Role.METRICS,
};
const ANY = Object.keys(ROLES);
const INGEST_OR_READ = ["ingest", "read", "clinician", "admin"];
const INGEST = ["ingest", "clinician", "admin"];
const READ = ["read", "clinician", "admin"];
const CLINICIAN = ["clinician", "admin"];
const ANSWER = ["clinician", "admin", "pager"];
const ADMIN = ["admin"];
const reason = "a test";

type Outcome = "allowed" | "denied" | "hidden" | "unauthenticated";

interface Caller {
  name: string;
  role?: string;
  ward?: string;
  token?: string;
  client: WardwatchClient;
}

type Scene = Awaited<ReturnType<typeof newScene>>;

interface Row {
  roles: string[] | "public";
  /** For a credential of another ward. Default: denied. */
  elsewhere?: Outcome;
  /** Denied to any credential that is limited to wards. */
  allWards?: true;
  /** A valid request about WARD. It gives false if the answer leaves out what it asked for. */
  call(client: WardwatchClient, scene: Scene, caller: Caller): Promise<unknown>;
}

let hospital: Hospital;
let admin: WardwatchClient;
const callers = new Map<string, Caller>();
let scenes = 0;

beforeAll(async () => {
  hospital = await startHospital({ adminKey: ADMIN_KEY });
  admin = hospital.client;
  const add = (caller: Omit<Caller, "client">) =>
    callers.set(caller.name, {
      ...caller,
      client: connect({ address: hospital.first.address, token: caller.token }),
    });
  add({ name: "nobody" });
  add({ name: "stranger", token: "not-a-key-of-this-service-at-all" });
  for (const ward of [OTHER_WARD, WARD, undefined]) {
    for (const role of ANY) {
      const name = `${role} of ${ward ?? "all"}`;
      const { secret } = await admin.access.createKey({
        name,
        roles: [ROLES[role]],
        wardIds: ward ? [ward] : [],
      });
      add({ name, role, ward, token: secret });
    }
  }
});
afterAll(async () => {
  for (const { client } of callers.values()) client.close();
  await hospital.stop();
  expect(hospital.first.errors).toEqual([]);
});

/** A patient of WARD with an open alert. */
async function newScene() {
  const encounterId = `e${++scenes}`;
  const now = hospital.clock();
  const observations = readings({ encounterId, wardId: WARD, patientId: encounterId }, now - MINUTE, {
    HEART_RATE: 180,
  });
  const { alerts, scores } = await admin.scoring.ingest({ observations });
  const { observationId } = scores[0]!.news2!.parts.flatMap((part) => part.readings)[0]!;
  const next = readings(encounterId, now, { RESP_RATE: 16 });
  return { encounterId, alertId: alerts[0]!.id, version: alerts[0]!.version, observationId, next, now };
}

function answerOf({ alertId, version }: Scene, { role }: Caller) {
  return { alertId, version, onBehalfOf: role === "pager" ? "dr-a" : "" };
}

/** It begins tomorrow, so that it changes nobody's pages in these tests. */
function laterShift({ now }: Scene) {
  const [startsAt, endsAt] = [24, 30].map((hours) => timestampFromMs(now + hours * HOUR));
  return { personId: "someone", level: Escalation.NURSE, wardIds: [WARD], startsAt, endsAt };
}

async function first<Message>(open: (options: { signal: AbortSignal }) => AsyncIterable<Message>) {
  const abort = new AbortController();
  try {
    for await (const message of open(abort)) return message;
    throw new Error("the stream ended with no message");
  } finally {
    abort.abort();
  }
}

/** A name belongs to whoever made it, so the caller makes it if it can. */
async function subscription({ encounterId: name }: Scene, owner: Caller | undefined) {
  const own = owner?.role && READ.includes(owner.role) && owner.ward !== OTHER_WARD;
  const { scoring } = own ? owner.client : admin;
  const ownName = `${name} ${own ? owner.name : ""}.`;
  const { cursor } = await first((options) =>
    scoring.subscribeAlerts({ name: ownName, wardIds: [WARD] }, options),
  );
  return { name: ownName, cursor };
}

const wardKey = async (name: string, client = admin) =>
  (await client.access.createKey({ name: `${name} ${++scenes}`, roles: [Role.READ], wardIds: [WARD] })).key!;

async function refusedMessage() {
  await http(callers.get("ingest of all")!, "POST", "/fhir", {}, [400]);
  return { id: (await admin.feeds.listRefusedMessages({})).messages[0]!.id };
}

const RPCS: Record<string, Row> = {
  Ingest: { roles: INGEST, call: (c, s) => c.scoring.ingest({ observations: s.next }) },
  IngestStream: {
    roles: INGEST,
    async call(c, s) {
      const requests = (async function* () {
        yield { sequence: 1n, observations: s.next };
      })();
      const { accepted, rejections } = await first((options) => c.scoring.ingestStream(requests, options));
      if (rejections[0]?.reason === RejectionReason.FORBIDDEN)
        throw new ConnectError("", Code.PermissionDenied);
      return accepted === 1;
    },
  },
  Calculate: {
    roles: INGEST_OR_READ,
    elsewhere: "allowed",
    call: (c, s) => c.scoring.calculate({ observations: s.next }),
  },
  GetScores: { roles: READ, call: (c, { encounterId }) => c.scoring.getScores({ encounterId }) },
  ListScores: { roles: READ, call: (c, { encounterId }) => c.scoring.listScores({ encounterId }) },
  ListScoreDefinitions: {
    roles: INGEST_OR_READ,
    elsewhere: "allowed",
    call: (c) => c.scoring.listScoreDefinitions({}),
  },
  ListCodes: { roles: INGEST_OR_READ, elsewhere: "allowed", call: (c) => c.scoring.listCodes({}) },
  ListSamples: {
    roles: READ,
    call: (c, { encounterId, now }) =>
      c.scoring.listSamples({ encounterId, code: "HEART_RATE", since: timestampFromMs(now - MINUTE) }),
  },
  ListRejections: { roles: READ, allWards: true, call: (c) => c.scoring.listRejections({}) },
  GetAlert: { roles: READ, call: (c, { alertId }) => c.scoring.getAlert({ alertId }) },
  ListAlerts: { roles: READ, call: (c) => c.scoring.listAlerts({ wardIds: [WARD], pageSize: 1 }) },
  AcknowledgeAlert: {
    roles: ANSWER,
    call: (c, scene, caller) => c.scoring.acknowledgeAlert(answerOf(scene, caller)),
  },
  AcceptAlert: { roles: ANSWER, call: (c, scene, caller) => c.scoring.acceptAlert(answerOf(scene, caller)) },
  DeclineAlert: {
    roles: ANSWER,
    call: (c, scene, caller) => c.scoring.declineAlert({ ...answerOf(scene, caller), reason }),
  },
  CloseAlert: { roles: CLINICIAN, call: (c, { alertId }) => c.scoring.closeAlert({ alertId, reason }) },
  LiftSuppression: {
    roles: CLINICIAN,
    async call(c, { alertId }) {
      const { version } = (await admin.scoring.getAlert({ alertId })).alert!;
      await admin.scoring.acknowledgeAlert({
        alertId,
        version,
        suppressFor: { seconds: 600n },
        note: reason,
      });
      return c.scoring.liftSuppression({ alertId, reason });
    },
  },
  RaiseConcern: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.scoring.raiseConcern({ encounterId, reason }),
  },
  ReviewPatient: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.scoring.reviewPatient({ encounterId, note: reason }),
  },
  EndReview: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.scoring.endReview({ encounterId, reason }),
  },
  SubscribeAlerts: {
    roles: READ,
    call: (c, s) =>
      first((options) =>
        c.scoring.subscribeAlerts({ wardIds: [WARD], encounterIds: [s.encounterId] }, options),
      ),
  },
  ConfirmEvents: {
    roles: READ,
    call: async (c, s, caller) => c.scoring.confirmEvents(await subscription(s, caller)),
  },
  ListSubscriptions: {
    roles: READ,
    elsewhere: "hidden",
    async call(c, s) {
      const { name } = await subscription(s, undefined);
      return (await c.scoring.listSubscriptions({})).subscriptions.some((each) => each.name === name);
    },
  },
  DeleteSubscription: {
    roles: READ,
    call: async (c, s, caller) =>
      c.scoring.deleteSubscription({ name: (await subscription(s, caller)).name }),
  },

  AdmitEncounter: {
    roles: INGEST,
    call: (c, s) => c.encounters.admitEncounter({ encounterId: `new ${s.encounterId}`, wardId: WARD }),
  },
  UpdateEncounter: {
    roles: INGEST,
    call: (c, { encounterId }) => c.encounters.updateEncounter({ encounterId, pregnant: true }),
  },
  TransferEncounter: {
    roles: INGEST,
    call: (c, { encounterId }) => c.encounters.transferEncounter({ encounterId, wardId: OTHER_WARD }),
  },
  DischargeEncounter: {
    roles: INGEST,
    call: (c, { encounterId }) => c.encounters.dischargeEncounter({ encounterId }),
  },
  UndoDischarge: {
    roles: INGEST,
    async call(c, { encounterId }) {
      await admin.encounters.dischargeEncounter({ encounterId });
      return c.encounters.undoDischarge({ encounterId, reason });
    },
  },
  ReportMovement: {
    roles: INGEST,
    call: (c, { encounterId }) => c.encounters.reportMovement({ kind: MovementKind.UPDATE, encounterId }),
  },
  GetEncounter: { roles: READ, call: (c, { encounterId }) => c.encounters.getEncounter({ encounterId }) },
  ListEncounters: {
    roles: READ,
    elsewhere: "hidden",
    call: async (c, s) =>
      (await c.encounters.listEncounters({ patientId: s.encounterId })).encounters.length > 0,
  },
  SearchEncounters: {
    roles: READ,
    elsewhere: "hidden",
    call: async (c, s) =>
      (await c.encounters.searchEncounters({ query: s.encounterId })).encounters.length > 0,
  },
  ListWards: {
    roles: READ,
    elsewhere: "hidden",
    call: async (c) => (await c.encounters.listWards({})).wards.some(({ wardId }) => wardId === WARD),
  },
  ListDestinations: { roles: READ, allWards: true, call: (c) => c.destinations.listDestinations({}) },
  TestDestination: {
    roles: ADMIN,
    allWards: true,
    // This hospital has no destinations, so a caller who is let in is told that.
    call: (c) =>
      c.destinations.testDestination({ name: "pager" }).catch((error) => {
        if (error.code !== Code.NotFound) throw error;
      }),
  },
  GetReport: { roles: READ, call: (c) => c.reports.getReport({ wardIds: [WARD] }) },
  ListObservations: {
    roles: READ,
    call: (c, { encounterId }) => c.encounters.listObservations({ encounterId }),
  },
  AmendObservation: {
    roles: CLINICIAN,
    call: (c, { observationId }) =>
      c.encounters.amendObservation({ observationId, result: { case: "value", value: 80 }, reason }),
  },
  RetractObservation: {
    roles: CLINICIAN,
    call: (c, { observationId }) => c.encounters.retractObservation({ observationId, reason }),
  },
  MoveObservation: {
    roles: CLINICIAN,
    call: async (c, { observationId }) =>
      c.encounters.moveObservation({ observationId, toEncounterId: (await newScene()).encounterId, reason }),
  },
  PauseMonitoring: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.encounters.pauseMonitoring({ encounterId, reason }),
  },
  ResumeMonitoring: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.encounters.resumeMonitoring({ encounterId, reason }),
  },
  EndMonitoring: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.encounters.endMonitoring({ encounterId, reason }),
  },
  SetComfortCare: {
    roles: CLINICIAN,
    call: (c, { encounterId, now }) =>
      c.encounters.setComfortCare({
        encounterId,
        mutedRules: ["news2"],
        reviewAt: timestampFromMs(now + HOUR),
        reason,
      }),
  },
  ListBoard: { roles: READ, call: (c) => c.encounters.listBoard({ wardIds: [WARD], pageSize: 1 }) },
  WatchBoard: {
    roles: READ,
    call: (c) => first((options) => c.encounters.watchBoard({ wardIds: [WARD] }, options)),
  },
  GetTimeline: { roles: READ, call: (c, { encounterId }) => c.encounters.getTimeline({ encounterId }) },

  GetPolicy: { roles: INGEST_OR_READ, elsewhere: "allowed", call: (c) => c.policy.getPolicy({}) },
  UpdatePolicy: {
    roles: ADMIN,
    allWards: true,
    async call(c) {
      const { yaml, revision } = (await admin.policy.getPolicy({})).policy!;
      return c.policy.updatePolicy({ yaml: `${yaml}\n# Reviewed.\n`, baseRevision: revision, reason });
    },
  },
  ListPolicyRevisions: { roles: READ, elsewhere: "allowed", call: (c) => c.policy.listPolicyRevisions({}) },
  GetWardLimits: { roles: READ, call: (c, { encounterId }) => c.policy.getWardLimits({ encounterId }) },
  SetPatientPolicy: {
    roles: CLINICIAN,
    call: (c, { encounterId }) => c.policy.setPatientPolicy({ encounterId, settings: "", reason }),
  },

  SetShifts: { roles: ADMIN, call: (c, s) => c.rota.setShifts({ shifts: [laterShift(s)] }) },
  EndRota: { roles: ADMIN, call: (c) => c.rota.endRota({ wardId: WARD, reason }) },
  ListShifts: { roles: [...READ, "pager"], call: (c) => c.rota.listShifts({ wardIds: [WARD] }) },
  ListRotaGaps: { roles: [...READ, "pager"], call: (c) => c.rota.listRotaGaps({ wardIds: [WARD] }) },
  TakeShift: { roles: CLINICIAN, call: (c, s) => c.rota.takeShift(laterShift(s)) },
  RemoveShift: {
    roles: CLINICIAN,
    async call(c, s) {
      const taken = await c.rota.takeShift(laterShift(s)).catch(() => admin.rota.takeShift(laterShift(s)));
      return c.rota.removeShift({ shiftId: taken.shifts[0]!.id });
    },
  },
  HandOverShift: {
    roles: CLINICIAN,
    async call(c, s, caller) {
      const id = `${caller.name} to hand over`;
      await admin.rota.setShifts({ shifts: [{ ...laterShift(s), id, personId: caller.name }] });
      return c.rota.handOverShift({ shiftId: id, toPersonId: "next", toName: "Next" });
    },
  },

  CreateKey: { roles: ADMIN, call: (c) => wardKey("made", c) },
  ListKeys: {
    roles: ADMIN,
    elsewhere: "hidden",
    call: async (c) => (await c.access.listKeys({})).keys.some(({ name }) => name === `read of ${WARD}`),
  },
  RevokeKey: {
    roles: ADMIN,
    elsewhere: "hidden",
    call: async (c) => c.access.revokeKey({ key: (await wardKey("revoked")).id }),
  },
  DryRun: {
    roles: INGEST,
    async call(c, s) {
      const requests = (async function* () {
        yield { step: { case: "ingest" as const, value: { observations: s.next } } };
      })();
      for await (const { message } of c.feeds.dryRun(requests)) {
        if (message.case === "ingested" && message.value.accepted === 0)
          throw new ConnectError("", Code.PermissionDenied);
      }
    },
  },
  ListFeeds: { roles: READ, allWards: true, call: (c) => c.feeds.listFeeds({}) },
  ListRefusedMessages: { roles: ADMIN, allWards: true, call: (c) => c.feeds.listRefusedMessages({}) },
  GetRefusedMessage: {
    roles: ADMIN,
    allWards: true,
    call: async (c) => c.feeds.getRefusedMessage(await refusedMessage()),
  },
  ResubmitMessage: {
    roles: ADMIN,
    allWards: true,
    call: async (c) => c.feeds.resubmitMessage(await refusedMessage()),
  },
  GetCaller: { roles: ANY, elsewhere: "allowed", call: (c) => c.access.getCaller({}) },
  ListAccessLog: { roles: ADMIN, allWards: true, call: (c) => c.access.listAccessLog({ pageSize: 1 }) },
};

const CODES = { 401: Code.Unauthenticated, 403: Code.PermissionDenied };

async function http({ token }: Caller, method: string, path: string, body?: object, statuses = [200, 201]) {
  const response = await fetch(hospital.first.url + path, {
    method,
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!statuses.includes(response.status))
    throw new ConnectError(text, CODES[response.status] ?? Code.Unknown);
}

const reading = ({ encounterId, now }: Scene) => resource(encounterId, now, "RESP_RATE", 16);
const transactionAt = (path: string): Row => ({
  roles: INGEST,
  call: (_, s, caller) =>
    http(caller, "POST", path, {
      resourceType: "Bundle",
      type: "transaction",
      entry: [{ resource: reading(s) }],
    }),
});
function writesOf(resourceType: string, fieldsOf: (scene: Scene) => object, row: Partial<Row> = {}) {
  const routes = [`POST /fhir/${resourceType}`, `PUT /fhir/${resourceType}`, `PUT /fhir/${resourceType}/*`];
  return Object.fromEntries(
    routes.map((route): [string, Row] => {
      const call: Row["call"] = (_, s, caller) => {
        const [method, path] = route.replace("*", s.encounterId).split(" ");
        const body = { resourceType, id: s.encounterId, ...fieldsOf(s) };
        return http(caller, method!, `${path}?identifier=${s.encounterId}`, body);
      };
      return [route, { roles: INGEST, call, ...row }];
    }),
  );
}
const publicRoutes = (routes: string[], statuses: number[]) =>
  Object.fromEntries(
    routes.map((route): [string, Row] => {
      const [method, path] = route.replace("*", "Device").split(" ");
      return [
        route,
        {
          roles: "public",
          call: (_client, _scene, caller) => http(caller, method!, path!, undefined, statuses),
        },
      ];
    }),
  );

const ROUTES: Record<string, Row> = {
  "GET /metrics": {
    roles: [...READ, "metrics"],
    allWards: true,
    call: (_client, _scene, caller) => http(caller, "GET", "/metrics"),
  },
  "GET /fhir/Observation": {
    roles: READ,
    call: (_, s, caller) => http(caller, "GET", `/fhir/Observation?patient=${s.encounterId}`),
  },
  ...writesOf("Observation", (s) => reading(s)),
  ...writesOf("Encounter", ({ encounterId }) => ({ status: "in-progress", id: encounterId })),
  // A Patient who is on another ward is answered as one who is not in the hospital, and is left alone.
  ...writesOf("Patient", ({ encounterId }) => ({ id: encounterId }), { elsewhere: "allowed" }),
  // It only says how to withdraw a result, and looks at no patient.
  "DELETE /fhir/Observation/*": {
    roles: INGEST,
    elsewhere: "allowed",
    call: (_client, _scene, caller) => http(caller, "DELETE", "/fhir/Observation/1", undefined, [405]),
  },
  "POST /fhir": transactionAt("/fhir"),
  "POST /fhir/": transactionAt("/fhir/"),
  ...publicRoutes(["GET /health/live", "GET /health/ready", "GET /fhir/metadata"], [200]),
  ...publicRoutes(["GET /fhir/*", "POST /fhir/*", "PUT /fhir/*", "DELETE /fhir/*"], [404]),
  // Hospital sign-in is not set up here. Its own tests cover these routes with it.
  ...publicRoutes(["GET /sign-in/start", "GET /sign-in/callback"], [404]),
  ...publicRoutes(["POST /sign-in/status", "POST /sign-in/use", "POST /sign-in/end"], [200]),
  // 503 until the board has been built.
  ...publicRoutes(
    ["GET /", "GET /board.js", "GET /board.css", "GET /icon.svg", "GET /licences.txt"],
    [200, 503],
  ),
};

function expected({ roles, elsewhere = "denied", allWards }: Row, { role, ward }: Caller): Outcome {
  if (roles === "public") return "allowed";
  if (role === undefined) return "unauthenticated";
  if (!roles.includes(role) || (allWards && ward)) return "denied";
  return ward === OTHER_WARD ? elsewhere : "allowed";
}

async function outcomeOf(attempt: Promise<unknown>): Promise<Outcome> {
  try {
    return (await attempt) === false ? "hidden" : "allowed";
  } catch (error) {
    const status = ConnectError.from(error);
    if (status.code === Code.Unauthenticated) return "unauthenticated";
    if (status.code === Code.NotFound) return "hidden";
    const isForbidden = status.findDetails(RejectionSchema)[0]?.reason === RejectionReason.FORBIDDEN;
    if (status.code === Code.PermissionDenied || isForbidden) return "denied";
    throw error;
  }
}

test("the table has a row for every RPC and every route", async () => {
  const files = readdirSync(new URL("../../gen/ts/wardwatch/v1/", import.meta.url));
  const modules = await Promise.all(
    files.map((file) => import(`../../gen/ts/wardwatch/v1/${file.replace(".ts", "")}.ts`)),
  );
  const services = modules
    .flatMap((each) => Object.values<DescService>(each))
    .filter(({ kind }) => kind === "service");
  expect(Object.keys(RPCS).sort()).toEqual(
    services.flatMap(({ methods }) => methods.map(({ name }) => name)).sort(),
  );
  const { routes = [] } = vi.mocked(serveApi).mock.calls[0]![0];
  expect(Object.keys(ROUTES).sort()).toEqual(routes.map(({ method, path }) => `${method} ${path}`).sort());
});

test.each(Object.entries({ ...RPCS, ...ROUTES }))("%s", async (_, row) => {
  const [found, wanted] = [{}, {}];
  let scene: Scene | undefined;
  for (const caller of callers.values()) {
    scene ??= await newScene();
    found[caller.name] = await outcomeOf(row.call(caller.client, scene, caller));
    wanted[caller.name] = expected(row, caller);
    const mayHaveChanged = row.roles === INGEST || row.roles === CLINICIAN || row.roles === ANSWER;
    if (found[caller.name] === "allowed" && mayHaveChanged) scene = undefined;
  }
  expect(found).toEqual(wanted);
});

describe("an admin of another ward", () => {
  const outsider = () => callers.get(`admin of ${OTHER_WARD}`)!.client;

  test("finds nothing of the patient by naming no ward", async () => {
    const { encounterId } = await newScene();
    const seenBy = async ({ scoring, encounters }: WardwatchClient) => {
      const answers = [
        await scoring.listAlerts({ encounterId }).catch((error) => error.code),
        await scoring.listAlerts({ pageSize: 1000 }),
        await encounters.listBoard({ pageSize: 1000 }),
        await first((options) => scoring.subscribeAlerts({ encounterIds: [encounterId] }, options)),
        await first((options) => encounters.watchBoard({}, options)),
      ];
      return answers.map((answer) =>
        JSON.stringify(answer, (_, value) => (typeof value === "bigint" ? 0 : value)).includes(
          `"wardId":"${WARD}"`,
        ),
      );
    };
    expect(await seenBy(callers.get(`read of ${WARD}`)!.client)).toEqual([true, true, true, true, true]);
    expect(await seenBy(outsider())).toEqual([false, false, false, false, false]);
  });

  test("cannot reach the patient by way of its own ward", async () => {
    const { encounterId, now } = await newScene();
    const { scoring, encounters } = outsider();
    const own = await scoring.ingest({
      observations: readings({ encounterId: "own", wardId: OTHER_WARD }, now, { HEART_RATE: 70 }),
    });
    const { observationId } = own.scores[0]!.news2!.parts.flatMap((part) => part.readings)[0]!;
    const attempts = [
      () => encounters.admitEncounter({ encounterId, wardId: OTHER_WARD }),
      () =>
        scoring.ingest({
          observations: readings({ encounterId, wardId: OTHER_WARD }, now, { HEART_RATE: 70 }),
        }),
      () => scoring.ingest({ observations: readings({ patientId: encounterId }, now, { HEART_RATE: 70 }) }),
      () => encounters.moveObservation({ observationId, toEncounterId: encounterId, reason }),
      () => scoring.getScores({ encounterId, knownAt: timestampFromMs(now) }),
    ];
    for (const attempt of attempts) expect(await outcomeOf(attempt())).toBe("denied");
  });

  test("cannot take the patient's bed by a transfer", async () => {
    const { encounterId } = await newScene();
    await admin.encounters.admitEncounter({ encounterId, wardId: WARD, bed: "1" });
    await outsider().encounters.admitEncounter({ encounterId: "intruder", wardId: OTHER_WARD });
    await outsider()
      .encounters.transferEncounter({ encounterId: "intruder", wardId: WARD, bed: "1" })
      .catch(() => {});
    expect((await admin.encounters.getEncounter({ encounterId })).entry?.encounter?.bed).toBe("1");
  });
});

test.each(["SPO2_SCALE", "SOFA_BASELINE"])("%s needs a clinician, by gRPC and by FHIR", async (code) => {
  const { encounterId, now } = await newScene();
  const found: Outcome[] = [];
  for (const caller of [callers.get("ingest of all")!, callers.get("clinician of all")!]) {
    found.push(
      await outcomeOf(
        caller.client.scoring.ingest({ observations: readings(encounterId, now, { [code]: 2 }) }),
      ),
    );
    found.push(
      await outcomeOf(http(caller, "POST", "/fhir/Observation", resource(encounterId, now, code, 2))),
    );
  }
  expect(found).toEqual(["denied", "denied", "allowed", "allowed"]);
});

test("the audit trail takes each actor from the credential", async () => {
  const { encounterId, alertId, version } = await newScene();
  const [nurse, reader] = [`clinician of ${WARD}`, `read of ${WARD}`];
  await callers.get(nurse)!.client.scoring.acknowledgeAlert({ alertId, version });
  const { entries } = await callers.get(reader)!.client.encounters.getTimeline({ encounterId });
  const actions = entries.flatMap(({ entry }) => (entry.case === "action" ? entry.value : []));
  expect(actions.find(({ kind }) => kind === "acknowledge")?.by?.actor).toBe(nurse);
  const log = await admin.access.listAccessLog({ encounterId, actor: reader });
  expect(log.entries.map(({ method }) => method)).toEqual(["EncounterService/GetTimeline"]);
});
