import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const PURE = "test/{clinical,docs,policy,encounter,formats,simulation}/**/*.test.ts";
const MOCKING = [
  "test/encounter/{faults,scale}.test.ts",
  "test/access/roles.test.ts",
  "test/storage/{policy-revisions,rolling-upgrade}.test.ts",
];
const BROWSER = "test/browser/**/*.test.ts";
const DRILL = "test/drill/**/*.test.ts";

// These only end a test that hangs, so they leave room for a busy machine.
const limits = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 60_000 } } };
// Vitest runs a project's set-up only if one of that project's files is to run.
const servers = { ...limits, globalSetup: "test/support/global-setup.ts" };

export default defineConfig({
  test: {
    teardownTimeout: 120_000,
    // Much of a test is waiting for a server, so even two cores have room for two.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Loading the source afresh for every file would take a fifth of the run, so only those that mock a module do.
    projects: [
      { test: { ...limits, name: "pure", include: [PURE], exclude: MOCKING, isolate: false } },
      {
        test: {
          ...servers,
          name: "service",
          include: ["test/**/*.test.ts"],
          exclude: [PURE, BROWSER, DRILL, ...MOCKING],
          isolate: false,
        },
      },
      { test: { ...servers, name: "mocking", include: MOCKING } },
      {
        test: {
          ...servers,
          globalSetup: [servers.globalSetup, "test/browser/global-setup.ts"],
          name: "browser",
          include: [BROWSER],
        },
      },
      { test: { ...servers, name: "drill", include: [DRILL], testTimeout: 600_000 } },
    ],
  },
});
