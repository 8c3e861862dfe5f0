/**
 * A correction names one version of a reading. After a lost reply, or a colleague's correction, that version has a
 * successor, so each try here acts on the version that stands.
 */

import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import type { StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { encounters, hasCode } from "../live/api.js";
import { allPages } from "../live/fetched.js";
import { findInput } from "../show/inputs.js";
import { toMs } from "../show/words.js";
import type { SetItem } from "./observation-set.js";

/** Some systems give each reading of a set its own second. */
export const SAME_SET_MS = MINUTE_MS;
/** Only a try that is still on its way, or a colleague, can get in between a look and a call. */
const MAX_ROUNDS = 3;
const CHANGED = "Someone else has just changed this reading. Close this, and look at it as it is now.";

export const takenAt = (stored: StoredObservation | undefined): number =>
  toMs(stored?.observation?.observedAt);

/** Everything that was stored for about a reading's time, withdrawn or not. */
export async function storedBeside(reading: StoredObservation): Promise<StoredObservation[]> {
  const request = {
    encounterId: reading.observation?.encounterId,
    since: timestampFromMs(takenAt(reading) - SAME_SET_MS),
    until: timestampFromMs(takenAt(reading) + SAME_SET_MS),
  };
  const pages = await allPages((page) => encounters.listObservations({ ...request, ...page }));
  return pages.flatMap((page) => page.observations);
}

const isState = ({ observation }: StoredObservation): boolean =>
  findInput(observation?.code ?? "")?.definition.kind === "state";

/** The readings that one source gave with this one, and that still count. Those of its own moment come first. */
export function setOf(reading: StoredObservation, stored: readonly StoredObservation[]): StoredObservation[] {
  const distance = (each: StoredObservation): number => Math.abs(takenAt(each) - takenAt(reading));
  const near = stored
    .filter(({ retracted, fromMonitor }) => !retracted && fromMonitor === reading.fromMonitor)
    .filter(({ observation }) => observation?.source === reading.observation?.source)
    // A decision such as the SpO2 scale is not part of a set that happens to be taken in the same minute.
    .filter((each) => distance(each) === 0 || !(isState(each) || isState(reading)))
    .sort((a, b) => distance(a) - distance(b));
  const set: StoredObservation[] = [];
  for (const at of new Set(near.map(takenAt))) {
    const moment = near.filter((each) => takenAt(each) === at);
    // A sign that is taken again belongs to another set, however soon.
    const codes = set.map(({ observation }) => observation?.code);
    if (!moment.some(({ observation }) => codes.includes(observation?.code))) set.push(...moment);
  }
  return set;
}

const contentOf = (item: SetItem | undefined): string =>
  JSON.stringify([item?.code, item?.result.case, item?.result.value]);

/** The corrections of one dialog. Each method gives a message if it could not do what was asked. */
export class Corrections {
  readonly #tried = new Map<string, Set<string>>();

  /** Whether a correction of this reading may have been stored, although no reply said so. */
  hasTried({ observationId }: StoredObservation): boolean {
    return this.#tried.has(observationId);
  }

  async amend(reading: StoredObservation, item: SetItem, reason: string): Promise<string | undefined> {
    const tried = this.#tried.get(reading.observationId) ?? new Set();
    this.#tried.set(reading.observationId, tried.add(contentOf(item)));
    let standing: StoredObservation | undefined = reading;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      try {
        const { result, unit } = item;
        await encounters.amendObservation({ observationId: standing.observationId, result, unit, reason });
        return undefined;
      } catch (error) {
        if (!hasCode(error, Code.FailedPrecondition)) throw error;
      }
      standing = standingVersion(reading, await storedBeside(reading));
      if (!standing) return "This reading has been withdrawn. Enter the right one as a new set.";
      if (!this.#isOwn(reading, standing)) break;
      if (contentOf(standing.observation) === contentOf(item) && standing.observation?.unit === item.unit)
        return undefined;
    }
    return CHANGED;
  }

  async withdraw(readings: readonly StoredObservation[], reason: string): Promise<string | undefined> {
    if (!readings[0]) return CHANGED;
    const stored = await storedBeside(readings[0]);
    const ids: string[] = [];
    for (const reading of readings) {
      const standing = standingVersion(reading, stored);
      if (!standing) continue;
      if (!this.#isOwn(reading, standing)) return CHANGED;
      ids.push(standing.observationId);
    }
    const [observationId, ...companionIds] = ids;
    if (observationId) await encounters.retractObservation({ observationId, companionIds, reason });
    return undefined;
  }

  #isOwn({ observationId }: StoredObservation, version: StoredObservation): boolean {
    if (version.observationId === observationId) return true;
    return this.#tried.get(observationId)?.has(contentOf(version.observation)) ?? false;
  }
}

/** It is undefined once the reading has been withdrawn. */
function standingVersion(
  { observationId }: StoredObservation,
  stored: readonly StoredObservation[],
): StoredObservation | undefined {
  const own = stored.find((each) => each.observationId === observationId);
  if (!own?.retracted) return own;
  const successors = stored.filter(({ replacesObservationId }) => replacesObservationId === observationId);
  return successors.map((next) => standingVersion(next, stored)).find(Boolean);
}
