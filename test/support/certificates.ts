import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Identity {
  certFile: string;
  keyFile: string;
  cert: Buffer;
  key: Buffer;
}

export interface Certificates {
  ca: Identity;
  /** For localhost, 127.0.0.1, ::1 and wardwatch.test. */
  server: Identity;
  client: Identity;
  remove(): void;
}

/** A new authority, and a server and a client that it has signed, made with openssl. */
export function createCertificates(): Certificates {
  const folder = mkdtempSync(join(tmpdir(), "wardwatch-certificates-"));
  const make = (name: string, extensions: string[], issuer?: Identity): Identity => {
    const certFile = join(folder, `${name}.crt`);
    const keyFile = join(folder, `${name}.key`);
    const args = [
      ..."req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
      ...["-subj", `/CN=${name}`, "-out", certFile, "-keyout", keyFile],
      ...extensions.flatMap((extension) => ["-addext", extension]),
      ...(issuer ? ["-CA", issuer.certFile, "-CAkey", issuer.keyFile] : []),
    ];
    execFileSync("openssl", args, { stdio: "pipe" });
    return { certFile, keyFile, cert: readFileSync(certFile), key: readFileSync(keyFile) };
  };
  const ca = make("ca", ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]);
  return {
    ca,
    server: make("server", ["subjectAltName=DNS:localhost,DNS:wardwatch.test,IP:127.0.0.1,IP:::1"], ca),
    client: make("client", ["extendedKeyUsage=clientAuth"], ca),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
