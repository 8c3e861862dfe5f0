// Builds dist/. Run through prepare.mjs, or as `npm run build`.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";
import { recordBuild, sourceDigest } from "./build-stamp.mjs";

// Progress goes to standard error, because `npm pack` and the service own standard output.
const run = (...args) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });

const digest = sourceDigest();
// A migration or module whose source is gone must not linger.
rmSync("dist", { recursive: true, force: true });
try {
  run("node_modules/typescript/bin/tsc");
  run("scripts/build-web.mjs");
} catch {
  console.error("The build failed.");
  process.exit(1);
}
cpSync("src/postgres/migrations", "dist/src/postgres/migrations", { recursive: true });
chmodSync("dist/src/cli/main.js", 0o755);
recordBuild(digest);
