// Bundles the ward board into dist/web, with the licences of the libraries that went into it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const OUTPUT = "dist/web";

const { metafile } = await build({
  entryPoints: [{ in: "web/main.tsx", out: "board" }, "web/index.html", "web/icon.svg"],
  outdir: OUTPUT,
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome117", "firefox121", "safari16.4"],
  legalComments: "eof",
  banner: { js: "/*! This file includes libraries under the terms in licences.txt. */" },
  metafile: true,
  logLevel: "warning",
});

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|notice)/i;

/** Some packages ship no licence file, and state their terms at the top of each source file. */
function headersOf(files) {
  const headers = files.map((file) => readFileSync(file, "utf8").match(/^(?:\/\/.*\n)*\/\/.*\n/m)?.[0] ?? "");
  const notices = new Set(headers.filter((header) => header.includes("Copyright")));
  return [...notices].map((notice) => notice.replace(/^\/\/ ?/gm, ""));
}

function noticeOf([folder, files]) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const shipped = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  const texts = shipped.length
    ? shipped.map((file) => readFileSync(join(folder, file), "utf8"))
    : headersOf(files);
  if (texts.length === 0) throw new Error(`${name} is in the board's bundle, and has no licence notice.`);
  return `${name} ${version}, ${license}\n\n${texts.join("\n").trim()}\n`;
}

const filesByPackage = new Map();
for (const file of Object.keys(metafile.inputs).sort()) {
  const folder = file.match(PACKAGE_FOLDER)?.[0];
  if (folder) filesByPackage.set(folder, [...(filesByPackage.get(folder) ?? []), file]);
}
// Wardwatch's own licence is also the full Apache-2.0 text that some of the notices refer to.
const notices = [...[...filesByPackage].map(noticeOf), `Wardwatch\n\n${readFileSync("LICENSE", "utf8")}`];
writeFileSync(join(OUTPUT, "licences.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
