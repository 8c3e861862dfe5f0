import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin, UserWorkspaceConfig } from "vitest/config";

declare module "vitest" {
  interface ProvidedContext {
    /** Node's arguments for starting the `wardwatch` command. */
    command: string[];
  }
}

type Project = UserWorkspaceConfig["test"];

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUILD = join(ROOT, "dist/");

export function onSource(test: Project): UserWorkspaceConfig {
  return { test: { ...test, provide: { command: ["--import", "tsx", join(ROOT, "src/cli/main.ts")] } } };
}

const importFromBuild: Plugin = {
  name: "import-from-build",
  enforce: "pre",
  resolveId(source, importer) {
    if (!importer || !source.startsWith(".")) return undefined;
    const path = relative(ROOT, join(importer, "..", source));
    return /^(src|gen\/ts)\//.test(path) ? join(BUILD, path) : undefined;
  },
};

/**
 * Tests get dist/ in place of the source, and Node loads it without Vitest's rewriting. That is the code that
 * ships, and it both loads and runs faster. Its modules cannot be mocked.
 */
export function onBuild(test: Project): UserWorkspaceConfig {
  return {
    plugins: [importFromBuild],
    test: {
      ...test,
      provide: { command: [join(BUILD, "src/cli/main.js")] },
      server: { deps: { external: [/\/dist\/(src|gen)\//] } },
    },
  };
}
