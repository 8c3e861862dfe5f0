import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { Code } from "../../src/client/index.js";
import { policyOf } from "../../src/engine/policies.js";
import { readPolicy } from "../../src/policy/check-policy.js";
import { DEFAULT_POLICY_YAML as TODAY } from "../../src/policy/default-policy.js";
import { takeUpDefaults } from "../../src/policy/new-defaults.js";
import { openStoredPolicy } from "../../src/policy/stored-policy.js";
import { eventually } from "../support/listener.js";
import { readings } from "../support/readings.js";
import { openHospital, refusalOf, sql } from "../wards/fixtures.js";
import { buildNextRelease, NEXT } from "./next-release.js";

function edit(text: string, from: string | RegExp, to: string) {
  const edited = text.replace(from, to);
  expect(edited, `no ${from}`).not.toBe(text);
  return edited;
}

const mergedOf = (yaml: string, defaults = TODAY) =>
  openStoredPolicy({ revision: 1, yaml, defaults }).policy.merged({ wardId: "north" });

/** These are a made-up earlier release's defaults, with one other limit, one fewer, one more and one other duration. */
const EARLIER = [
  ["warning_high: 120", "warning_high: 130"],
  ["    PLATELETS: { critical_low: 20, warning_low: 50 }\n", ""],
  ["LACTATE: { warning_high", "LACTATE: { warning_low: 0.1, warning_high"],
  ["usual: 30m", "usual: 20m"],
].reduce((text, [from, to]) => edit(text, from, to), TODAY);

const carriedOver = (yaml: string) => takeUpDefaults({ revision: 1, yaml, defaults: EARLIER }, TODAY)!;

describe("Upgradable: a stored policy", () => {
  test("keeps the defaults that it was written under, and gains no limit that was added later", () => {
    const { limits, suppression } = mergedOf("wards: {}", EARLIER);
    expect([limits.HEART_RATE.warning_high, limits.PLATELETS, suppression.usual]).toEqual([
      130,
      undefined,
      "20m",
    ]);
  });

  test("opens without what this release cannot use, and with all the rest", () => {
    const yaml = `
      later: { a: 1 }
      hospital:
        limits: { HEART_RATE: { warning_high: 100, later: 1 }, LATER: { warning_high: 1 } }
        signals: { reminders: [soon] }
        alerts: { later: false }
      scores: { broken: { label: Broken } }
      wards: { north: { later: true, limits: { SPO2: { warning_low: 93 } } } }`;
    const { policy, ignored } = openStoredPolicy({ revision: 2, yaml, defaults: TODAY });
    const { limits, signals } = policy.merged({ wardId: "north" });
    expect([limits.HEART_RATE.warning_high, limits.SPO2.warning_low, signals.reminders[0]]).toEqual([
      100,
      93,
      "5m",
    ]);
    expect(ignored).toContain("wards.north.later: is not a known key");
    expect(ignored).toContainEqual(expect.stringMatching(/^scores.broken/));
  });

  test.each(["{{", "a text", "[1]", ""])("that is only %j falls back on its defaults", (yaml) => {
    expect(mergedOf(yaml)).toEqual(mergedOf(TODAY));
  });

  test("is compiled once", async () => {
    const stored = { revision: 7, yaml: "wards: {}", defaults: TODAY };
    expect(await policyOf({ ...stored })).toBe(await policyOf({ ...stored }));
    expect(await policyOf({ ...stored, defaults: EARLIER })).not.toBe(await policyOf(stored));
  });
});

describe("Upgradable: new defaults", () => {
  test("are not taken up if only comments differ, and replace a text that was never edited", () => {
    expect(
      takeUpDefaults({ revision: 1, yaml: EARLIER, defaults: `# Old.\n${TODAY}` }, TODAY),
    ).toBeUndefined();
    expect(carriedOver(EARLIER)).toBe(TODAY);
  });

  test("enter an edited copy of the old text, which keeps its changes and comments", () => {
    const own = (text: string) =>
      edit(
        edit(text, /usual: \d+m # .*/, "usual: 10m # by order of the matron"),
        "wards: {}",
        "# Ours.\nwards: { icu: { alerts: { trend: false } } }",
      );
    const yaml = carriedOver(own(EARLIER));
    expect(parse(yaml)).toEqual(parse(own(TODAY)));
    expect(yaml.match(/#.*/g)).toEqual(own(EARLIER).match(/#.*/g));
  });

  test("leave a short policy short", () => {
    const yaml = "hospital:\n  escalation: { critical: 2m }\n";
    expect(carriedOver(yaml)).toBe(yaml);
  });

  test.each([
    ["the hospital", "hospital: { limits: { HEART_RATE: { warning_low: 125 } } }"],
    [
      "a ward",
      "hospital:\n  # Nothing yet.\nwards: { icu: { limits: { HEART_RATE: { warning_low: 125 } } } }",
    ],
  ])("give way where they would contradict a limit of %s", (_, old) => {
    const yaml = carriedOver(old);
    expect(readPolicy(yaml).mistakes).toBeUndefined();
    const { limits, suppression } = mergedOf(yaml);
    expect([limits.HEART_RATE.warning_high, suppression.usual]).toEqual([130, "30m"]);
    expect(yaml.match(/#.*/g)).toEqual(old.match(/#.*/g));
  });

  test("do not reach a ward through an anchor", () => {
    const yaml = "hospital: { suppression: &own { usual: 20m } }\nwards: { north: { suppression: *own } }";
    expect(mergedOf(carriedOver(yaml)).suppression.usual).toBe("20m");
  });

  test("are written once by the next release, and today's neither undoes them nor loses them in an edit", async () => {
    const hospital = await openHospital();
    const { client } = hospital;
    const own = edit(TODAY, "warning_low: 65 }", "warning_low: 70 } # Ours.");
    await client.policy.updatePolicy({ yaml: own, baseRevision: 1, reason: "a test" });
    const editDefaults = (text: string) =>
      edit(
        edit(text, "warning_high: 120", "warning_high: 110"),
        "  suppression:\n",
        "  suppression:\n    # Later.\n",
      );
    const startNext = await buildNextRelease({ editDefaults });
    await Promise.all([startNext(hospital), startNext(hospital), startNext(hospital)]);
    const restarted = await hospital.addReplica();

    expect((await client.policy.getPolicy({})).policy).toMatchObject({
      revision: 3,
      yaml: expect.stringMatching(/warning_high: 110[^$]*warning_low: 70 \} # Ours\./),
      created: { actor: "wardwatch", reason: `the defaults of release ${NEXT}` },
    });
    await restarted.client.policy.updatePolicy({ yaml: "wards: {}", baseRevision: 3, reason: "a test" });
    await restarted.client.scoring.ingest({
      observations: readings("A", hospital.clock(), { HEART_RATE: 115 }),
    });
    expect((await client.scoring.listAlerts({})).alerts).toMatchObject([
      { evidence: { limit: 110, policyRevision: 4 } },
    ]);
    await startNext(hospital);
    expect(await sql(hospital, "SELECT count(*)::integer FROM policies")).toEqual([{ count: 4 }]);
  });
});

test("Upgradable: a revision with an unknown key is served, though new text with that key is refused", async () => {
  const hospital = await openHospital();
  const yaml = "later: true\nhospital: { later: 1, limits: { HEART_RATE: { warning_high: 100 } } }";
  await sql(
    hospital,
    `INSERT INTO policies SELECT 2, 'next', '${yaml}', now(), 'next', '', '0.2.0', defaults, '${NEXT}' FROM policies`,
  );
  await eventually(() => hospital.first.engine.policy.revision).toBe(2);
  for (const [encounterId, { client }] of Object.entries({
    A: hospital.first,
    B: await hospital.addReplica(),
  })) {
    await client.scoring.ingest({
      observations: readings(encounterId, hospital.clock(), { HEART_RATE: 105 }),
    });
    expect((await client.scoring.listAlerts({ encounterId })).alerts).toMatchObject([
      { evidence: { limit: 100 } },
    ]);
  }
  const refusal = await refusalOf(
    hospital.client.policy.updatePolicy({ yaml, baseRevision: 2, reason: "a test" }),
  );
  expect(refusal).toMatchObject({
    code: Code.InvalidArgument,
    rawMessage: expect.stringContaining("hospital.later"),
  });
});
