import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Hospital, startHospital } from "../support/service.js";
import { fileOf, rowsOf, wardwatch } from "./run.js";

const SCENARIO = `scenarios:
  - name: A fast pulse warns
    steps:
      - chart: { pulse: 125 }
        expect: { alerts: { "threshold:HEART_RATE:high": warning } }
`;

describe("with no server", () => {
  test("check gives the path of each mistake", async () => {
    expect(
      await wardwatch("policy", "check", fileOf("\ufeffwards:\r\n  icu: { alerts: { news2: false } }\r\n")),
    ).toMatchObject({ status: 0 });
    expect(
      await wardwatch(
        "policy",
        "check",
        fileOf("wards: { icu: { limits: { HEART_RATE: { warning_high: 160 } } } }"),
      ),
    ).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("\n  wards.icu.limits.HEART_RATE.warning_high: 160 must be below"),
    });
  });

  test("test runs scenarios under the policy given", async () => {
    const scenarios = fileOf(SCENARIO);
    expect(await wardwatch("policy", "test", scenarios)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("1 scenario passed"),
    });
    const policy = fileOf("hospital: { limits: { HEART_RATE: { warning_high: 130 } } }");
    expect(await wardwatch("policy", "test", scenarios, "--policy", policy)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAIL {2}A fast pulse warns\n +step 1/),
    });
    expect(await wardwatch("policy", "test", policy)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not a valid scenario file"),
    });
  });

  test("schema is a JSON Schema of the policy", async () => {
    expect(JSON.parse((await wardwatch("policy", "schema")).stdout)).toHaveProperty("properties.wards");
  });
});

describe("with a service", () => {
  let hospital: Hospital;
  beforeAll(async () => {
    hospital = await startHospital();
  });
  afterAll(() => hospital.stop());
  const policy = (...args: string[]) => wardwatch("policy", ...args, "--address", hospital.first.address);

  test("two editors cannot overwrite each other, and a change can be rolled back", async () => {
    const original = (await policy("show")).stdout;
    const alices = fileOf(original.replace("warning_high: 120", "warning_high: 125"));
    const bobs = fileOf(original.replace("news2: 4h", "news2: 3h").replaceAll("\n", "\r\n"));
    expect((await policy("diff", bobs)).stdout.match(/^[+-] .*/gm)).toEqual([
      expect.stringMatching(/^- +news2: 4h/),
      expect.stringMatching(/^\+ +news2: 3h/),
    ]);

    expect(await policy("apply", alices, "--reason", "Alice's")).toMatchObject({ status: 0 });
    expect(await policy("apply", alices, "--reason", "Again")).toMatchObject({
      status: 0,
      stderr: "That is already the policy.\n",
    });
    expect(await policy("apply", bobs, "--reason", "Bob's")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("changed since revision 1"),
    });
    expect(await policy("apply", fileOf("wards: {}"), "--reason", "Unmarked")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--base 2"),
    });
    const shown = (await policy("show")).stdout;
    expect(shown).toContain("warning_high: 125");
    expect(shown.match(/wardwatch-revision: \d+/g)).toEqual(["wardwatch-revision: 2"]);

    expect(await policy("apply", bobs, "--reason", "Bob's", "--base", "2")).toMatchObject({ status: 0 });
    expect(await policy("rollback", "1", "--reason", "Undo")).toMatchObject({ status: 0 });
    expect(await policy("diff", "--from", "1")).toMatchObject({ stdout: "", stderr: "No difference.\n" });
    expect(
      rowsOf((await policy("history", "--limit", "3", "--format", "csv")).stdout).map(
        (row) => `${row.revision} ${row.reason}`,
      ),
    ).toEqual(["4 Undo", "3 Bob's", "2 Alice's"]);
  });
});
