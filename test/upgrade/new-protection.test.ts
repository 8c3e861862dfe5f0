import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { BoardOrder, connect, Risk, Severity, type WardwatchClient } from "../../src/client/index.js";
import { RELEASE } from "../../src/engine/release.js";
import { findPostgres } from "../../src/local/programs.js";
import { readPolicy } from "../../src/policy/check-policy.js";
import { DEFAULT_POLICY_YAML } from "../../src/policy/default-policy.js";
import { takeUpDefaults } from "../../src/policy/new-defaults.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { openStoredPolicy } from "../../src/policy/stored-policy.js";
import { answers, manifest, serveDump } from "./format-1.js";

const [OLD_DEFAULTS, , OLD_POLICY] = answers.calls
  .filter(({ method }) => method === "GetPolicy")
  .map(({ reply }) => reply.policy.yaml as string);

const NEW_LIMITS = `    GLUCOSE: { critical_low: 3, warning_low: 4, critical_high: 25 }
    SODIUM: { critical_low: 120, critical_high: 160 }
    HAEMOGLOBIN: { critical_low: 70 }
`;

async function openHospital(...args: Parameters<typeof serveDump>) {
  const hospital = await serveDump(...args);
  const client = connect({ address: hospital.grpcAddress, token: manifest.secrets.admin });
  async function stop() {
    client.close();
    await hospital.stop();
  }
  return { ...hospital, client, stop };
}

/** Charts one reading, and returns the limit that its alert names, if it has one. */
async function limitPassed(
  { scoring }: WardwatchClient,
  encounterId: string,
  code: string,
  value: number,
  unit = "",
) {
  const observations = [{ encounterId, code, unit, result: { case: "value" as const, value } }];
  expect(await scoring.ingest({ observations })).toMatchObject({ accepted: 1, rejections: [] });
  const { alerts } = await scoring.listAlerts({ encounterId });
  return alerts.find(({ rule }) => rule.startsWith(`threshold:${code}:`))?.evidence?.limit;
}

/** Admits new patients, whose ids begin with `prefix`, and sends each a reading that only a new default catches. */
async function expectNewDefaults(client: WardwatchClient, prefix: string) {
  expect(await limitPassed(client, `${prefix}-adult`, "GLUCOSE", 2, "mmol/L")).toBe(3);
  expect(await limitPassed(client, `${prefix}-adult`, "SODIUM", 115)).toBe(120);
  expect(await limitPassed(client, `${prefix}-adult`, "HAEMOGLOBIN", 60, "g/L")).toBe(70);
  const encounterId = `${prefix}-toddler`;
  await client.encounters.admitEncounter({ encounterId, wardId: "south", birthDate: "2023-01-01" });
  expect(await limitPassed(client, encounterId, "SYSTOLIC_BP", 55)).toBe(74);
}

test("Upgradable: an edited copy of 0.1.0's default policy takes up every new default", () => {
  const edit = (text: string) => text.replace("warning_low: 65 }", "warning_low: 70 } # Ours.");
  const own = edit(OLD_DEFAULTS);
  const yaml = takeUpDefaults({ revision: 2, yaml: own, defaults: OLD_DEFAULTS }, DEFAULT_POLICY_YAML)!;
  expect(readPolicy(yaml).mistakes).toBeUndefined();
  expect(yaml.match(/#.*/g)).toEqual(own.match(/#.*/g));
  expect(yaml).toContain(NEW_LIMITS);
  const { policy } = openStoredPolicy({ revision: 3, yaml, defaults: DEFAULT_POLICY_YAML });
  expect(policy.merged({ wardId: "north" })).toEqual({
    ...DEFAULT_POLICY.merged({ wardId: "north" }),
    limits: parse(edit(DEFAULT_POLICY_YAML)).hospital.limits,
  });
});

// These tests share one database and run in order: first those that read, then those that change it.
describe.skipIf(!findPostgres()).each(["serve", "restore"] as const)(
  "Nobody unwatched: 0.1.0 opened by %s",
  (openedBy) => {
    let hospital: Awaited<ReturnType<typeof openHospital>>;
    let client: WardwatchClient;

    beforeAll(async () => {
      hospital = await openHospital(openedBy);
      client = hospital.client;
    });
    afterEach(() => expect(hospital.errors).toEqual([]));
    afterAll(() => hospital?.stop());

    test("one revision adds the new limits to the hospital's own text, and passes policy check", async () => {
      const { policy } = await client.policy.getPolicy({});
      expect(policy).toMatchObject({
        revision: 4,
        yaml: OLD_POLICY.replace("  escalation:", `${NEW_LIMITS}  escalation:`).replace(
          "critical: 10m",
          "critical: 10m, accepted: 10m, primary_score: 1h, recovered: 1h, repeat: 2h, declined: 30m",
        ),
        created: { actor: "wardwatch", reason: `the defaults of release ${RELEASE}` },
      });
      const folder = mkdtempSync(join(tmpdir(), "wardwatch-policy-"));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      writeFileSync(join(folder, "policy.yaml"), policy!.yaml);
      await expect(
        hospital.release.run("policy", "check", join(folder, "policy.yaml")),
      ).resolves.toBeDefined();
    });

    test.each([
      ["child", { name: "pews", total: 4 }],
      ["aged-later", { name: "pews", total: 4 }],
      ["pregnant", { name: "maternity", risk: Risk.MEDIUM }],
      ["septic", { name: "news2", total: 17 }],
    ])("%s has a primary score from the readings already stored", async (encounterId, expected) => {
      const { scores } = await client.scoring.getScores({ encounterId });
      expect(scores!.all.filter(({ primary }) => primary)).toMatchObject([expected]);
    });

    test("the board's indexes order them by those scores", async () => {
      const listed = async (request: object) =>
        (await client.encounters.listBoard(request)).entries.map(({ encounterId }) => encounterId);
      expect(await listed({ score: "pews" })).toEqual(["aged-later", "child"]);
      expect(await listed({ score: "maternity" })).toEqual(["pregnant"]);
      expect(await listed({ order: BoardOrder.RISK, min: Risk.MEDIUM })).toEqual(["septic", "pregnant"]);
      expect(await listed({ order: BoardOrder.NEXT_DUE, wardIds: ["south"] })).toEqual([
        "pregnant",
        "unobserved",
        "never-admitted",
      ]);
    });

    test("a ward's limits for its children stand, and those for the age fill the gaps", async () => {
      const { alerts } = await client.scoring.listAlerts({ encounterId: "child" });
      expect(alerts.find(({ rule }) => rule === "threshold:HEART_RATE:high")?.evidence?.limit).toBe(160);
      expect(await limitPassed(client, "child", "HEART_RATE", 185)).toBe(180);
      expect(await limitPassed(client, "child", "SYSTOLIC_BP", 70)).toBe(78);
    });

    test("new readings are judged by the new defaults", () => expectNewDefaults(client, "new"));

    test("the new schedules call for a set from the two children and the pregnant patient, and from no adult", async () => {
      const overdue = async () =>
        (await client.scoring.listAlerts({})).alerts
          .filter(({ rule }) => rule === "overdue")
          .map(({ encounterId }) => encounterId);
      const before = await overdue();
      hospital.release.setClock(Date.parse(manifest.takenAt) + 10_000);
      await expect
        .poll(async () => (await overdue()).sort())
        .toEqual([...new Set([...before, "aged-later", "child", "pregnant"])].sort());
    });

    test("applying the old file again loses none of this", async () => {
      await client.policy.updatePolicy({ yaml: OLD_POLICY, baseRevision: 4, reason: "From version control" });
      await expectNewDefaults(client, "applied");
    });

    test("nor does a rollback to 0.1.0's default policy", async () => {
      const connection = ["--address", hospital.grpcAddress, "--token", manifest.secrets.admin];
      await hospital.release.run("policy", "rollback", "1", "--reason", "Start again", ...connection);
      expect((await client.policy.getPolicy({})).policy).toMatchObject({ revision: 6, yaml: OLD_DEFAULTS });
      await expectNewDefaults(client, "rolled-back");
    });
  },
);

test.skipIf(!findPostgres())(
  "Upgradable: a child's own limits stand, and so do spellings that are now built-in codes",
  async () => {
    const spellings = "codes:\n  GLUCOSE: LACTATE\n  O2_DEVICE: SUPPLEMENTAL_O2\n";
    const { client, errors, stop } = await openHospital(
      "serve",
      // The patient "planned" has a pulse limit of their own, and here becomes a two-year-old.
      `UPDATE policies SET yaml = replace(yaml, E'codes:\n', E'${spellings}') WHERE revision = 3;
       UPDATE encounters SET record = (record::jsonb || '{"birthDate": "2023-01-01"}')::json WHERE id = 'planned'`,
    );
    onTestFinished(stop);
    expect((await client.scoring.getScores({ encounterId: "planned" })).scores!.all).toContainEqual(
      expect.objectContaining({ name: "pews", primary: true }),
    );
    expect(await limitPassed(client, "planned", "HEART_RATE", 140)).toBe(135);

    async function expectOldMeanings(encounterId: string) {
      const observations = [
        { encounterId, code: "GLUCOSE", unit: "mmol/L", result: { case: "value" as const, value: 2.5 } },
        { encounterId, code: "O2_DEVICE", result: { case: "value" as const, value: 1 } },
      ];
      expect(await client.scoring.ingest({ observations })).toMatchObject({ accepted: 2 });
      const stored = await client.encounters.listObservations({ encounterId });
      expect(stored.observations.map(({ observation }) => observation!.code).sort()).toEqual([
        "LACTATE",
        "SUPPLEMENTAL_O2",
      ]);
      expect((await client.scoring.listAlerts({ encounterId })).alerts).toMatchObject([
        { rule: "threshold:LACTATE:high", severity: Severity.WARNING },
      ]);
    }
    await expectOldMeanings("after-upgrade");
    const yaml = OLD_POLICY.replace("codes:\n", spellings);
    await client.policy.updatePolicy({ yaml, baseRevision: 4, reason: "From version control" });
    await expectOldMeanings("after-applying");
    expect(errors).toEqual([]);
  },
);
