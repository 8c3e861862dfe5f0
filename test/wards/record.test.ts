import { expect, test } from "vitest";
import { Correction, Role } from "../../src/client/index.js";
import { eventually } from "../support/listener.js";
import { HOUR, MINUTE, normalSet, readings, samples } from "../support/readings.js";
import { ADMIN_KEY, openHospital, signIn, sql, watch } from "./fixtures.js";

test("the board's stream says when a record changes, and a monitor's routine readings do not change it", async () => {
  const { client, clock, admit, advance } = await openHospital();
  const { encounters, scoring } = client;
  await admit("e", "7b");
  const screen = await watch(client);
  const versionOnScreen = () => screen.entries.get("e")!.recordVersion;
  async function expectNewVersion(change: () => Promise<unknown>) {
    const before = versionOnScreen();
    await change();
    await eventually(versionOnScreen).toBeGreaterThan(before);
    expect(screen.entries.get("e")!.scores!.news2!.total).toBe(0);
  }

  const earlier = clock() - 30 * MINUTE;
  await expectNewVersion(() => scoring.ingest({ observations: normalSet("e", earlier) }));
  const [first, second, third] = (await encounters.listObservations({ encounterId: "e" })).observations;
  await expectNewVersion(() =>
    encounters.amendObservation({
      observationId: first!.observationId,
      result: { case: "value", value: 17 },
      reason: "misread",
    }),
  );
  await expectNewVersion(() =>
    encounters.retractObservation({ observationId: second!.observationId, reason: "wrong patient" }),
  );
  await expectNewVersion(() =>
    scoring.ingest({ observations: [{ ...third!.observation!, correction: Correction.RETRACTED }] }),
  );
  await expectNewVersion(() =>
    scoring.ingest({ observations: readings("e", clock() - HOUR, { SODIUM: 140 }) }),
  );

  const [before, start] = [versionOnScreen(), clock()];
  await advance(3 * MINUTE);
  await scoring.ingest({ series: [samples("e", "HEART_RATE", start, 180, 72)] });
  await eventually(() => screen.entries.get("e")!.vitals.some(({ fromMonitor }) => fromMonitor)).toBe(true);
  expect(versionOnScreen()).toBe(before);

  const times = async (chartedOnly: boolean) =>
    (await scoring.listScores({ encounterId: "e", chartedOnly })).scores.map(
      ({ at }) => Number(at!.seconds) * 1000,
    );
  expect(await times(true)).toEqual([start - HOUR, earlier, start]);
  expect((await times(false)).length).toBeGreaterThan(3);
  const hasMedians = async (omitMedians: boolean) =>
    (await encounters.listObservations({ encounterId: "e", omitMedians })).observations.some(
      (o) => o.fromMonitor,
    );
  expect([await hasMedians(true), await hasMedians(false)]).toEqual([false, true]);
});

test("a reading names who entered it, whatever its source says and wherever it is then filed", async () => {
  const hospital = await openHospital({ adminKey: ADMIN_KEY });
  const { encounters } = hospital.client;
  const [ann, bob] = [
    await signIn(hospital.first, Role.CLINICIAN, [], "ann"),
    await signIn(hospital.first, Role.CLINICIAN, [], "bob"),
  ];
  const standing = async (encounterId: string) =>
    (await encounters.listObservations({ encounterId, omitRetracted: true })).observations;
  const authors = async (encounterId: string) =>
    (await standing(encounterId))
      .map(({ observation, entered }) => `${observation!.code} ${entered?.actor}`)
      .sort();

  // Nobody is in the bed yet, so these are held, and the service files them later.
  const values = { HEART_RATE: 70, RESP_RATE: 16, SPO2: 97 };
  const observations = readings({ wardId: "7b", bed: "1" }, hospital.clock(), values, { source: "bob" });
  await ann.scoring.ingest({ observations }).catch(() => {});
  await encounters.admitEncounter({ encounterId: "e", wardId: "7b", bed: "1", patientId: "p" });
  await encounters.admitEncounter({ encounterId: "other", wardId: "7b", bed: "2" });
  await eventually(() => authors("e")).toEqual(["HEART_RATE ann", "RESP_RATE ann", "SPO2 ann"]);

  const [pulse, breaths] = (await standing("e")).map(({ observationId }) => ({
    observationId,
    reason: "slip",
  }));
  await bob.encounters.amendObservation({ ...pulse, result: { case: "value", value: 71 } });
  await bob.encounters.moveObservation({ ...breaths, toEncounterId: "other" });
  expect(await authors("e")).toEqual(["HEART_RATE bob", "SPO2 ann"]);
  await eventually(() => authors("other")).toEqual(["RESP_RATE ann"]);

  await hospital.advance(MINUTE);
  await encounters.dischargeEncounter({ encounterId: "e" });
  await encounters.admitEncounter({ encounterId: "next", wardId: "icu", patientId: "p" });
  await eventually(() => authors("next")).toEqual(["HEART_RATE bob", "SPO2 ann"]);
  expect(
    await sql(hospital, "SELECT entered_by FROM report_observations WHERE encounter_id = 'other'"),
  ).toEqual([{ entered_by: "ann" }]);
});

test("the bands of oxygen, consciousness and capillary refill give the points that the scores do", async () => {
  const { client, clock } = await openHospital();
  const patients = {
    news2: {},
    pews: { birthDate: `${new Date().getFullYear() - 6}-01-01` },
    maternity: { pregnant: true },
  };
  const values = {
    SUPPLEMENTAL_O2: [0, 1],
    O2_FLOW: [0, 0.01, 1.96, 2, 5.96, 6],
    FIO2: [21, 21.2, 29.6, 30, 49.6, 50],
    CAPILLARY_REFILL: [2.96, 3],
    ACVPU: [0, 1, 4],
  };
  const checked = [];
  for (const { name, rows } of (await client.scoring.listScoreDefinitions({})).definitions)
    for (const row of rows)
      for (const { code, bands } of row.bands.filter((each) => each.code in values)) {
        checked.push(`${name} ${code}`);
        for (const value of values[code as keyof typeof values]) {
          const observations = readings(
            "e",
            clock(),
            { [code]: code === "ACVPU" ? "ACVPU"[value]! : value },
            code === "FIO2" ? { unit: "%" } : {},
          );
          const { scores } = await client.scoring.calculate({
            observations,
            ...patients[name as keyof typeof patients],
          });
          const part = scores!.all
            .find((score) => score.name === name)!
            .parts.find((each) => each.name === row.name);
          expect(part!.points, `${name} ${code} ${value}`).toBe(
            bands.find(({ upTo = Infinity }) => value <= upTo)!.points,
          );
        }
      }
  expect(checked.join(", ")).toBe(
    "news2 SUPPLEMENTAL_O2, news2 O2_FLOW, news2 FIO2, news2 ACVPU, qsofa ACVPU, pews O2_FLOW, pews FIO2, pews CAPILLARY_REFILL, maternity ACVPU",
  );
});
