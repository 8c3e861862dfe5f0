/** These policy commands need no server. */
import { policyJsonSchema } from "../../policy/schema.js";
import { runScenarioFile, type ScenarioResult } from "../../scenarios/run-scenarios.js";
import { CommandError, EXIT } from "../errors.js";
import type { FormatFlags } from "../flags.js";
import { type Listing, printJson, printRows } from "../output.js";
import { readPolicyFile } from "../policy-file.js";
import { counted, printLine } from "../terminal.js";
import { readTextFile } from "../text-file.js";

export async function check(path: string): Promise<void> {
  await readPolicyFile(path);
  await printLine(`${path} is a valid policy.`);
}

export function schema(): Promise<void> {
  return printJson(policyJsonSchema());
}

interface FileResult extends ScenarioResult {
  readonly file: string;
}

const RESULTS: Listing<FileResult> = {
  columns: [
    { name: "file", value: ({ file }) => file },
    { name: "name", value: ({ name }) => name },
    { name: "passed", value: ({ failures }) => failures.length === 0 },
    { name: "failures", value: ({ failures }) => failures.join("\n") },
  ],
  json: (result) => ({ ...result, passed: result.failures.length === 0 }),
};

export async function test(paths: string[], flags: FormatFlags & { policy?: string }): Promise<void> {
  const document = flags.policy === undefined ? {} : (await readPolicyFile(flags.policy)).document;
  const results: FileResult[] = [];
  for (const file of paths) {
    const outcome = runScenarioFile(await readTextFile(file), document);
    if ("mistakes" in outcome)
      throw new CommandError(`${file} is not a valid scenario file`, EXIT.failed, outcome.mistakes);
    results.push(...outcome.results.map((result) => ({ file, ...result })));
  }
  if (flags.format === "table") await printResults(results);
  else await printRows(flags.format, RESULTS, results);

  const failed = results.filter(({ failures }) => failures.length > 0).length;
  if (failed > 0) throw new CommandError(`${failed} of ${counted(results.length, "scenario")} failed`);
  if (flags.format === "table") await printLine(`${counted(results.length, "scenario")} passed.`);
}

async function printResults(results: readonly FileResult[]): Promise<void> {
  for (const [index, { file, name, failures }] of results.entries()) {
    if (file !== results[index - 1]?.file) await printLine(file, "bold");
    await (failures.length === 0 ? printLine(`  pass  ${name}`) : printLine(`  FAIL  ${name}`, "red"));
    for (const failure of failures) await printLine(`          ${failure}`);
  }
}
