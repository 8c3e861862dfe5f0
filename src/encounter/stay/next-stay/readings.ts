/** Recent readings are copied to the next stay, so that its chart can still be rebuilt from its own rows. */

import { type Code, definitionOf } from "../../../clinical/codes/codes.js";
import type { Reading } from "../../../clinical/reading.js";
import { DAY_MS, HOUR_MS } from "../../../clinical/time.js";
import { GCS_CODES } from "../../../scores/gcs.js";
import type { Draft } from "../../draft.js";
import { parseObservationId, type StoredObservation } from "../../record/archive.js";
import { atTimesOf } from "../../record/filters.js";
import { idOf, type ObservationContent, storeObservation } from "../../record/storing.js";
import type { SharedReading } from "./stay-link.js";

/** A creatinine is compared with the lowest of a week. */
const LAB_RESULTS_MS = 7 * DAY_MS;
/** This covers SOFA's day, and the urine entry before it. */
const OTHER_READINGS_MS = 30 * HOUR_MS;

/**
 * These describe the patient, and follow at any age. Every other state is a treatment, such as sedation or
 * an infusion. Nobody in the next stay would know to chart its end, so it would hold for ever.
 */
const LASTING_CODES: readonly Code[] = ["WEIGHT", "SPO2_SCALE", "SOFA_BASELINE", "USUAL_ACVPU", "USUAL_GCS"];

const ASSESSMENT_CODES: readonly Code[] = ["ACVPU", ...GCS_CODES];

/** A copy that was retracted for this reason is made again if the stays turn out to be one patient's after all. */
export const OTHER_PATIENT = "the earlier stay was another patient's";

function followsForMs(code: Code): number {
  if (LASTING_CODES.includes(code)) return Infinity;
  const { kind } = definitionOf(code);
  return kind === "state" ? -Infinity : kind === "lab" ? LAB_RESULTS_MS : OTHER_READINGS_MS;
}

export function contentOf(observation: ObservationContent): ObservationContent {
  const { code, at, timeAssumed, value, unit, text, absent, source, senderId, provenance, enteredBy } =
    observation;
  return { code, at, timeAssumed, value, unit, text, absent, source, senderId, provenance, enteredBy };
}

export function toSharedReading(stored: StoredObservation, id = idOf(stored)): SharedReading {
  return { ...contentOf(stored), id, monitor: stored.origin === "median" || undefined };
}

/** Two stays hold the same reading if its key is the same in both. */
export function contentKey({ code, at, value, unit, absent, source, senderId }: ObservationContent): string {
  return [code, at, value, unit, absent, source, senderId].join("\n");
}

/** Returns the stay from which an observation was copied, if it is a copy. */
export function copiedFrom({ origin, replaces = "" }: StoredObservation): string | undefined {
  return origin === "copy" || origin === "median" ? parseObservationId(replaces)?.encounterId : undefined;
}

/** `cited` holds the readings on which alerts rest. They follow even if they are older. */
export function readingsThatFollow(
  draft: Draft,
  endedAt: number,
  cited: readonly Reading[],
): SharedReading[] {
  const longer = (Object.keys(draft.sentUpTo) as Code[]).filter(
    (code) => followsForMs(code) > OTHER_READINGS_MS,
  );
  const live = draft
    .observations([
      { from: endedAt - OTHER_READINGS_MS, to: Infinity },
      { code: "SEDATED", from: -Infinity, to: Infinity },
      ...longer.map((code) => ({ code, from: endedAt - followsForMs(code), to: Infinity })),
      atTimesOf(cited),
    ])
    .filter(({ retracted }) => !retracted);
  const citedOrdinals = new Set(cited.map(({ ordinal }) => ordinal));
  const sedation = live
    .filter(({ code, value }) => code === "SEDATED" && value !== undefined)
    .sort((a, b) => a.at - b.at);
  const follows = ({ code, at, ordinal }: StoredObservation): boolean => {
    if (citedOrdinals.has(ordinal)) return followsForMs(code) > 0;
    // Without the sedation beside it, such an assessment would read as a coma.
    if (ASSESSMENT_CODES.includes(code) && sedation.findLast((state) => state.at <= at)?.value) return false;
    return endedAt - at <= followsForMs(code);
  };
  return live
    .filter(follows)
    .sort((a, b) => a.ordinal - b.ordinal)
    .map((stored) => toSharedReading(stored));
}

/** It leaves out a reading that was copied before, or that was sent to both stays. */
export function copyReadings(draft: Draft, readings: readonly SharedReading[]): void {
  const here = draft.observations([{ replacements: true }, atTimesOf(readings)]);
  const copied = new Set(
    here.filter(({ retracted }) => retracted?.reason !== OTHER_PATIENT).map(({ replaces }) => replaces),
  );
  const present = new Set(here.filter(({ retracted }) => !retracted).map(contentKey));
  for (const reading of readings) {
    if (!copied.has(reading.id) && !present.has(contentKey(reading)))
      storeObservation(draft, reading, reading.monitor ? "median" : "copy", reading.id);
  }
}
