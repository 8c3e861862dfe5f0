import { SECOND_MS } from "../../src/clinical/time.js";

const HEARTBEAT_MS = 10 * SECOND_MS;
/** Two heartbeats, and a little for the second to arrive. */
export const SILENCE_LIMIT_MS = 2 * HEARTBEAT_MS + 2 * SECOND_MS;
const RETRY_MS = 2 * SECOND_MS;

export interface Follower<Message> {
  open(signal: AbortSignal): AsyncIterable<Message>;
  receive(message: Message): void;
  /** The stream failed, ended or fell silent. It will be opened again. */
  lost(error: unknown): void;
}

/** Keeps a stream open until `stop` is raised. */
export async function follow<Message>(follower: Follower<Message>, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const error = await readUntilSilent(follower, stop).catch((thrown: unknown) => thrown);
    if (stop.aborted) return;
    follower.lost(error);
    // The jitter keeps a hospital's screens from all coming back at one instant.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
  }
}

async function readUntilSilent<Message>(follower: Follower<Message>, stop: AbortSignal): Promise<void> {
  const attempt = new AbortController();
  const end = (): void => attempt.abort();
  stop.addEventListener("abort", end);
  let watchdog = setTimeout(end, SILENCE_LIMIT_MS);
  try {
    for await (const message of follower.open(attempt.signal)) {
      if (stop.aborted) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(end, SILENCE_LIMIT_MS);
      follower.receive(message);
    }
  } finally {
    clearTimeout(watchdog);
    stop.removeEventListener("abort", end);
    end();
  }
}
