import { type Command, InvalidArgumentError } from "commander";
import { ROLES } from "../../api/access/caller.js";
import { addServiceFlags, lazily, listArgument, timeOption } from "../flags.js";

const load = () => import("./run.js");

function rolesArgument(text: string, earlier?: readonly string[]): string[] {
  const roles = listArgument(text.toLowerCase(), earlier);
  if (!roles.every((role) => ROLES.some((known) => known === role)))
    throw new InvalidArgumentError(`The roles are ${ROLES.join(", ")}.`);
  return roles;
}

export function addKeyCommands(program: Command): void {
  const keys = program.command("keys").helpCommand(false).description("create, list and revoke API keys");
  addServiceFlags(
    keys
      .command("create")
      .summary("make a key")
      .description(
        "Make a key, and print its secret this once. From the first key on every caller needs one, " +
          "so make an admin's first.",
      )
      .argument("<name>", "the person or system that will hold it")
      .requiredOption("--role <roles>", `${ROLES.join(", ")}; repeat it, or use commas`, rolesArgument)
      .option("--ward <wards>", "limit it to these wards", listArgument)
      .addOption(timeOption("--expires", 'such as "in 90d" (default: never)'))
      .action(lazily(load, "createKey")),
    "keys create operator --role admin",
    'keys create monitors-7b --role ingest --ward 7b --expires "in 90d"',
  );
  addServiceFlags(
    keys
      .command("list")
      .description("list keys, newest first")
      .option("--all", "include revoked keys")
      .action(lazily(load, "listKeys")),
    "keys list",
  );
  addServiceFlags(
    keys
      .command("revoke")
      .description("revoke a key for good")
      .argument("<key>", "its name or id")
      .action(lazily(load, "revokeKey")),
    "keys revoke monitors-7b",
  );
}
