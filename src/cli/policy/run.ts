import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { actorOf } from "../../client/display/actor.js";
import { Code, ConnectError, type Policy, PolicySchema, type WardwatchClient } from "../../client/index.js";
import { dateOf, jsonOf, requiredField, timestampOf } from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { ConnectionFlags, ReasonFlags, ServiceFlags } from "../flags.js";
import { type Listing, printJson, printRow, printRows } from "../output.js";
import { readPolicyFile } from "../policy-file.js";
import { changeAndPrintEncounter } from "../stays/run.js";
import { note, printableLines, printLine, type Style, write } from "../terminal.js";
import { readTextFile } from "../text-file.js";

/** The first revision is the default policy. Nobody wrote it, so replacing it loses nobody's work. */
const FIRST_REVISION = 1;
const MARK = /^# wardwatch-revision: *(\d{1,9})\b.*\n?/m;
const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan" };

const REVISIONS: Listing<Policy> = {
  columns: [
    { name: "revision", value: ({ revision }) => revision },
    { name: "at", value: ({ created }) => dateOf(created?.at) },
    { name: "by", value: ({ created }) => created?.actor, show: ({ created }) => actorOf(created) },
    { name: "reason", value: ({ created }) => created?.reason },
  ],
  json: jsonOf(PolicySchema),
};

/** Removes the revision comment and Windows line endings, because neither is a change to the policy. */
function unmarked(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(MARK, "");
}

async function fetchPolicy(client: WardwatchClient, revision?: number): Promise<Policy> {
  return requiredField((await client.policy.getPolicy({ revision })).policy);
}

export function show(flags: ConnectionFlags & { revision?: number; format: "yaml" | "json" }): Promise<void> {
  return withClient(flags, async (client) => {
    const policy = await fetchPolicy(client, flags.revision);
    if (flags.format === "json") return printJson(jsonOf(PolicySchema)(policy));
    const mark = `# wardwatch-revision: ${policy.revision} (keep this line: it stops you overwriting someone else's change)`;
    return write(`${mark}\n${printableLines(unmarked(policy.yaml))}`);
  });
}

export async function diff(
  path: string | undefined,
  flags: ConnectionFlags & { from?: number; to?: number },
): Promise<void> {
  if (path === undefined ? flags.from === undefined : flags.to !== undefined)
    throw new CommandError("give a file, or --from and perhaps --to", EXIT.usage);
  const file = path === undefined ? undefined : { name: path, text: (await readPolicyFile(path)).text };
  await withClient(flags, async (client) => {
    const side = async (number?: number): Promise<{ name: string; text: string }> => {
      const { revision, yaml } = await fetchPolicy(client, number);
      return { name: `revision ${revision}`, text: yaml };
    };
    const [from, to] = [await side(flags.from), file ?? (await side(flags.to))];
    if (unmarked(from.text) === unmarked(to.text)) return note("No difference.");
    const patch = createTwoFilesPatch(
      from.name,
      to.name,
      unmarked(from.text),
      unmarked(to.text),
      undefined,
      undefined,
      {
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
    for (const line of patch.trimEnd().split("\n")) await printLine(line, DIFF_STYLES[line.charAt(0)]);
  });
}

export function history(flags: ServiceFlags & { limit?: number }): Promise<void> {
  return withClient(flags, ({ policy }) =>
    printRows(
      flags.format,
      REVISIONS,
      paged(
        (paging) => policy.listPolicyRevisions(paging),
        ({ policies }) => policies,
        flags.limit,
      ),
    ),
  );
}

interface ChangeFlags extends ReasonFlags {
  readonly base?: number;
}

export async function apply(path: string, flags: ChangeFlags): Promise<void> {
  const { text } = await readPolicyFile(path);
  const marked = MARK.exec(text)?.[1];
  await withClient(flags, async (client) => {
    const newest = await fetchPolicy(client);
    const base = flags.base ?? (marked === undefined ? undefined : Number(marked));
    if (
      base === undefined &&
      newest.revision !== FIRST_REVISION &&
      unmarked(text) !== unmarked(newest.yaml)
    ) {
      throw new CommandError(
        `${path} does not say which revision it was edited from; see "wardwatch policy diff ${path}", then give --base ${newest.revision}`,
      );
    }
    await store(client, unmarked(text), newest, { ...flags, base });
  });
}

export function rollback(revision: number, flags: ChangeFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const { yaml } = await fetchPolicy(client, revision);
    await store(client, yaml, await fetchPolicy(client), flags);
  });
}

async function store(
  client: WardwatchClient,
  yaml: string,
  newest: Policy,
  { base, reason, format }: ChangeFlags,
): Promise<void> {
  if (unmarked(yaml) === unmarked(newest.yaml)) {
    note("That is already the policy.");
    return printRow(format, REVISIONS, newest);
  }
  const baseRevision = base ?? newest.revision;
  try {
    const { policy } = await client.policy.updatePolicy({ yaml, baseRevision, reason });
    await printRow(format, REVISIONS, requiredField(policy));
  } catch (error) {
    if (!(error instanceof ConnectError && error.code === Code.Aborted)) throw error;
    const { revision, created } = await fetchPolicy(client);
    throw new CommandError(
      `the policy has changed since revision ${baseRevision}: ${actorOf(created)} made revision ${revision}. ` +
        `See "wardwatch policy diff --from ${baseRevision}", merge that, then give --base ${revision}`,
    );
  }
}

interface OverrideFlags extends ReasonFlags {
  readonly settings?: string;
  readonly file?: string;
  readonly until?: number;
  readonly end?: boolean;
}

export async function override(encounterId: string, flags: OverrideFlags): Promise<void> {
  const settings = flags.file === undefined ? flags.settings : await readTextFile(flags.file);
  if (!flags.end && !(settings?.trim() && flags.until))
    throw new CommandError("give --settings or --file, and --until; or give --end", EXIT.usage);
  const request = { encounterId, settings, endsAt: timestampOf(flags.until), reason: flags.reason };
  await changeAndPrintEncounter(flags, ({ policy }) => policy.setPatientPolicy(request));
}
