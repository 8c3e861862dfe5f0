import type { Logger } from "pino";
import { SECOND_MS } from "../../clinical/time.js";
import { SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import { settleBed } from "../../hospital/beds.js";
import type { Hospital } from "../../hospital/hospital.js";
import { runAsync } from "../../hospital/procedure.js";
import { PeriodicTask } from "../periodic-task.js";
import type { OverlappingStayStore } from "../store.js";

const SEARCH_MS = 15 * SECOND_MS;
const STAYS_AT_ONCE = 100;

/** A movement turns the previous patient out of its bed. This does so where a crash or a lock came between the two. */
export class BedSettler extends PeriodicTask {
  constructor(store: OverlappingStayStore, hospital: Hospital, log: Logger) {
    super("settling beds", log, async () => {
      const stays = await store.readOverlappingStays(STAYS_AT_ONCE);
      const results = await Promise.allSettled(
        stays.map((stay) => runAsync(settleBed(hospital, stay, { actor: SERVICE_ACTOR }))),
      );
      if (stays.length > 0) await hospital.fileHeld({ beds: stays, patientNumbers: [] });
      for (const result of results) if (result.status === "rejected") throw result.reason;
    });
  }

  override start(): void {
    super.start(SEARCH_MS);
  }
}
