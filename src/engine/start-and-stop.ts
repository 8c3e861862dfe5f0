import { MINUTE_MS, SECOND_MS } from "../clinical/time.js";
import { isRefusal } from "../encounter/refusal.js";
import type { EngineOptions, EngineParts } from "./parts.js";
import { ReleaseTooOld } from "./release.js";

/** A movement files the held items that it gives an encounter. This finds those that a crash or a race left behind. */
const FILE_HELD_MS = 15 * SECOND_MS;
const HOUSEKEEPING_MS = MINUTE_MS;

export async function startParts(parts: EngineParts, { stores, context }: EngineOptions): Promise<void> {
  const { availability } = context;
  const noteIfTooOld = (error: unknown): void => {
    if (error instanceof ReleaseTooOld) availability.noteFailure(error);
    if (!availability.tooOld || !isRefusal(error, "unavailable")) throw error;
  };
  // A replica that is too old for the database still starts, so that it can say so and can recover.
  await stores.compatibility.check().catch(noteIfTooOld);
  await parts.policies.start().catch(noteIfTooOld);
  await parts.rota.start().catch(noteIfTooOld);
  await parts.logReader.start().catch(noteIfTooOld);
  await parts.locations.start().catch(noteIfTooOld);
  // An outage may come before any message has named a site.
  await parts.directoryLoader.refreshPlaces().catch(noteIfTooOld);
  parts.provisional.start();
  parts.rejections.start();
  parts.feeds.start();
  parts.rotas.start();
  parts.ticker.start();
  parts.bedSettler.start();
  parts.unreadableRows.start();
  parts.probe.start();
  parts.heldMovements.start();
  parts.fileHeld.start(FILE_HELD_MS);
  parts.housekeeping.start(HOUSEKEEPING_MS);
  parts.housekeeping.runSoon();
  parts.rewind.start(HOUSEKEEPING_MS);
  parts.rewind.runSoon();
}

export async function stopParts(parts: EngineParts): Promise<void> {
  parts.forwarder.stop();
  await parts.provisional.stop();
  const running = [
    parts.locations,
    parts.ticker,
    parts.bedSettler,
    parts.unreadableRows,
    parts.probe,
    parts.heldMovements,
    parts.fileHeld,
    parts.rewind,
    parts.housekeeping,
    parts.rejections,
    parts.feeds,
    parts.rotas,
    parts.rota,
    parts.policies,
    parts.logReader,
  ];
  await Promise.all(running.map((part) => part.stop()));
  await parts.committer.drain();
  await parts.snapshots.flush();
}
