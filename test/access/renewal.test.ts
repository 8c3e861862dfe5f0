import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { pino } from "pino";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ScoringService } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import type { Listener } from "../../src/api/transport/listen.js";
import { Tls } from "../../src/api/transport/tls.js";
import { scratchFolder, start } from "../cli/run.js";
import { type Certificates, createCertificates, type Identity } from "../support/certificates.js";
import { eventually } from "../support/listener.js";
import { readings } from "../support/readings.js";
import { createStores } from "../support/servers.js";
import { connect, outcome, PORTS } from "../transport/fixtures.js";

const [old, renewed] = [createCertificates(), createCertificates()];
afterAll(() => {
  old.remove();
  renewed.remove();
});

const ADMISSION =
  "\vMSH|^~\\&|PAS|H|WW|H|20260101000000+0000||ADT^A01|1|P|2.5\rPID|||p1\rPV1||I|north^^1||||||||||||||||v1\r\x1c\r";

const trusting = (server: Certificates, client: Certificates) => ({ ...client.client, ca: server.ca.cert });

async function openMllp(port: number, tls: object) {
  const socket = connectTls({ host: "127.0.0.1", port, ...tls }).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "secureConnect");
  return async () => {
    socket.write(ADMISSION);
    const [reply] = await Promise.race([once(socket, "data"), once(socket, "close")]);
    return String(reply).includes("MSA|");
  };
}

test("a renewed certificate and client authority are taken up on every port, and no stream is dropped", async () => {
  const stores = await createStores();
  onTestFinished(stores.drop);
  const folder = scratchFolder();
  let versions = 0;
  /** Kubernetes writes a new folder, and then swaps a link to it. */
  function install(files: { cert: Buffer; key: Buffer; ca: Buffer }) {
    const version = join(folder, `version-${++versions}`);
    mkdirSync(version);
    for (const [name, pem] of Object.entries(files)) writeFileSync(join(version, name), pem);
    symlinkSync(version, join(folder, "next"));
    renameSync(join(folder, "next"), join(folder, "current"));
  }
  const pemsOf = ({ server: { cert, key }, ca }: Certificates) => ({ cert, key, ca: ca.cert });
  install(pemsOf(old));
  const service = start("serve --grpc-port 0 --http-port 0 --mllp-port 0".split(" "), {
    DATABASE_URL: stores.databaseUrl,
    WARDWATCH_TLS_CERT: join(folder, "current/cert"),
    WARDWATCH_TLS_KEY: join(folder, "current/key"),
    WARDWATCH_TLS_CLIENT_CA: join(folder, "current/ca"),
  });
  const logged = (text: string) => service.stdout.split("\n").filter((line) => line.includes(text));
  await expect.poll(() => logged('"ready: ')).toHaveLength(1);
  const ports: Listener & { mllpPort: number } = JSON.parse(logged('"ready: ')[0]!);

  const clientsOf = (tls: object) =>
    PORTS.map((protocol) => connect(ScoringService, ports, protocol, { tls }));
  /** Says for each port whether a new connection is served. */
  const served = (tls: object) =>
    Promise.all([
      ...clientsOf({ ...tls, agent: false }).map(
        async (client) => (await outcome(client.listCodes({}))) === "ok",
      ),
      openMllp(ports.mllpPort, tls)
        .then((send) => send())
        .catch(() => false),
    ]);
  const streams = clientsOf(trusting(old, old)).map((client) =>
    client.subscribeAlerts({ encounterIds: ["e1"] })[Symbol.asyncIterator](),
  );
  await Promise.all(streams.map((stream) => stream.next()));
  const sendOnOldConnection = await openMllp(ports.mllpPort, trusting(old, old));

  const halfOf = (pem: Buffer) => pem.subarray(0, pem.length / 2);
  for (const [broken, cause] of [
    [{ key: old.server.key }, "WARDWATCH_TLS_KEY is not the key"],
    [{ cert: halfOf(renewed.server.cert) }, "WARDWATCH_TLS_CERT: cannot use"],
    [{ ca: Buffer.concat([renewed.ca.cert, halfOf(old.ca.cert)]) }, "WARDWATCH_TLS_CLIENT_CA: cannot use"],
  ] as const) {
    install({ ...pemsOf(renewed), ...broken });
    service.child.kill("SIGHUP");
    await eventually(() => logged(cause)).not.toEqual([]);
    expect(await served(trusting(old, old))).toEqual([true, true, true]);
  }
  // Only a signal has a fault logged again.
  const faults = logged("keeping the old ones").length;
  service.child.kill("SIGHUP");
  await eventually(() => logged("keeping the old ones").length).toBeGreaterThan(faults);

  install(pemsOf(renewed));
  await eventually(() => logged("took up new TLS files")).toHaveLength(1);
  expect(await served(trusting(renewed, renewed))).toEqual([true, true, true]);
  expect(await served(trusting(renewed, old))).toEqual([false, false, false]);

  expect(await sendOnOldConnection()).toBe(true);
  await clientsOf(trusting(renewed, renewed))[0]!.ingest({
    observations: readings("e1", Date.now(), { POTASSIUM: 7 }),
  });
  for (const stream of streams)
    await eventually(async () => (await stream.next()).value.message.case).toBe("event");
});

test("a mixture of old and new files, read while they were replaced, is not taken up", async () => {
  const authorities = [old.ca.certFile, renewed.ca.certFile];
  const files = {
    certFile: old.server.certFile,
    keyFile: old.server.keyFile,
    // The first read after the start meets another authority, and no later one does.
    get clientCaFile() {
      return authorities.shift() ?? old.ca.certFile;
    },
  };
  const tls = (await Tls.open(files, pino({ level: "silent" })))!;
  onTestFinished(() => tls.close());
  const takenUp: unknown[] = [];
  tls.onRenewal((pems) => takenUp.push(pems));
  await tls.reload();
  expect(authorities).toEqual([]);
  expect(takenUp).toEqual([]);
});

test("a renewed chain is not taken up while it is cut short, wherever the cut is", async () => {
  const folder = scratchFolder();
  function issue(name: string, issuer: Identity): Identity {
    const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    const args = [
      ..."req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
      ...["-subj", `/CN=${name}`, "-out", certFile, "-keyout", keyFile],
      ...["-CA", issuer.certFile, "-CAkey", issuer.keyFile],
    ];
    execFileSync("openssl", args, { stdio: "pipe" });
    return { certFile, keyFile, cert: readFileSync(certFile), key: readFileSync(keyFile) };
  }
  const files = { certFile: join(folder, "cert"), keyFile: join(folder, "key") };
  function install({ key }: Identity, ...chain: Buffer[]) {
    writeFileSync(files.keyFile, key);
    writeFileSync(files.certFile, Buffer.concat(chain));
  }
  const intermediate = issue("intermediate", old.ca);
  const [first, second] = [issue("first", intermediate), issue("second", intermediate)];
  install(first, first.cert, intermediate.cert);
  const tls = (await Tls.open(files, pino({ level: "silent" })))!;
  onTestFinished(() => tls.close());
  async function subjectAfter(...renewal: Parameters<typeof install>) {
    install(...renewal);
    await tls.reload();
    return tls.certificate.subject;
  }

  for (const length of [0, 1, 11, 20, 27, 100, intermediate.cert.length - 5])
    expect(await subjectAfter(second, second.cert, intermediate.cert.subarray(0, length))).toBe("CN=first");
  const cutRoot = old.ca.cert.subarray(0, 20);
  expect(await subjectAfter(second, second.cert, intermediate.cert, cutRoot)).toBe("CN=first");
  expect(await subjectAfter(second, second.cert, intermediate.cert, old.ca.cert)).toBe("CN=second");
  // A certificate that a root has signed needs no chain.
  expect(await subjectAfter(old.server, old.server.cert)).toBe("CN=server");
});
