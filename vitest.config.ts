import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { onBuild, onSource } from "./test/support/code-under-test.js";
import { SlowestFirst } from "./test/support/slowest-first.js";

const PURE = "test/{clinical,docs,policy,encounter,formats,simulation}/**/*.test.ts";
const MOCKING = [
  "test/encounter/{faults,scale}.test.ts",
  "test/access/roles.test.ts",
  "test/storage/{policy-revisions,rolling-upgrade}.test.ts",
];
const BROWSER = "test/browser/**/*.test.ts";
const DRILL = "test/drill/**/*.test.ts";

const common = {
  // These only end a test that hangs, so they leave room for a busy machine.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000 } },
  // Tests make many short-lived objects, and a larger young generation collects them less often.
  execArgv: ["--max-semi-space-size=64"],
  // Loading the code afresh for every file would take a fifth of the run, so only files that mock a module do.
  isolate: false,
};
// Vitest runs a project's set-up only if one of that project's files is to run.
const SERVERS = "test/support/global-setup.ts";
const BOARD = "test/browser/global-setup.ts";

export default defineConfig(({ mode }) => {
  // npm's scripts build first and pass `--mode built`. Plain `vitest` needs no build, and can watch the source.
  const onCode = mode === "built" ? onBuild : onSource;
  return {
    test: {
      teardownTimeout: 120_000,
      // About half of a test is waiting for a server, so even two cores have room for four.
      maxWorkers: Math.max(4, availableParallelism() - 1),
      sequence: { sequencer: SlowestFirst },
      projects: [
        onCode({ ...common, name: "pure", include: [PURE], exclude: MOCKING }),
        onCode({
          ...common,
          name: "service",
          include: ["test/**/*.test.ts"],
          exclude: [PURE, BROWSER, DRILL, ...MOCKING],
          globalSetup: SERVERS,
        }),
        onSource({ ...common, name: "mocking", include: MOCKING, globalSetup: SERVERS, isolate: true }),
        onCode({ ...common, name: "browser", include: [BROWSER], globalSetup: [SERVERS, BOARD] }),
        onCode({ ...common, name: "drill", include: [DRILL], testTimeout: 600_000 }),
      ],
    },
  };
});
