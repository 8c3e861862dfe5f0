import { SECOND_MS } from "../../clinical/time.js";
import type { Context } from "../context.js";
import { PeriodicTask } from "../periodic-task.js";
import type { Stores } from "../stores.js";

const PROBE_MS = 500;
/**
 * A database that is read-only, or is waiting for a standby, still answers reads. So an idle replica
 * must try a write.
 */
const IDLE_PROBE_MS = 5 * SECOND_MS;

/** The probe finds an outage that no commit has met, and is the only thing that ends one. */
export class DatabaseProbe extends PeriodicTask {
  #lastWriteAt = performance.now();

  /** `readAfresh` is awaited before an outage ends. */
  constructor(
    private readonly stores: Pick<Stores, "compatibility" | "connections" | "encounters">,
    private readonly readAfresh: () => Promise<unknown>,
    private readonly context: Context,
  ) {
    super("probing PostgreSQL", context.log, () => this.#probe());
  }

  override start(): void {
    super.start(PROBE_MS);
  }

  noteCommit(): void {
    this.#lastWriteAt = performance.now();
  }

  async #probe(): Promise<void> {
    const { availability } = this.context;
    const recovering = availability.degraded;
    try {
      await this.stores.compatibility.check();
      if (!recovering && performance.now() < this.#lastWriteAt + IDLE_PROBE_MS) return;
      await this.stores.encounters.probe();
    } catch (error) {
      availability.noteFailure(error);
      if (recovering && !availability.tooOld) await this.stores.connections.followPrimary();
      throw error;
    }
    this.#lastWriteAt = performance.now();
    if (!recovering) return;
    // The server may be another one, or a restored one, so all that was opened or read before is checked.
    await this.stores.connections.followPrimary();
    await this.stores.connections.dropUnresponsive();
    await this.readAfresh();
    availability.noteRecovery();
  }
}
