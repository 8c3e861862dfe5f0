import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ConnectError, connect, RefusalDetailSchema, Role } from "../../src/client/index.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { HOUR, MINUTE } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital({ adminKey: ADMIN_KEY });
});
afterAll(() => hospital.stop());

const reason = "a test";
const later = () => timestampFromMs(hospital.clock() + 12 * HOUR);
const read = async (encounterId: string) =>
  (await hospital.client.encounters.getEncounter({ encounterId })).entry!.encounter!;

/** Each is a call, and two different changes that it can make. */
const CHANGES = {
  transferEncounter: [
    { wardId: "a", bed: "2" },
    { wardId: "a", bed: "3" },
  ],
  dischargeEncounter: [{}, { died: true }],
  updateEncounter: [{ birthDate: "1950-01-01" }, { birthDate: "1960-01-01" }],
  pauseMonitoring: [{ duration: { seconds: 3600n } }, { duration: { seconds: 7200n } }],
  setComfortCare: [{ mutedRules: ["all"] }, { mutedRules: [] }],
  setPatientPolicy: [{ settings: "limits: { MAP: { warning_low: 60 } }" }, { settings: "" }],
};

test.each(Object.entries(CHANGES))(
  "%s is done once though its retry is late, and not from an outdated form",
  async (rpc, [first, second]) => {
    const { encounters, policy } = hospital.client;
    const encounterId = rpc;
    const call = { ...encounters, ...policy }[rpc as keyof typeof CHANGES] as (
      request: object,
    ) => Promise<unknown>;
    const { encounter: seen } = await encounters.admitEncounter({ encounterId, wardId: "a" });
    const form = { encounterId, seen, reason, reviewAt: later(), endsAt: later() };
    // A change that has no bearing on the form does not outdate it.
    await encounters.updateEncounter({ encounterId, patientName: "Ann" });
    await call({ ...form, ...first, requestId: "1" });
    const changed = await read(encounterId);
    await hospital.advance(10 * MINUTE);
    await expect(call({ ...form, ...second, requestId: "2" })).rejects.toMatchObject({
      code: Code.FailedPrecondition,
      rawMessage: expect.stringMatching(/^seen: /),
    });
    await call({ ...form, ...first, requestId: "1" });
    expect(await read(encounterId)).toEqual(changed);

    await call({ ...form, ...second, seen: changed, requestId: "2" });
    const changedAgain = await read(encounterId);
    expect(changedAgain).not.toEqual(changed);
    await call({ ...form, ...first, requestId: "1" });
    expect(await read(encounterId)).toEqual(changedAgain);
  },
);

test("an admission that expects no stay leaves one that exists alone", async () => {
  const { admitEncounter } = hospital.client.encounters;
  const admission = { encounterId: "new", wardId: "a", patientName: "Ann", seen: {}, requestId: "1" };
  const { encounter } = await admitEncounter(admission);
  await expect(
    admitEncounter({ ...admission, wardId: "b", patientName: "Bob", requestId: "2" }),
  ).rejects.toThrow("there is already such a stay");
  expect((await admitEncounter(admission)).encounter).toEqual(encounter);
});

test("the ward's limits are those for the patient's age, without their own", async () => {
  const { encounters, policy } = hospital.client;
  const encounterId = "child";
  const birthDate = `${new Date(hospital.clock()).getUTCFullYear() - 7}-01-01`;
  await encounters.admitEncounter({ encounterId, wardId: "a", birthDate });
  const settings = "limits: { HEART_RATE: { warning_high: 170 } }";
  await policy.setPatientPolicy({ encounterId, settings, endsAt: later(), reason });
  const { limits } = await policy.getWardLimits({ encounterId });
  expect(limits.find(({ name }) => name === "HEART_RATE")).toMatchObject({
    criticalLow: 50,
    warningHigh: 159,
  });
});

test("only someone who can move patients learns what other wards are called, and no more", async () => {
  await hospital.client.encounters.admitEncounter({ encounterId: "elsewhere", wardId: "icu" });
  async function wardsFor(role: Role) {
    const { secret } = await hospital.client.access.createKey({
      name: `key-${role}`,
      roles: [role],
      wardIds: ["b"],
    });
    const client = connect({ address: hospital.first.address, token: secret });
    onTestFinished(() => client.close());
    return (await client.encounters.listWards({ includeOthers: true })).wards;
  }
  expect(await wardsFor(Role.CLINICIAN)).toContainEqual(
    expect.objectContaining({ wardId: "icu", hasPatients: false }),
  );
  await expect(wardsFor(Role.READ)).rejects.toMatchObject({ code: Code.PermissionDenied });
});

test("a retry shows nothing of a patient who has since left the caller's ward", async () => {
  const { encounters, access } = hospital.client;
  const { secret } = await access.createKey({ name: "nurse", roles: [Role.CLINICIAN], wardIds: ["c"] });
  const client = connect({ address: hospital.first.address, token: secret });
  onTestFinished(() => client.close());
  const pause = { encounterId: "left", reason, requestId: "1" };
  await encounters.admitEncounter({ encounterId: "left", wardId: "c", patientName: "Ann" });
  await client.encounters.pauseMonitoring(pause);
  await encounters.transferEncounter({ encounterId: "left", wardId: "icu" });
  expect((await client.encounters.pauseMonitoring(pause)).encounter).toMatchObject({
    wardId: "",
    patientName: "",
  });
});

test("a guess in `seen` tells nothing to a caller who may not read the patient", async () => {
  const { encounters, access } = hospital.client;
  const encounterId = "guessed";
  await encounters.admitEncounter({ encounterId, wardId: "d", patientName: "Ann", pregnant: true });
  const callers = [
    { name: "feed-of-d", roles: [Role.INGEST], wardIds: ["d"] },
    { name: "nurse-of-e", roles: [Role.CLINICIAN], wardIds: ["e"] },
  ];
  for (const key of callers) {
    const client = connect({ address: hospital.first.address, token: (await access.createKey(key)).secret });
    onTestFinished(() => client.close());
    async function refusalOf(wardId: string, pregnant: boolean) {
      // The date is wrong either way, so that a right guess changes nothing.
      const seen = { wardId, pregnant, gaveBirthOn: "2000-01-01" };
      const error = await client.encounters
        .updateEncounter({ encounterId, pregnant, seen })
        .catch(ConnectError.from);
      const { code, rawMessage } = error as ConnectError;
      return { code, rawMessage, details: (error as ConnectError).findDetails(RefusalDetailSchema) };
    }
    for (const wardId of ["d", "e"]) {
      const refusal = await refusalOf(wardId, true);
      expect(refusal.code).toBe(Code.PermissionDenied);
      expect(await refusalOf(wardId, false)).toEqual(refusal);
    }
  }
});
