/**
 * When another replica has changed a long stay and Redis does not have the result, this replica usually still holds
 * an earlier state. Adding the few new readings to that is far less work than a look-back.
 */

import { copyChart, newestTimeOf } from "../../clinical/chart/chart.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import type { StoredObservation } from "../../encounter/record/archive.js";
import type { Derived, EncounterState } from "../../encounter/state.js";
import type { ObservationStore } from "../store.js";

const MAX_ROWS = 500;

export interface CatchUp {
  /** This is a copy of what was derived earlier, to which the observations can be added. */
  readonly derived: Derived;
  readonly observations: readonly StoredObservation[];
}

/** Returns undefined unless `record` follows from the earlier state by nothing but readings that came in time order. */
export async function readCatchUp(
  store: ObservationStore,
  { record: earlier, derived }: EncounterState,
  record: EncounterRecord,
): Promise<CatchUp | undefined> {
  const from = newestTimeOf(derived.chart);
  if (
    from === -Infinity ||
    record.steps <= earlier.steps ||
    record.fingerprint !== earlier.fingerprint ||
    record.retractionCount !== earlier.retractionCount
  )
    return undefined;
  const rows = await store.readPage({
    encounterId: record.id,
    filters: [{ from, to: Infinity }],
    after: { at: -Infinity, ordinal: 0 },
    limit: MAX_ROWS,
  });
  const observations = rows.filter(
    ({ ordinal }) => ordinal > earlier.observationCount && ordinal <= record.observationCount,
  );
  const isComplete = observations.length === record.observationCount - earlier.observationCount;
  if (!isComplete || !rows.some((row) => provesHistory(row, earlier))) return undefined;
  return {
    observations,
    derived: {
      chart: copyChart(derived.chart),
      sentUpTo: { ...derived.sentUpTo },
      signalWindows: [],
      checkpoints: derived.checkpoints.filter(({ at }) => at < from),
      readingsSinceCheckpoint: derived.readingsSinceCheckpoint + observations.length,
    },
  };
}

/**
 * After a restore from backup, the earlier state may be of a history that was lost. It can be trusted if
 * PostgreSQL received its last observation before it was decided, and it made no retraction after that observation.
 */
function provesHistory({ ordinal, receivedAt, step }: StoredObservation, earlier: EncounterRecord): boolean {
  return (
    ordinal === earlier.observationCount &&
    receivedAt <= earlier.decidedAt &&
    (step === earlier.steps || earlier.retractionCount === undefined)
  );
}
