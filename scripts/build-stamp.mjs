// Tells whether dist/ was built from today's sources. Contents decide, since git and copies change file times.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "dist/.source-digest";
const INPUTS = ["src", "gen/ts", "web", "scripts", "tsconfig.json", "package.json", "package-lock.json"];

function filesOf(path) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  return names.sort().flatMap((name) => filesOf(join(path, name)));
}

export function sourceDigest() {
  const hash = createHash("sha256");
  for (const file of INPUTS.filter(existsSync).flatMap(filesOf)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

export function recordBuild(digest) {
  writeFileSync(STAMP, digest);
}

export function isBuildCurrent() {
  return existsSync(STAMP) && readFileSync(STAMP, "utf8") === sourceDigest();
}
