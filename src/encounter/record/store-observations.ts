/** Each observation of a command is a new reading, a repeat, a version of an earlier result, or a monitor's value. */
import { judgedAtOnce } from "../../clinical/provenance.js";
import type { ItemOutcome, ObservationItem } from "../commands.js";
import type { Draft } from "../draft.js";
import { isByBed } from "../stay/address.js";
import { DuplicateIndex } from "./duplicates.js";
import { markAutomaticReadings } from "./samples/automatic-readings.js";
import { isMonitorValue, MonitorValues } from "./samples/monitor-values.js";
import { findEarlyRetraction, SenderCorrections, versionKey } from "./sender-corrections.js";
import { storeObservation } from "./storing.js";

export interface StoredItems {
  /** The monitors' values made these samples, which the caller must store. */
  readonly samples: Readonly<MonitorValues["arrivals"]>;
  /** These changed the versions of a result, so the audit trail needs them. */
  readonly corrections: readonly ObservationItem[];
}

const NOTHING: StoredItems = { samples: [], corrections: [] };

/** Fills in the outcome of each item that has none yet. */
export function storeObservations(
  draft: Draft,
  sent: readonly ObservationItem[],
  actor: string,
  outcomes: (ItemOutcome | undefined)[],
): StoredItems {
  if (sent.length === 0) return NOTHING;
  const items = markAutomaticReadings(draft, sent);
  const duplicates = new DuplicateIndex(draft, items);
  const versions: [index: number, item: ObservationItem][] = [];
  const monitored: [index: number, item: ObservationItem][] = [];
  let withdrawn: Set<string> | undefined;

  function store(index: number, item: ObservationItem): void {
    const { observation, address, replaces } = item;
    const isVersion =
      observation.correction ||
      (replaces === undefined &&
        (withdrawn?.has(versionKey(observation)) ||
          findEarlyRetraction(draft, observation) ||
          duplicates.followsCorrection(item)));
    if (isVersion) {
      if (observation.correction === "retracted")
        withdrawn = (withdrawn ?? new Set()).add(versionKey(observation));
      versions.push([index, item]);
      return;
    }
    const repeat = duplicates.check(item);
    if (repeat === undefined)
      duplicates.add(storeObservation(draft, observation, isByBed(address) ? "bed" : "sent", replaces));
    outcomes[index] = repeat ?? "accepted";
  }

  items.forEach((item, index) => {
    if (outcomes[index] !== undefined) return;
    if (isMonitorValue(item) && !findEarlyRetraction(draft, item.observation)) monitored.push([index, item]);
    else store(index, item);
  });
  if (monitored.length + versions.length === 0) return NOTHING;

  const values = new MonitorValues(draft, (stored) => duplicates.add(stored));
  for (const [index, item] of monitored.sort(([, a], [, b]) => a.observation.at - b.observation.at)) {
    const { observation, address } = item;
    outcomes[index] = duplicates.checkContent(item) ?? values.add(observation, isByBed(address));
    if (outcomes[index] === undefined) store(index, { ...item, observation: judgedAtOnce(observation) });
  }
  for (const [, { observation }] of versions) values.judgeValuesAt(observation);
  values.save();
  return {
    samples: values.arrivals,
    corrections: applySenderCorrections(
      draft,
      versions.sort(([a], [b]) => a - b),
      actor,
      outcomes,
    ),
  };
}

function applySenderCorrections(
  draft: Draft,
  versions: readonly [number, ObservationItem][],
  actor: string,
  outcomes: (ItemOutcome | undefined)[],
): ObservationItem[] {
  if (versions.length === 0) return [];
  const corrections = new SenderCorrections(
    draft,
    actor,
    versions.map(([, { observation }]) => observation),
  );
  return versions.flatMap(([index, item]) => {
    const restated = draft.changes.restated.length;
    outcomes[index] = corrections.apply(item.observation);
    return outcomes[index] === "accepted" || draft.changes.restated.length > restated ? item : [];
  });
}
