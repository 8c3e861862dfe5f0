// Makes a checkout ready to run: npm packages, the build and, if asked, PostgreSQL and Redis.
// It imports only Node's own modules, since it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { isBuildCurrent } from "./build-stamp.mjs";

const SERVERS = [
  { name: "PostgreSQL", finder: "findPostgres", apt: "postgresql", brew: "postgresql@17" },
  { name: "Redis", finder: "findRedis", apt: "redis-server", brew: "redis" },
];

const say = (text) => console.error(`wardwatch: ${text}`);
const run = (command, ...args) => spawnSync(command, args, { stdio: ["inherit", 2, 2] }).status === 0;
const has = (command) => spawnSync("sh", ["-c", 'command -v "$0"', command]).status === 0;
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/**
 * For `npm install -g git+…`, npm runs a second npm in a temporary clone to fetch the build tools. That one
 * inherits --global, so instead it replaces the folder being installed with a link to the clone, which is
 * about to be deleted. This puts the folder back. package.json bundles one small dependency for the same
 * reason: npm unpacks a package that has a bundle before its dependencies, and not at the same time.
 */
function undoGlobalLinkToClone() {
  const { _PACOTE_NO_PREPARE_: inGitClone, npm_config_global_prefix: prefix } = process.env;
  if (!inGitClone || !prefix) return;
  const installed = join(prefix, "lib/node_modules/wardwatch");
  if (!existsSync(installed) || realpathSync(installed) !== process.cwd()) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

function packagesMatchLock() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) => {
    const manifest = `${path}/package.json`;
    return path === "" || (existsSync(manifest) ? readJson(manifest).version === version : optional);
  });
}

function installPackages() {
  if (packagesMatchLock()) return;
  say("installing npm packages (npm ci)");
  // Under `npm install -g git+…` npm passes its own settings down, so these say "here" outright.
  const here = ["--global=false", "--location=project", `--prefix=${process.cwd()}`, "--dry-run=false"];
  if (!run("npm", "ci", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"))
    process.exit(1);
}

function build() {
  if (isBuildCurrent()) return;
  say("building (npm run build)");
  if (!run(process.execPath, "scripts/build.mjs")) process.exit(1);
}

/** A failure here is left for the command to judge: the service can run without Redis. */
async function installServers() {
  const programs = await import("../dist/src/local/programs.js");
  const missing = SERVERS.filter(({ finder }) => !programs[finder]());
  // The tests and the drill find the processes that they started with it.
  if (values.servers && !has("ps")) missing.push({ name: "ps", apt: "procps" });
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(" and ");
  if (has("apt-get")) {
    const packages = missing.map(({ apt }) => apt);
    say(`installing ${names} (apt-get install ${packages.join(" ")})`);
    if (run("sh", "scripts/apt-install.sh", ...packages)) return;
  } else if (has("brew")) {
    const formulae = missing.map(({ brew }) => brew);
    say(`installing ${names} (brew install ${formulae.join(" ")})`);
    if (run("brew", "install", ...formulae)) return;
  }
  say(`could not install ${names}. Install the server programs with your system's package manager.`);
}

const { values } = parseArgs({
  options: { servers: { type: "boolean" }, "servers-unless-configured": { type: "boolean" } },
});
undoGlobalLinkToClone();
installPackages();
build();
if (values.servers || (values["servers-unless-configured"] && !process.env.DATABASE_URL))
  await installServers();
