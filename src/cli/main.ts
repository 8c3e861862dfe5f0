#!/usr/bin/env node
import { runCommand } from "./program.js";

// A write to a closed pipe is reported to its writer, which stops. Unheard, the same error would crash.
process.stdout.on("error", () => {});
process.stderr.on("error", () => {});

process.exitCode = (await runCommand(process.argv.slice(2))) || process.exitCode;
