import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import type { Logger } from "pino";
import { PeriodicTask } from "../../engine/periodic-task.js";

/** The files are read again and not watched, because a watcher misses a symbolic link that is swapped further up the path. */
const READ_EVERY_MS = 1000;
const BEGIN_LINE = "-----BEGIN CERTIFICATE-----";

/** These are paths of PEM files. */
export interface TlsFiles {
  readonly certFile?: string | undefined;
  readonly keyFile?: string | undefined;
  /** If set, every connection needs a client certificate from this authority, as well as its token. */
  readonly clientCaFile?: string | undefined;
}

/** These are the contents of the files, as `setSecureContext` takes them. */
export interface Pems {
  readonly cert: Buffer;
  readonly key: Buffer;
  readonly ca: Buffer | undefined;
}

/** Every port shares this. It follows the files, so that new connections get a renewed certificate and open ones carry on. */
export class Tls {
  readonly #listeners: ((pems: Pems) => void)[] = [];
  readonly #reading: PeriodicTask;
  #pems: Pems;
  #certificate: X509Certificate;
  #loggedFault: string | undefined;

  private constructor(
    private readonly files: TlsFiles,
    pems: Pems,
    private readonly log: Logger,
  ) {
    this.#pems = pems;
    this.#certificate = new X509Certificate(pems.cert);
    this.#reading = new PeriodicTask("reading the TLS files", log, () => this.#renew());
    this.#reading.start(READ_EVERY_MS);
  }

  /** Returns undefined if no file is named. */
  static async open(files: TlsFiles | undefined, log: Logger): Promise<Tls | undefined> {
    if (!files?.certFile && !files?.keyFile && !files?.clientCaFile) return undefined;
    const pems = await readPems(files);
    check(pems);
    return new Tls(files, pems, log);
  }

  get pems(): Pems {
    return this.#pems;
  }

  get certificate(): X509Certificate {
    return this.#certificate;
  }

  onRenewal(listener: (pems: Pems) => void): void {
    this.#listeners.push(listener);
  }

  /** Reads the files now, and logs a fault even if it has been logged before. */
  reload(): Promise<void> {
    this.#loggedFault = undefined;
    return this.#reading.run();
  }

  close(): Promise<void> {
    return this.#reading.stop();
  }

  async #renew(): Promise<void> {
    try {
      const pems = await readPems(this.files);
      // Files that are replaced during a read give a mixture of old and new, so a second read must agree.
      if (!isSame(pems, this.#pems) && isSame(pems, await readPems(this.files))) this.#takeUp(pems);
      this.#loggedFault = undefined;
    } catch (error) {
      const cause = (error as Error).message;
      if (cause !== this.#loggedFault)
        this.log.error({ cause }, "cannot use the TLS files; keeping the old ones");
      this.#loggedFault = cause;
    }
  }

  #takeUp(pems: Pems): void {
    check(pems);
    const certificate = new X509Certificate(pems.cert);
    const { serialNumber, validFrom, validTo } = certificate;
    if (isValidNow(this.#certificate) && !isValidNow(certificate))
      throw new Error(`WARDWATCH_TLS_CERT is valid only from ${validFrom} to ${validTo}`);
    if (isValidNow(this.#certificate) && hasLostIntermediate(this.#pems.cert, pems.cert))
      throw new Error(
        "WARDWATCH_TLS_CERT lacks the intermediate certificate that it had; give the whole chain",
      );
    this.#pems = pems;
    this.#certificate = certificate;
    for (const listener of this.#listeners) listener(pems);
    this.log.info({ serialNumber, validTo }, "took up new TLS files");
  }
}

function isSame(a: Pems, b: Pems): boolean {
  return a.cert.equals(b.cert) && a.key.equals(b.key) && a.ca?.toString() === b.ca?.toString();
}

function isValidNow({ validFrom, validTo }: X509Certificate): boolean {
  return Date.parse(validFrom) <= Date.now() && Date.now() <= Date.parse(validTo);
}

/** A chain that is cut short after its first certificate is a valid file, so only the old chain shows what it lacks. */
function hasLostIntermediate(before: Buffer, after: Buffer): boolean {
  const [leaf, ...chain] = certificatesIn(after);
  const intermediates = certificatesIn(before)
    .slice(1)
    .filter(({ subject, issuer }) => subject !== issuer);
  return chain.length === 0 && intermediates.some((each) => leaf.checkIssued(each));
}

async function readPems({ certFile, keyFile, clientCaFile }: TlsFiles): Promise<Pems> {
  if (!certFile || !keyFile) throw new Error("TLS needs both WARDWATCH_TLS_CERT and WARDWATCH_TLS_KEY");
  return {
    cert: await read("WARDWATCH_TLS_CERT", certFile),
    key: await read("WARDWATCH_TLS_KEY", keyFile),
    ca: clientCaFile ? await read("WARDWATCH_TLS_CLIENT_CA", clientCaFile) : undefined,
  };
}

function read(setting: string, path: string): Promise<Buffer> {
  return readFile(path).catch((cause: Error) => {
    throw new Error(`${setting}: cannot use ${path}: ${cause.message}`, { cause });
  });
}

function check(pems: Pems): void {
  const [certificate] = parse("WARDWATCH_TLS_CERT", pems.cert, certificatesIn);
  if (!certificate.checkPrivateKey(parse("WARDWATCH_TLS_KEY", pems.key, createPrivateKey)))
    throw new Error("WARDWATCH_TLS_KEY is not the key of the first certificate in WARDWATCH_TLS_CERT");
  if (pems.ca) parse("WARDWATCH_TLS_CLIENT_CA", pems.ca, certificatesIn);
  // OpenSSL has rules of its own, such as the least size of a key.
  parse("WARDWATCH_TLS_CERT", pems.cert, () => createSecureContext(pems));
}

/** Every certificate is parsed, because OpenSSL would pass over an authority that is half written. */
function certificatesIn(pem: Buffer): [X509Certificate, ...X509Certificate[]] {
  const text = pem.toString();
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  if (lastLine !== "" && BEGIN_LINE.startsWith(lastLine)) throw new Error("it is cut short");
  const [first, ...rest] = text
    .split(/(?=-----BEGIN )/)
    .filter((block) => /^-----BEGIN [\w ]*CERTIFICATE-/.test(block))
    .map((block) => new X509Certificate(block));
  if (first === undefined) throw new Error("it holds no certificate");
  return [first, ...rest];
}

function parse<Parsed>(setting: string, pem: Buffer, parser: (pem: Buffer) => Parsed): Parsed {
  try {
    return parser(pem);
  } catch (cause) {
    throw new Error(`${setting}: cannot use it as a PEM file: ${(cause as Error).message}`, { cause });
  }
}
