import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { isNode, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { ROLES } from "./caller.js";
import { ALL_WARDS, PRINTABLE_NAME } from "./claims.js";
import { RoleMap } from "./role-map.js";

const MAX_FILE_BYTES = 1024 * 1024;

const ALL = /^all$/i;
const NAME = z
  .string("give a name")
  .trim()
  .regex(PRINTABLE_NAME, "give a name of 1 to 255 printable characters");
const listOf = (one: unknown): unknown => (typeof one === "string" ? [one] : one);
const NAMES = z.preprocess(
  listOf,
  z.array(NAME, "give a name or a list of names").min(1, "the list is empty"),
);
const WARDS = z.preprocess(
  (wards) => (typeof wards === "string" && ALL.test(wards) ? ALL_WARDS : wards),
  NAMES.refine(
    (wards) => !wards.some((ward) => ward.includes(",")),
    "write several wards as a list, such as [7a, 7b]",
  ).refine(
    (wards) => !wards.some((ward) => ALL.test(ward)),
    'for every ward, write "wards: all" with no list',
  ),
);

const GROUP = z
  .strictObject(
    { role: z.enum(ROLES, `give one of ${ROLES.join(", ")}`).optional(), wards: WARDS.optional() },
    { error: ({ code }) => (code === "invalid_type" ? "give { role: ROLE, wards: [WARD] }" : undefined) },
  )
  .refine(({ role, wards }) => role ?? wards, "give a role, wards or both");

const FILE = z
  .strictObject({
    claims: z
      .strictObject({
        id: NAME.default("sub"),
        name: NAME.default("name"),
        groups: NAMES.default(["groups", "roles"]),
        wards: NAME.optional(),
      })
      .prefault({}),
    groups: z
      .record(z.string(), GROUP, "list the provider's groups here")
      .refine((groups) => Object.values(groups).some(({ role }) => role), "no group has a role"),
  })
  .superRefine(({ claims, groups }, context) => {
    if (claims.wards !== undefined || Object.values(groups).some(({ role }) => role === undefined)) return;
    const message = 'give its wards, or "wards: all"';
    for (const [group, { wards }] of Object.entries(groups))
      if (wards === undefined) context.addIssue({ code: "custom", path: ["groups", group], message });
  });

export async function readRoleMap(path: string): Promise<RoleMap> {
  try {
    if ((await stat(path)).size > MAX_FILE_BYTES) throw new Error("it holds more than 1 MiB");
    const bytes = await readFile(path);
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("it is not UTF-8 text; save it as UTF-8");
    return parseRoleMap(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error(`WARDWATCH_ROLE_MAP: cannot use ${path}: ${(cause as Error).message}`, { cause });
  }
}

export function parseRoleMap(text: string): RoleMap {
  const lineCounter = new LineCounter();
  // Every value is read as text, so that the ward 07 does not become the number 7.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { schema: "failsafe", lineCounter });
  const [error] = document.errors;
  if (error) throw new Error(`it is not valid YAML: ${error.message.replace(/:\n.*/s, "")}`);
  const checked = FILE.safeParse(document.toJS() ?? {});
  if (checked.success) return new RoleMap(checked.data.claims, new Map(Object.entries(checked.data.groups)));

  function lineOf(path: readonly PropertyKey[]): number {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length === 0 ? 1 : lineOf(path.slice(0, -1));
  }
  const mistakes = checked.error.issues.map((issue) => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return `${path.join(".") || "the file"}: ${issue.message} (line ${lineOf(path)})`;
  });
  throw new Error(mistakes.join("; "));
}
