/** Declares the flags that several commands share. It is loaded on every start, so it must import nothing heavy. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { DateOrder } from "../formats/observation-file.js";
import { timeArgument, timeOrDateArgument } from "./times.js";

export type Format = "table" | "json" | "csv";

export interface FormatFlags {
  readonly format: Format;
}

export function addFormatFlag(command: Command): Command {
  return command.addOption(
    new Option("--format <format>", "how to print").choices(["table", "json", "csv"]).default("table"),
  );
}

export const OBSERVATION_FILE_HELP = 'CSV, FHIR or HL7 v2, gzipped or not; "-" is standard input';

export interface FileFlags {
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
  readonly charset?: string;
  readonly acceptTestMessages?: boolean;
  readonly patient?: string;
  readonly encounter?: string;
}

export function addFileFlags(command: Command): Command {
  return command
    .option("--timezone <zone>", "the zone of times that have no offset, such as Europe/London or UTC")
    .option(
      "--charset <name>",
      "the character set, such as windows-1252, unless MSH-18 names one (default: UTF-8)",
    )
    .option("--accept-test-messages", "also take HL7 messages whose MSH-11 says training or debugging")
    .addOption(
      new Option("--date-order <order>", "how to read a date like 01/02/2024").choices(["dmy", "mdy"]),
    );
}

export function addPatientFlags(command: Command): Command {
  return command
    .option("--patient <id>", "the patient of a CSV file that names none, such as a monitor's export")
    .option("--encounter <id>", "the encounter of such a file");
}

export interface ConnectionFlags {
  readonly address?: string;
  readonly host?: string;
  readonly grpcPort?: string;
  readonly token?: string;
  readonly tls?: boolean;
  readonly tlsCa?: string;
  readonly clientCert?: string;
  readonly clientKey?: string;
}

/** Add these after a command's own flags, so that its help lists them last. */
export function addConnectionFlags(command: Command): Command {
  const options = [
    // The address's environment variables are read when connecting, because any address flag overrides all of
    // them.
    new Option(
      "--address <host:port>",
      "the service's gRPC port, or several with commas (env: WARDWATCH_ADDRESS)",
    ).conflicts(["host", "grpcPort"]),
    new Option("--host <host>", "the host alone (default: 127.0.0.1, env: WARDWATCH_HOST)"),
    new Option("--grpc-port <port>", "the port alone (default: 50051, env: WARDWATCH_GRPC_PORT)"),
    new Option("--token <token>", "an API key or a JWT").env("WARDWATCH_TOKEN"),
    new Option("--tls", "use TLS (the default, except on loopback)"),
    new Option("--no-tls", "use plain text"),
    new Option("--tls-ca <file>", "the authority to trust, as PEM").env("WARDWATCH_TLS_CA"),
    new Option("--client-cert <file>", "a certificate for mutual TLS").env("WARDWATCH_CLIENT_CERT"),
    new Option("--client-key <file>", "its key").env("WARDWATCH_CLIENT_KEY"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Connection:"));
  return command;
}

export type ServiceFlags = FormatFlags & ConnectionFlags;

export function addExamples(command: Command, ...examples: string[]): Command {
  const lines = examples.map((example) => `  wardwatch ${example}`);
  return command.addHelpText("after", `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.join("\n")}`);
}

/** Adds the format flag, the connection flags and the examples to a command that calls a service. */
export function addServiceFlags(command: Command, ...examples: string[]): Command {
  return addExamples(addConnectionFlags(addFormatFlag(command)), ...examples);
}

/** Parses a flag that may be repeated, or given a list with commas. */
export function listArgument(text: string, earlier: readonly string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new InvalidArgumentError("It must not be empty.");
  return [...earlier, ...items];
}

export function countArgument(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 1.");
  return Number(text);
}

export function portArgument(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

type Action = (...args: never[]) => Promise<void>;

/**
 * Makes an action whose module is loaded only when it runs. It is given the command's arguments, and then its
 * flags.
 */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]));
}

export function wardsOption(): Option {
  return new Option("--ward <wards>", "only these wards; repeat it, or use commas").argParser(listArgument);
}

export function limitOption(): Option {
  return new Option("--limit <count>", "list no more than this").argParser(countArgument);
}

export function reasonOption(need: "required" | "optional"): Option {
  const description = `why, for the audit trail${need === "required" ? " (required)" : ""}`;
  return new Option("--reason <text>", description).makeOptionMandatory(need === "required");
}

export function timeOption(flag: string, description: string): Option {
  return new Option(`${flag} <time>`, description).argParser(timeArgument);
}

export function sinceOption(): Option {
  return timeOption(
    "--since",
    'from this time, such as 2026-03-01, 2026-03-01T14:30:00Z or "2h ago"',
  ).argParser(timeOrDateArgument);
}

export function untilOption(): Option {
  return timeOption("--until", "up to, but not at, this time").argParser(timeOrDateArgument);
}

export interface ReasonFlags extends ServiceFlags {
  readonly reason?: string;
}

/** Times are Unix milliseconds. */
export interface PeriodFlags {
  readonly since?: number;
  readonly until?: number;
}
