import { execFileSync } from "node:child_process";

/** The service serves the board from dist/web, so that must be built from today's web/. */
export default function setup(): void {
  execFileSync(process.execPath, ["scripts/build-web.mjs"], { stdio: "inherit" });
}
