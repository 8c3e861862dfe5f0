import { SingleBar } from "cli-progress";
import type { WardwatchClient } from "../../client/index.js";
import { findCode } from "../../clinical/codes/vocabulary.js";
import { suggestPolicy } from "../../formats/terminology/suggest-policy.js";
import { readPolicy } from "../../policy/check-policy.js";
import { Policy } from "../../policy/policy.js";
import { byLine, type RejectedRow } from "../../replay/rows.js";
import { withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import { printSuggestedPolicy } from "../feeds/sources.js";
import type { FileFlags, Format, ServiceFlags } from "../flags.js";
import { readStays } from "../observation-file.js";
import { type Listing, printJson, printRows } from "../output.js";
import { counted, note, printLine } from "../terminal.js";
import { timeArgument, utcTime } from "../times.js";
import { DryRunTarget } from "./dry-run.js";
import {
  liveService,
  type SendCounts,
  type SendTarget,
  type StayToSend,
  sendStays,
  sizeOf,
} from "./send-stays.js";
import { shiftStay } from "./shift-stay.js";

const MAX_CAUSES_SHOWN = 20;
const MAX_LINES_SHOWN = 5;

interface SendFlags extends ServiceFlags, FileFlags {
  readonly shift?: string | true;
  readonly strict?: boolean;
  readonly dryRun?: boolean;
}

export async function send(file: string | undefined, flags: SendFlags): Promise<void> {
  const [path, shift] = file === undefined ? [flags.shift, true as const] : [file, flags.shift];
  if (typeof path !== "string") throw new CommandError("missing required argument 'file'", EXIT.usage);
  const endAt = shift === undefined ? undefined : shiftTime(shift);

  await withClient(flags, async (client) => {
    const { vocabulary, document } = await policyOf(client);
    const { stays, count, otherMovements, rejected, unmapped } = await readStays(
      path,
      flags,
      vocabulary,
      document,
    );
    if (endAt !== undefined) note(`Each stay is shifted to end at ${utcTime(endAt)}.`);
    const moved =
      endAt === undefined ? stays : Array.from(stays, (stay) => shiftStay(stay, endAt, vocabulary));
    const dryRun = flags.dryRun ? new DryRunTarget(client) : undefined;
    const sent = await sendWithProgress(
      dryRun ?? liveService(client),
      [...moved, { name: "", hasEncounterId: false, steps: otherMovements }],
      rejected,
    );
    await dryRun?.finish();
    if (dryRun) note("This is a dry run: nothing has been stored, and nobody has been paged.");
    await report(flags.format, count, { ...sent, ...dryRun?.toJson() }, rejected.sort(byLine));
    if (dryRun && flags.format === "table") {
      await dryRun.print();
      await printSuggestedPolicy(suggestPolicy([...unmapped], vocabulary));
    }
    if (!dryRun && [...unmapped].length > 0)
      note(
        "Results whose codes are not mapped were not sent. Map the codes, which --dry-run helps with, and send the file again.",
      );
    const isAllLost = sent.accepted + sent.duplicates + sent.movements === 0;
    if (rejected.length > 0 && (flags.strict || isAllLost))
      throw new CommandError(`${counted(rejected.length, "item")} rejected`);
  });
}

function shiftTime(shift: string | true): number {
  try {
    return shift === true ? new Date().setMilliseconds(0) : timeArgument(shift);
  } catch (error) {
    throw new CommandError(`--shift: ${(error as Error).message}`, EXIT.usage);
  }
}

/** The hospital's own inputs and codes say which columns and results of a file are scored. */
async function policyOf(client: WardwatchClient): Promise<Policy> {
  const checked = readPolicy((await client.policy.getPolicy({})).policy?.yaml ?? "");
  if (!checked.mistakes) return new Policy(0, checked.value);
  note(
    "This release cannot read the service's policy, so the file is read with the hospital's own inputs alone.",
  );
  const own = (await client.scoring.listCodes({})).codes.filter(({ code }) => findCode(code) === undefined);
  const inputs = own.map(({ code, label, units: [unit], min, max, loinc }) => [
    code,
    { label, unit, range: [min, max], loinc },
  ]);
  return new Policy(0, { inputs: Object.fromEntries(inputs) });
}

async function sendWithProgress(
  target: SendTarget,
  stays: readonly StayToSend[],
  rejected: RejectedRow[],
): Promise<SendCounts> {
  const bar = new SingleBar({
    format: "{bar} {percentage}%  {value}/{total}  {eta_formatted} left  {trouble}",
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  });
  const total = stays.reduce((sum, { steps }) => steps.reduce((count, step) => count + sizeOf(step), sum), 0);
  bar.start(total, 0, { trouble: "" });
  try {
    return await sendStays(target, stays, rejected, {
      onProgress: (count) => bar.increment(count, { trouble: "" }),
      onRetry: () => bar.update({ trouble: "waiting for the service" }),
    });
  } finally {
    bar.stop();
  }
}

const REJECTIONS: Listing<RejectedRow> = {
  columns: [
    { name: "line", value: ({ line }) => line },
    { name: "field", value: ({ problem }) => problem.field },
    { name: "reason", value: ({ problem }) => problem.reason },
    { name: "message", value: ({ problem }) => problem.message },
  ],
};

const CAUSES: Listing<readonly RejectedRow[]> = {
  columns: [
    { name: "rejected", value: (rows) => rows.length },
    {
      name: "lines",
      value: (rows) =>
        rows
          .slice(0, MAX_LINES_SHOWN)
          .map(({ line }) => line)
          .join(", ") + (rows.length > MAX_LINES_SHOWN ? ", …" : ""),
    },
    { name: "first_of_them", value: ([first]) => first?.problem.message },
  ],
};

async function report(
  format: Format,
  stays: number,
  sent: SendCounts,
  rejected: RejectedRow[],
): Promise<void> {
  const { accepted, duplicates, movements } = sent;
  if (format === "json") {
    const rejections = rejected.map(({ line, problem }) => ({ line, ...problem }));
    return printJson({ stays, ...sent, rejected: rejected.length, rejections });
  }
  const summary = [
    `${counted(stays, "stay")}: ${counted(accepted, "observation")} accepted`,
    counted(duplicates, "duplicate"),
    ...(movements > 0 ? [`${counted(movements, "movement")} applied`] : []),
    `${rejected.length.toLocaleString("en")} rejected.`,
  ].join(", ");
  if (format === "csv") {
    note(summary);
    return printRows(format, REJECTIONS, rejected);
  }
  await printLine(summary);
  const causes = byCause(rejected);
  if (causes.length > 0) await printLine();
  await printRows(format, CAUSES, causes.slice(0, MAX_CAUSES_SHOWN));
  if (causes.length > MAX_CAUSES_SHOWN)
    await printLine(
      `And ${counted(causes.length - MAX_CAUSES_SHOWN, "other cause")}; --format csv lists every row.`,
    );
}

/** Messages that differ only in their numbers have one cause. The commonest comes first. */
function byCause(rejected: readonly RejectedRow[]): RejectedRow[][] {
  const causes = new Map<string, RejectedRow[]>();
  for (const row of rejected) {
    const key = row.problem.message.replace(/-?\d[\d.]*/g, "0");
    const rows = causes.get(key);
    if (rows) rows.push(row);
    else causes.set(key, [row]);
  }
  return [...causes.values()].sort((a, b) => b.length - a.length);
}
