import { Policy } from "../../policy/policy.js";
import { alertEvents, scoreRows } from "../../replay/replay.js";
import { byLine } from "../../replay/rows.js";
import { withoutAlerts } from "../../replay/without-alerts.js";
import { CommandError } from "../errors.js";
import type { FileFlags, FormatFlags } from "../flags.js";
import { readStays } from "../observation-file.js";
import { printRows } from "../output.js";
import { readPolicyFile } from "../policy-file.js";
import { counted, note } from "../terminal.js";
import { alertEventListing, scoreRowListing } from "./view.js";

interface ReplayFlags extends FormatFlags, FileFlags {
  /** This is in milliseconds. */
  readonly every?: number;
  readonly alerts?: boolean;
  readonly strict?: boolean;
  readonly policy?: string;
}

export async function replay(path: string, flags: ReplayFlags): Promise<void> {
  const document = flags.policy === undefined ? {} : (await readPolicyFile(flags.policy)).document;
  const policy = new Policy(1, flags.alerts ? document : withoutAlerts(document));
  const { stays, rejected } = await readStays(path, flags, policy.vocabulary, document);
  if (flags.alerts) {
    note("Assuming that nobody acknowledges, so alerts escalate and critical ones stay open.");
    await printRows(flags.format, alertEventListing(policy), alertEvents(stays, policy, rejected));
  } else {
    await printRows(flags.format, scoreRowListing(policy), scoreRows(stays, policy, flags.every, rejected));
  }
  for (const { line, problem } of rejected.sort(byLine)) note(`line ${line}: ${problem.message}`);
  if (rejected.length === 0) return;
  const summary = `${counted(rejected.length, "item")} rejected`;
  if (flags.strict) throw new CommandError(summary);
  note(`${summary}.`);
}
