/** Every kind that speaks HL7 v2 sends through this client, so that all agree on what an acknowledgement means. */
import { on, once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import pLimit from "p-limit";
import { runAtOnce } from "../../../clinical/steps.js";
import { SECOND_MS } from "../../../clinical/time.js";
import { readAcknowledgement } from "../../../formats/hl7/acknowledgement.js";
import { Fault } from "../../../formats/hl7/fault.js";
import { parseMessage } from "../../../formats/hl7/message.js";
import { MllpDecoder, mllpFrame } from "../../../formats/hl7/mllp.js";
import { DELIVERED, type Outcome } from "../../kind.js";
import { connectionFailure } from "../../sending/http.js";

const MAX_REPLY_BYTES = 64 * 1024;
/** A firewall may drop an idle connection without a word, and the next page would wait on it in vain. */
const IDLE_CONNECTION_MS = 10 * SECOND_MS;

const HUNG_UP: Outcome = { result: "retry", cause: "the connection closed before an acknowledgement" };
const TOO_LONG: Outcome = { result: "retry", cause: `the reply is over ${MAX_REPLY_BYTES} bytes` };
const WRONG_REPLY: Outcome = {
  result: "retry",
  cause: "the reply is not an acknowledgement with this message's id in MSA-2",
};
const NEVER_SENT: Outcome = { result: "retry", cause: "no answer in time", notReceived: true };

export interface MllpAddress {
  readonly host: string;
  readonly port: number;
  /** Without it, the connection is not encrypted. */
  readonly secureContext: tls.SecureContext | undefined;
}

function outcomeOf(reply: Buffer, controlId: string): Outcome | undefined {
  const message = runAtOnce(parseMessage(reply));
  const answer = message instanceof Fault ? undefined : readAcknowledgement(message, controlId);
  if (answer === undefined) return undefined;
  if (answer.verdict === "accepted") return DELIVERED;
  const cause = `the receiver answered ${answer.code}`;
  return answer.verdict === "try-again"
    ? { result: "retry", cause, notReceived: true }
    : { result: "refused", cause };
}

/** A receiver may follow its first answer to a message with a second, so replies to other messages are passed over. */
async function exchange(
  socket: net.Socket,
  message: Buffer,
  controlId: string,
  signal: AbortSignal,
): Promise<Outcome> {
  const decoder = new MllpDecoder(MAX_REPLY_BYTES);
  let bytes = 0;
  try {
    const chunks = on(socket, "data", { signal, close: ["close"] });
    socket.write(mllpFrame(message));
    for await (const [chunk] of chunks as AsyncIterable<[Buffer]>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) return TOO_LONG;
      for (const frame of decoder.push(chunk)) {
        const outcome = outcomeOf(frame.bytes, controlId);
        if (outcome) return outcome;
      }
    }
  } catch (error) {
    if (bytes === 0) return connectionFailure(error, signal);
  }
  return bytes > 0 ? WRONG_REPLY : HUNG_UP;
}

/** Many receivers take only one connection, so messages go one at a time, each after the last one's answer. */
export class MllpClient {
  readonly #inTurn = pLimit(1);
  #socket: net.Socket | undefined;

  constructor(private readonly address: MllpAddress) {}

  send(message: Buffer, controlId: string, signal: AbortSignal): Promise<Outcome> {
    return this.#whenFree(signal, async () => {
      const wasOpen = this.#socket?.writable === true;
      const attempt = (): Promise<Outcome> =>
        this.#withSocket(signal, (socket) => exchange(socket, message, controlId, signal));
      const outcome = await attempt();
      // Some receivers hang up after each answer, and this message may have been written just as they did.
      const wasCutOff = outcome.result === "retry" && !outcome.notReceived && !signal.aborted;
      if (!wasOpen || !wasCutOff) return outcome;
      const again = await attempt();
      return again.result === "retry" ? { ...again, notReceived: false } : again;
    });
  }

  /** Connects and verifies any certificate. It hangs up at once, because another replica may need the one connection. */
  check(signal: AbortSignal): Promise<Outcome> {
    return this.#whenFree(signal, async () => {
      this.close();
      const outcome = await this.#withSocket(signal, async () => DELIVERED);
      this.close();
      return outcome;
    });
  }

  close(): void {
    this.#socket?.destroy();
  }

  /** A call whose time runs out while it waits for its turn ends then, and sends nothing later. */
  #whenFree(signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => resolve(NEVER_SENT);
      signal.addEventListener("abort", giveUp, { once: true });
      this.#inTurn(() => {
        signal.removeEventListener("abort", giveUp);
        return signal.aborted ? NEVER_SENT : work();
      }).then(resolve, reject);
    });
  }

  /** After a failure the connection may still hold part of a message or a late answer, so it is not used again. */
  async #withSocket(signal: AbortSignal, use: (socket: net.Socket) => Promise<Outcome>): Promise<Outcome> {
    let socket = this.#socket;
    try {
      if (!socket?.writable) socket = await this.#connect(signal);
    } catch (error) {
      this.close();
      const failure = connectionFailure(error, signal);
      return failure.result === "retry" ? { ...failure, notReceived: true } : failure;
    }
    socket.setTimeout(0);
    const outcome = await use(socket);
    if (outcome.result === "retry") socket.destroy();
    else socket.setTimeout(IDLE_CONNECTION_MS);
    return outcome;
  }

  async #connect(signal: AbortSignal): Promise<net.Socket> {
    const { host, port, secureContext } = this.address;
    const socket = secureContext
      ? tls.connect({ host, port, secureContext, servername: net.isIP(host) ? undefined : host })
      : net.connect({ host, port });
    this.close();
    this.#socket = socket;
    // An idle connection has nobody to tell of an error, and the next message opens another.
    socket.on("error", () => {});
    socket.on("timeout", () => socket.destroy());
    socket.setNoDelay();
    await once(socket, secureContext ? "secureConnect" : "connect", { signal });
    return socket;
  }
}
