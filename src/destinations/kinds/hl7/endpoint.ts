/** The kinds that speak HL7 v2 have these settings in common: where the receiver is, and what the header says. */
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { z } from "zod";
import { isLoopback } from "../../../api/access/loopback.js";
import { encode, findHl7Charset } from "../../../formats/charset.js";
import type { Envelope } from "../../../formats/hl7/write.js";
import type { Outcome } from "../../kind.js";
import { type MllpAddress, MllpClient } from "./mllp-client.js";

const MAX_NAME_LENGTH = 180;
const NOT_A_HOST = "must be a host name or an IP address, with no port";
const NOT_A_PORT = "must be a number from 1 to 65535";
const NOT_A_CHARSET = "must be UNICODE UTF-8, or one of 8859/1 to 8859/9 and 8859/15";

/** YAML reads a facility's code as a number, and drops its leading zeros, unless it is quoted. */
const headerName = z
  .string("must be text; put a number in quotes")
  .max(MAX_NAME_LENGTH, `must be at most ${MAX_NAME_LENGTH} characters`)
  .default("");

const pemFile = z
  .string("must be the path of a PEM file")
  .transform((path, context) => {
    try {
      const pem = readFileSync(path, "utf8");
      if (pem.includes("-----BEGIN ")) return pem;
      context.addIssue("must be the path of a PEM file, and this file is not one");
    } catch (error) {
      context.addIssue(`the file cannot be read: ${(error as NodeJS.ErrnoException).code}`);
    }
    return z.NEVER;
  })
  .optional();

export const HL7_SETTINGS = z.strictObject({
  host: z.string(NOT_A_HOST).refine((host) => isIP(host) !== 0 || /^[\w.-]+$/.test(host), NOT_A_HOST),
  port: z.int(NOT_A_PORT).min(1, NOT_A_PORT).max(65_535, NOT_A_PORT),
  tls: z.boolean("must be true or false").optional(),
  ca_file: pemFile,
  cert_file: pemFile,
  key_file: pemFile,
  sending_facility: headerName,
  receiving_application: headerName,
  receiving_facility: headerName,
  charset: z
    .string(NOT_A_CHARSET)
    .regex(/^(UNICODE UTF-8|8859\/([1-9]|15))$/, NOT_A_CHARSET)
    .default("UNICODE UTF-8"),
});
type Hl7Settings = z.output<typeof HL7_SETTINGS>;

/** Patient data leaves this machine unencrypted only if the file says so. */
export function mllpAddressOf(settings: Hl7Settings, context: z.RefinementCtx): MllpAddress {
  const { host, port, ca_file: ca, cert_file: cert, key_file: key } = settings;
  const refuse = (name: keyof Hl7Settings, message: string): never => {
    context.addIssue({ code: "custom", path: [name], message });
    return z.NEVER;
  };
  const hasFiles = Boolean(ca ?? cert ?? key);
  if (settings.tls === false && hasFiles) return refuse("tls", "is false, so no certificate would be used");
  if (Boolean(cert) !== Boolean(key))
    return refuse(cert ? "cert_file" : "key_file", "cert_file and key_file must be given together");
  const isSecure = settings.tls ?? (hasFiles || !isLoopback(host));
  try {
    return { host, port, secureContext: isSecure ? createSecureContext({ ca, cert, key }) : undefined };
  } catch {
    return refuse("key_file", "must hold the key of cert_file, with no passphrase");
  }
}

export class Hl7Endpoint {
  readonly #client: MllpClient;

  constructor(
    address: MllpAddress,
    private readonly settings: Hl7Settings,
  ) {
    this.#client = new MllpClient(address);
  }

  send(
    controlId: string,
    at: number,
    write: (envelope: Envelope) => string,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { sending_facility, receiving_application, receiving_facility, charset } = this.settings;
    const text = write({
      sendingFacility: sending_facility,
      receivingApplication: receiving_application,
      receivingFacility: receiving_facility,
      charset,
      controlId,
      at,
    });
    return this.#client.send(encode(text, findHl7Charset(charset) as string), controlId, signal);
  }

  check(signal: AbortSignal): Promise<Outcome> {
    return this.#client.check(signal);
  }

  close(): void {
    this.#client.close();
  }
}
