import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { examineDestinations } from "../../src/cli/doctor/destinations.js";
import { readDestinations } from "../../src/destinations/file.js";
import { scratchFolder, wardwatch } from "../cli/run.js";
import { WEBHOOK_SECRET } from "../support/webhook-receiver.js";
import { startWebhooks } from "./fixtures.js";

const ENVIRONMENT = { SECRET: WEBHOOK_SECRET, SHORT: "whsec_c2hvcnQ=" };
const HOOK = 'kind: webhook, url: "https://pager.example/hook", secret_env: SECRET';
const read = (...lines: string[]) =>
  readDestinations(["destinations:", ...lines.map((line) => `  ${line}`)].join("\n"), ENVIRONMENT);

test("wards may be typed as a list, as one name or as numbers", () => {
  expect(
    read(`a: { ${HOOK}, wards: [7b, 12, "07"] }`, `b: { ${HOOK}, wards: icu, min_level: doctor }`),
  ).toMatchObject({
    value: [{ scope: { wardIds: ["07", "12", "7b"] } }, { scope: { wardIds: ["icu"], minLevel: 2 } }],
  });
});

test("non-breaking spaces and old line ends change nothing", () => {
  const text = `destinations:\r\u00a0\u00a0a:\u00a0{ ${HOOK}, wards: [7b] }\r`;
  expect(readDestinations(text, ENVIRONMENT)).toMatchObject({
    value: [{ name: "a", scope: { wardIds: ["7b"] } }],
  });
});

test.each([
  [`${HOOK}, ward: [7b]`, "b.ward: is not a known key"],
  [`${HOOK}, wards: []`, "b.wards: names no ward"],
  [`${HOOK}, wards: [07]`, "put it in quotes"],
  [`${HOOK}, wards: "7a, 7b"`, "put several wards in brackets"],
  [`${HOOK}, min_level: consultant`, "must be one of nurse, nurse-in-charge, doctor, rapid-response"],
  [`${HOOK}, patient_name: no`, "must be true or false"],
  [`${HOOK}, fallback: c`, "b.fallback: is not the name of a destination"],
  [`${HOOK}, fallback: b`, "goes round in a circle: b -> b"],
  [`${HOOK}, fallback_only: true`, "no destination has this one as its fallback"],
  [`${HOOK}, fallback_only: true, wards: [7b]`, "b.wards: does not apply"],
  ["kind: email", "b.kind: must be one of webhook"],
  ["kind: webhook, secret_env: SECRET", "b.url: must be a URL"],
  [HOOK.replace("https://pager.example/hook", "pager.example"), "b.url: must be a URL"],
  [HOOK.replace("https", "http"), "would send patient data unencrypted"],
  [HOOK.replace("//", "//user:hunter2@"), "must hold no password"],
  [HOOK.replace("SECRET", "UNSET"), "the environment variable UNSET is not set"],
  [HOOK.replace("SECRET", "SHORT"), "at least 24 bytes"],
  [HOOK.replace("SECRET", "whsec_hunter2"), "and not the secret itself"],
  [`${HOOK}, secret: hunter2`, "b.secret: is not a known key"],
])("{ %s } is refused, with its line and no secret", (keys, message) => {
  const { mistakes } = read(`a: { ${HOOK} }`, `b: { ${keys} }`);
  expect(mistakes).toEqual([expect.stringContaining(message)]);
  expect(mistakes?.[0]).toMatch(/\(line 3\)$/);
  expect(mistakes?.[0]).not.toMatch(/hunter2|c2hvcnQ/);
});

test("a circle of fallbacks is refused, however it is entered", () => {
  const { mistakes } = read(
    ...["a:b", "b:c", "c:b"].map(([name, , next]) => `${name}: { ${HOOK}, fallback: ${next} }`),
  );
  expect(mistakes).toEqual([expect.stringContaining("b -> c -> b"), expect.stringContaining("c -> b -> c")]);
});

test("a faulty file stops the start, and the doctor reports it and each receiver without paging", async () => {
  const path = join(await scratchFolder(), "destinations.yaml");
  const [up, down] = await Promise.all([startWebhooks(), startWebhooks()]);
  onTestFinished(up.close);
  down.close();
  const entries = Object.entries({ up, down }).map(
    ([name, { url }]) =>
      `  ${name}:\n    kind: webhook\n    url: ${url}/${name}\n    secret_env: PAGER_SECRET\n`,
  );
  writeFileSync(path, `destinations:\n${entries.join("")}`);
  const { status, stderr } = await wardwatch("serve", "--destinations", path);
  expect([status, stderr]).toEqual([1, expect.stringContaining("PAGER_SECRET is not set (line 5)")]);
  expect(await examineDestinations(path)).toMatchObject([
    { status: "fail" },
    { found: expect.stringContaining("line 9") },
  ]);

  vi.stubEnv("PAGER_SECRET", WEBHOOK_SECRET);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await examineDestinations(path)).toMatchObject([
    { check: "destination up", status: "ok" },
    { check: "destination down", status: "fail", found: "the connection failed: ECONNREFUSED" },
  ]);
  expect(up.tried("up")).toEqual([]);
});
