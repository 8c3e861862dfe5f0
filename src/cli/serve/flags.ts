import { InvalidArgumentError, Option } from "commander";
import { DAY_MS } from "../../clinical/time.js";
import { parseDuration } from "../../policy/duration.js";
import { listArgument, portArgument } from "../flags.js";

export interface ServeFlags {
  readonly databaseUrl?: string;
  readonly redisUrl?: string;
  readonly redisPrefix?: string;
  readonly dataDir?: string;
  readonly retention?: number;
  readonly host: string;
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly allowedHosts?: string[];
  readonly mllpPort?: number;
  readonly mllpAllowedSenders?: string[];
  readonly timezone?: string;
  readonly charset?: string;
  readonly acceptTestMessages?: boolean;
  readonly destinations?: string;
  readonly logLevel: string;
  readonly adminKey?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsClientCa?: string;
  readonly behindTlsProxy?: boolean;
  readonly jwksUrl?: string;
  readonly jwtIssuer?: string;
  readonly jwtAudience?: string;
  readonly jwtRolesClaim?: string;
  readonly jwtWardsClaim?: string;
  readonly jwtAllWards?: boolean;
}

function retentionArgument(text: string): number {
  const retentionMs = parseDuration(text);
  if (!(retentionMs >= DAY_MS)) throw new InvalidArgumentError("Give a day or more, such as 90d.");
  return retentionMs;
}

/**
 * A switch with an environment variable must parse its value, because commander would take "false" as turning
 * it on.
 */
function booleanArgument(text: string): boolean {
  if (!/^(true|false|1|0|yes|no)$/i.test(text)) throw new InvalidArgumentError("Give true or false.");
  return /^(true|1|yes)$/i.test(text);
}

/** `--grpc-port` is also WARDWATCH_GRPC_PORT. A variable that is set but empty, as compose files leave them, is not set. */
function setting(flags: string, description: string, variable?: string): Option {
  const option = new Option(flags, description);
  const name = variable ?? `WARDWATCH_${option.name().toUpperCase().replaceAll("-", "_")}`;
  if (process.env[name] === "") delete process.env[name];
  return option.env(name);
}

/** The keys are the headings that `--help` lists the options under. */
export function serveOptions(): Record<string, Option[]> {
  return {
    "Storage:": [
      setting(
        "--database-url <url>",
        "PostgreSQL; without it, a private PostgreSQL and Redis are run",
        "DATABASE_URL",
      ),
      setting("--redis-url <url>", "Redis, which is optional", "REDIS_URL"),
      setting("--redis-prefix <prefix>", 'the start of every key (default: "wardwatch:")'),
      setting("--data-dir <folder>", "where the private servers keep their data"),
      setting(
        "--retention <duration>",
        "drop samples and events older than this (default: keep all)",
      ).argParser(retentionArgument),
    ],
    "Listening:": [
      setting("--host <address>", "any but loopback needs credentials and TLS").default("127.0.0.1"),
      setting("--grpc-port <port>", "gRPC").argParser(portArgument).default(50051),
      setting("--http-port <port>", "the board, Connect, gRPC-Web, FHIR, health and metrics")
        .argParser(portArgument)
        .default(8080),
      setting("--allowed-hosts <names>", "other names that the HTTP port answers to").argParser(listArgument),
      setting("--log-level <level>", "what to log")
        .choices(["debug", "info", "warn", "error", "silent"])
        .default("info"),
    ],
    "HL7 v2 and FHIR:": [
      setting("--mllp-port <port>", "HL7 v2 over MLLP (default: off)").argParser(portArgument),
      setting(
        "--mllp-allowed-senders <addresses>",
        "the addresses or CIDR ranges that may send it",
      ).argParser(listArgument),
      setting("--timezone <zone>", "for times with no offset, such as Europe/London"),
      setting("--charset <name>", "for HL7 messages whose MSH-18 is empty, such as 8859/1 (default: UTF-8)"),
      setting(
        "--accept-test-messages [boolean]",
        "also take HL7 messages whose MSH-11 says training or debugging",
      )
        .preset("true")
        .argParser(booleanArgument),
    ],
    "Paging:": [setting("--destinations <file>", "a YAML file that says where pages and scores are sent")],
    "Access:": [
      setting("--admin-key <key>", "a first API key, of 32 characters or more"),
      setting("--tls-cert <file>", "the certificate for every port, as PEM"),
      setting("--tls-key <file>", "its key"),
      setting("--tls-client-ca <file>", "require client certificates from this authority"),
      setting("--behind-tls-proxy [boolean]", "a proxy in front provides TLS")
        .preset("true")
        .argParser(booleanArgument),
      setting("--jwks-url <url>", "accept JWTs signed with these keys"),
      setting("--jwt-issuer <issuer>", "their issuer"),
      setting("--jwt-audience <audience>", "their audience"),
      setting("--jwt-roles-claim <claim>", 'the claim that holds roles (default: "roles")'),
      setting("--jwt-wards-claim <claim>", 'the claim that holds wards (default: "wards")'),
      setting("--jwt-all-wards [boolean]", "a token with no wards claim covers every ward")
        .preset("true")
        .argParser(booleanArgument),
    ],
  };
}
