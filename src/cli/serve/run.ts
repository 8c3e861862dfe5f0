import { isatty } from "node:tty";
import { setFlagsFromString } from "node:v8";
import { type Logger, pino } from "pino";
import { readIdentitySettings } from "../../api/access/sign-in/settings.js";
import { hostAndPort } from "../../api/transport/port.js";
import { defaultDataDir, type ServerUrls, startPrivateServers } from "../../local/private-servers.js";
import { type Service, type ServiceOptions, startService } from "../../service/start.js";
import { readDestinationsFile } from "../destinations/file.js";
import type { ServeFlags } from "./flags.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

function optionsOf(flags: ServeFlags, { databaseUrl, redisUrl }: ServerUrls, log: Logger): ServiceOptions {
  const { host, grpcPort, httpPort, allowedHosts, adminKey, behindTlsProxy, redisPrefix } = flags;
  return {
    databaseUrl,
    redisUrl: flags.redisUrl ?? redisUrl,
    redisPrefix,
    retentionMs: flags.retention,
    log,
    host,
    grpcPort,
    httpPort,
    allowedHosts,
    adminKey,
    behindTlsProxy,
    timezone: flags.timezone,
    charset: flags.charset,
    acceptTestMessages: flags.acceptTestMessages,
    mllp:
      flags.mllpPort === undefined
        ? undefined
        : { port: flags.mllpPort, allowedSenders: flags.mllpAllowedSenders },
    tls: { certFile: flags.tlsCert, keyFile: flags.tlsKey, clientCaFile: flags.tlsClientCa },
    jwt: {
      jwksUrl: flags.jwksUrl,
      issuer: flags.jwtIssuer,
      audience: flags.jwtAudience,
      rolesClaim: flags.jwtRolesClaim,
      wardsClaim: flags.jwtWardsClaim,
      allWards: flags.jwtAllWards,
    },
  };
}

export async function serve(flags: ServeFlags): Promise<void> {
  const destinations = await readDestinationsFile(flags.destinations);
  // On a machine with memory to spare, V8 would let the heap reach four times what is live before collecting it.
  setFlagsFromString("--heap-growing-percent=30");
  // After a bulk load, in which scores outlive a commit, V8 would put those of every later read in the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const log = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  let service: Service | undefined;
  const isOnTerminal = (): boolean => isatty(process.stdout.fd);
  const wasOnTerminal = isOnTerminal();
  // The listeners stay to the end, because a terminal and npm may each pass on the same Ctrl-C.
  const signalled = new Promise<string>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
    process.on("SIGHUP", (signal) => {
      if (!wasOnTerminal || isOnTerminal()) return void service?.reloadTls();
      // The terminal has been closed. The service stops with it, and the logger would hang on writing to it.
      log.level = "silent";
      resolve(signal);
    });
  });

  const { databaseUrl, redisUrl, host } = flags;
  const identity = await readIdentitySettings(process.env);
  const servers = databaseUrl
    ? undefined
    : await startPrivateServers({ dataDir: flags.dataDir ?? defaultDataDir(), log });
  if (databaseUrl && !redisUrl) log.info("REDIS_URL is not set; running without Redis");
  try {
    service = await startService({
      ...optionsOf(flags, servers ?? { databaseUrl: databaseUrl ?? "", redisUrl }, log),
      ...identity,
      destinations,
    });
    const { grpcPort, httpPort, mllpPort, secure } = service;
    const mllp = mllpPort === undefined ? "" : `MLLP on ${hostAndPort(host, mllpPort)}, `;
    log.info(
      { grpcPort, httpPort, mllpPort },
      `ready: gRPC on ${hostAndPort(host, grpcPort)}, ${mllp}the board at http${secure ? "s" : ""}://${hostAndPort(host, httpPort)}/`,
    );
    const signal = await signalled;
    log.info({ signal }, "stopping");
    await service.stop();
  } finally {
    await servers?.stop();
  }
  log.info("stopped");
}
