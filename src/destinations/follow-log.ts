import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../clinical/time.js";
import { type AlertSource, subscribe } from "../delivery/alert-stream.js";
import type { EventFilter } from "../delivery/event-filter.js";
import { withinSignal } from "../delivery/within-signal.js";
import { unlessUnavailable } from "../encounter/refusal.js";
import { type Context, NO_TELEMETRY } from "../engine/context.js";
import type { LogEntry, Position } from "../engine/store.js";

const TRY_AGAIN_MS = SECOND_MS / 2;
/** The position moves past the entries that the filter leaves out this often, so a quiet ward's cursor keeps up. */
const POSITION_MS = 5 * SECOND_MS;

/** Repeats the work while PostgreSQL is unavailable. It returns undefined if the signal is aborted first. */
export async function untilAvailable<Result>(
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  while (!signal.aborted) {
    const done = await work().then((result) => ({ result }), unlessUnavailable);
    if (done) return signal.aborted ? undefined : done.result;
    await sleep(TRY_AGAIN_MS, undefined, { signal }).catch(() => {});
  }
  return undefined;
}

/** A follower reads the log as any subscriber does, and goes on from where it was after an outage. */
export class LogFollower {
  constructor(
    private readonly source: AlertSource,
    private readonly context: Context,
    /** Every entry up to here has been handed over. */
    public position: Position,
  ) {}

  /** Resolves when the signal is aborted. It throws "out-of-range" if the log no longer holds the position. */
  async follow(
    filter: EventFilter,
    signal: AbortSignal,
    take: (entry: LogEntry, after: Position) => void | Promise<void>,
  ): Promise<void> {
    const context = { ...this.context, telemetry: NO_TELEMETRY };
    await untilAvailable(signal, () =>
      withinSignal(signal, async (stream) => {
        const options = { filter, after: this.position, signal: stream, heartbeatMs: POSITION_MS };
        for await (const message of subscribe(this.source, context, options)) {
          if (signal.aborted) return;
          if (message.type === "heartbeat") this.position = message.position ?? this.position;
          if (message.type !== "entry") continue;
          const { seq, stamp } = message.entry;
          await take(message.entry, this.position);
          this.position = { seq, stamp };
        }
      }),
    );
  }
}
