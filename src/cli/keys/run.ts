import { CreateKeyResponseSchema, type Key, KeySchema, Role } from "../../client/index.js";
import { dateOf, enumName, enumValue, jsonOf, requiredField, timestampOf } from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import type { ServiceFlags } from "../flags.js";
import { type Listing, printJson, printRow, printRows } from "../output.js";
import { note, printLine } from "../terminal.js";

const KEYS: Listing<Key> = {
  columns: [
    { name: "name", value: ({ name }) => name },
    { name: "id", value: ({ id }) => id },
    { name: "roles", value: ({ roles }) => roles.map((role) => enumName(Role, role)).join(",") },
    {
      name: "wards",
      value: ({ wardIds }) => wardIds.join(","),
      show: ({ wardIds }) => wardIds.join(", ") || "all",
    },
    {
      name: "created_by",
      value: ({ createdBy }) => createdBy,
      show: (key) => key.createdByName || key.createdBy,
    },
    { name: "created_at", value: ({ createdAt }) => dateOf(createdAt) },
    { name: "expires_at", value: ({ expiresAt }) => dateOf(expiresAt) },
    { name: "revoked_at", value: ({ revokedAt }) => dateOf(revokedAt) },
  ],
  json: jsonOf(KeySchema),
  empty: "No keys.",
};

interface CreateFlags extends ServiceFlags {
  readonly role: string[];
  readonly ward?: string[];
  readonly expires?: number;
}

export function createKey(name: string, flags: CreateFlags): Promise<void> {
  const roles = flags.role.map((role) => enumValue(Role, role));
  return withClient(flags, async ({ access }) => {
    const reply = await access.createKey({
      name,
      roles,
      wardIds: flags.ward,
      expiresAt: timestampOf(flags.expires),
    });
    if (flags.format === "json") return printJson(jsonOf(CreateKeyResponseSchema)(reply));
    if (flags.format === "csv")
      return printRow(
        "csv",
        { columns: [...KEYS.columns, { name: "secret", value: () => reply.secret }] },
        requiredField(reply.key),
      );
    // The secret stands alone on standard output, for $(wardwatch keys create …).
    note(`This is the secret of the key ${name}, for WARDWATCH_TOKEN. It cannot be shown again.`);
    return printLine(reply.secret);
  });
}

export function listKeys(flags: ServiceFlags & { all?: boolean }): Promise<void> {
  return withClient(flags, ({ access }) =>
    printRows(
      flags.format,
      KEYS,
      paged(
        (paging) => access.listKeys({ includeRevoked: flags.all, ...paging }),
        ({ keys }) => keys,
      ),
    ),
  );
}

export function revokeKey(key: string, flags: ServiceFlags): Promise<void> {
  return withClient(flags, async ({ access }) =>
    printRow(flags.format, KEYS, requiredField((await access.revokeKey({ key })).key)),
  );
}
