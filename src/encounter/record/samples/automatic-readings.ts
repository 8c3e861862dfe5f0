/** Some of a monitor's results are judged at once, and yet must not pass for something that a nurse has charted. */
import type { Observation } from "../../../clinical/codes/check-input.js";
import type { Code } from "../../../clinical/codes/codes.js";
import { inUsualUnit, type Reading } from "../../../clinical/reading.js";
import { SECOND_MS } from "../../../clinical/time.js";
import type { ObservationItem } from "../../commands.js";
import type { Draft } from "../../draft.js";

/** Results that are no further apart than this come from a monitor's timer, which is often set to a minute. */
export const AUTOMATIC_WITHIN_MS = 65 * SECOND_MS;

function isUnconfirmedCuff({ observation: { provenance, correction }, replaces }: ObservationItem): boolean {
  return provenance?.unconfirmed === true && !provenance.signal && !correction && replaces === undefined;
}

/** A monitor's value that is off its scale has no exact number, so it cannot be a sample. */
function isUnconfirmedOffScale({ observation, replaces }: ObservationItem): boolean {
  const { provenance, correction, text } = observation;
  return (
    Boolean(provenance?.signal) &&
    !provenance?.hasObserver &&
    text !== "" &&
    !correction &&
    replaces === undefined
  );
}

/** Marks as spot readings a monitor's values off the scale, and the cuff pressures that it only repeats. */
export function markAutomaticReadings(
  draft: Draft,
  items: readonly ObservationItem[],
): readonly ObservationItem[] {
  if (!items.some((item) => isUnconfirmedCuff(item) || isUnconfirmedOffScale(item))) return items;
  const measuredAt = timesOfNewPressures(draft, items.filter(isUnconfirmedCuff));
  return items.map((item) => {
    const { observation } = item;
    const isSpot = isUnconfirmedCuff(item) ? !measuredAt.has(observation.at) : isUnconfirmedOffScale(item);
    if (!isSpot) return item;
    return {
      ...item,
      observation: { ...observation, provenance: { ...observation.provenance, spot: true } },
    };
  });
}

/** Some monitors put their last cuff pressure in every message, at that message's time. It is new if any part is. */
function timesOfNewPressures({ chart }: Draft, items: readonly ObservationItem[]): Set<number> {
  const times = new Set<number>();
  const last = new Map<Code, Pick<Reading, "at" | "value">>();
  const inOrder: Observation[] = items.map(({ observation }) => observation).sort((a, b) => a.at - b.at);
  for (const { code, at, value: sent = Number.NaN, unit } of inOrder) {
    const value = inUsualUnit(code, sent, unit);
    const isRepeat = [last.get(code), chart.monitored[code]?.[0], chart.charted[code]?.[0]].some(
      (before) => before?.value === value && before.at < at && at - before.at <= AUTOMATIC_WITHIN_MS,
    );
    if (!isRepeat) times.add(at);
    last.set(code, { at, value });
  }
  return times;
}
