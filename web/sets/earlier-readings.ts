import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { OXYGEN_CODES } from "../../src/clinical/chart/oxygen.js";
import { DAY_MS } from "../../src/clinical/time.js";
import { encounters } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { definitions } from "../live/definitions.js";
import { allPages } from "../live/fetched.js";
import { partReading } from "../show/primary-score.js";
import type { SetItem } from "./observation-set.js";

/** One that has no time is sent with the set's. */
type EarlierItem = SetItem & { readonly observedAt?: Timestamp };

const isOxygen = (code: string | undefined): boolean => OXYGEN_CODES.some((each) => each === code);

async function stored(
  request: { encounterId: string; codes: string[]; since?: Timestamp },
  signal: AbortSignal,
): Promise<EarlierItem[]> {
  if (request.codes.length === 0) return [];
  const pages = await allPages((page) =>
    encounters.listObservations({ ...request, ...page, omitRetracted: true }, { signal }),
  );
  return pages
    .flatMap((page) => page.observations.flatMap(({ observation }) => observation ?? []))
    .map(({ code, result, unit, observedAt }) => ({ code, result, unit, observedAt }));
}

/** The oxygen device and amount that the patient's primary score now rests on. */
function standingOxygen(entry: BoardEntry): EarlierItem[] {
  const readings = partReading(entry, ["O2_DEVICE"])?.readings.filter(({ code }) => isOxygen(code)) ?? [];
  return readings.map(({ code, value = 0, unit, display, observedAt }) =>
    code === "O2_DEVICE"
      ? { code, result: { case: "text", value: display }, unit, observedAt }
      : { code, result: { case: "value", value }, unit, observedAt },
  );
}

/**
 * What a set's score depends on beside the set. A state, such as the SpO2 scale, holds until it is changed, and so
 * does an oxygen device. Urine is a rate since the entries before.
 */
export async function earlierReadings(
  entry: BoardEntry,
  inputs: readonly string[],
  items: readonly SetItem[],
  signal: AbortSignal,
): Promise<EarlierItem[]> {
  const { encounterId } = entry;
  const isTyped = (code: string): boolean => items.some((item) => item.code === code);
  const codes = inputs.filter((code) => definitions.value.codes.get(code)?.state && !isTyped(code));
  const states = await stored({ encounterId, codes }, signal);
  const since = timestampFromMs(serviceNow() - DAY_MS);
  return [
    ...new Map(states.map(({ code, result, unit }) => [code, { code, result, unit }])).values(),
    ...(items.some(({ code }) => isOxygen(code)) ? standingOxygen(entry) : []),
    ...(await stored({ encounterId, codes: ["URINE_OUTPUT"].filter(isTyped), since }, signal)),
  ];
}
