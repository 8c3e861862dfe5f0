/** Finds each item's encounter. Monitors know beds, and laboratories know patients. */

import type { Series } from "../clinical/codes/check-input.js";
import { numbersOf } from "../clinical/identifiers.js";
import type { Problem } from "../clinical/input.js";
import type { ItemOutcome, ObservationItem, Observe, SeriesItem } from "../encounter/commands.js";
import { senderKey } from "../encounter/record/archive.js";
import { idConflict } from "../encounter/record/duplicates.js";
import { firstSampleFrom, sampleTime } from "../encounter/record/samples/window.js";
import { type BatchSender, type Entry, timeOf } from "./batch.js";
import { type Bed, bedKey, type Directory, type Occupancy } from "./directory.js";
import { findStay } from "./find-stay.js";
import type { Places } from "./places.js";
import { ofOtherPatient, type Unmatched, unmatched } from "./unmatched.js";
import { visitNumbersOf } from "./visit.js";

/** This is one encounter's share of a batch. */
export interface ObserveEntries extends Observe {
  readonly observations: (Entry & ObservationItem)[];
  readonly series: (Entry & SeriesItem)[];
}

export interface Routes {
  readonly commands: Map<string, ObserveEntries>;
  readonly unmatched: Unmatched[];
}

/** These are the beds and numbers that a directory must hold in order to route some entries. */
export interface Addresses {
  /** `since` is the time of the bed's earliest item. */
  readonly beds: readonly (Bed & { readonly since: number })[];
  readonly numbers: readonly string[];
}

/** Such an item is routed with no look-up. */
export function isByEncounterId({ address }: Pick<Entry, "address">): boolean {
  return Boolean(address.encounterId) && address.visitIds === undefined && !address.site;
}

export function addressesOf(entries: readonly Entry[], places: Places): Addresses {
  const beds = new Map<string, Addresses["beds"][number]>();
  const numbers = new Set<string>();
  for (const entry of entries) {
    const address = places.locate(entry.address);
    const { encounterId, visitIds, wardId, bed } = address;
    if (encounterId && !visitIds) continue;
    for (const number of [...numbersOf(address), ...visitNumbersOf(address)]) numbers.add(number);
    if (encounterId || !wardId || !bed) continue;
    const wanted = { wardId, bed, since: timeOf(entry) };
    const key = bedKey(wanted);
    if (wanted.since < (beds.get(key)?.since ?? Infinity)) beds.set(key, wanted);
  }
  return { beds: [...beds.values()], numbers: [...numbers] };
}

/** Cuts a series wherever the occupant of its bed changed. */
function splitByStay(series: Series, occupancies: readonly Occupancy[]): Series[] {
  const cuts = occupancies
    .flatMap(({ from, until }) => [firstSampleFrom(series, from), firstSampleFrom(series, until ?? Infinity)])
    .filter((index) => index > 0 && index < series.values.length);
  if (cuts.length === 0) return [series];
  const starts = [...new Set([0, ...cuts])].sort((a, b) => a - b);
  return starts.map((first, index) => ({
    ...series,
    start: sampleTime(series, first),
    values: series.values.slice(first, starts[index + 1]),
  }));
}

/** Encounters are decided apart, so two that took one id in the same request would collide in its commit. */
function claimId(
  owners: Map<string, string>,
  encounterId: string,
  { observation, replaces }: ObservationItem,
): Problem | undefined {
  if (observation.senderId === "" || replaces !== undefined || observation.correction === "retracted")
    return undefined;
  const key = senderKey(observation);
  if ((owners.get(key) ?? encounterId) !== encounterId) return idConflict(observation);
  owners.set(key, encounterId);
  return undefined;
}

export function route(entries: readonly Entry[], sender: BatchSender, directory: Directory): Routes {
  const routes: Routes = { commands: new Map(), unmatched: [] };
  const idOwners = new Map<string, string>();
  const deliver = (encounterId: string, entry: Entry): void => {
    const problem = "series" in entry ? undefined : claimId(idOwners, encounterId, entry);
    if (problem) {
      routes.unmatched.push({ position: entry.position, entry, problem, held: undefined });
      return;
    }
    let command = routes.commands.get(encounterId);
    if (command === undefined) {
      const { actor, actorName, credential, wards } = sender;
      command = { kind: "observe", actor, actorName, credential, wards, observations: [], series: [] };
      routes.commands.set(encounterId, command);
    }
    if ("series" in entry) command.series.push(entry);
    else command.observations.push(entry);
  };

  for (const sent of entries) {
    const address = directory.places.locate(sent.address);
    const entry = address === sent.address ? sent : { ...sent, address };
    if (address.encounterId && isByEncounterId(entry)) {
      deliver(address.encounterId, entry);
      continue;
    }
    const { to, visit, rivals } = findStay(address, timeOf(entry), sender, directory);
    const { wardId, bed } = address;
    if (to) deliver(to.encounterId, { ...entry, address: to, sentTo: address });
    else if (visit) routes.unmatched.push(ofOtherPatient(entry, sender, visit));
    else if (!wardId || !bed) routes.unmatched.push(unmatched(entry, sender, rivals));
    else {
      const occupancies = directory.occupancies({ wardId, bed });
      const parts =
        "series" in entry
          ? splitByStay(entry.series, occupancies).map((series) => ({ ...entry, series }))
          : [entry];
      for (const part of parts) {
        const occupant = directory.occupantAt({ wardId, bed }, timeOf(part));
        if (occupant) deliver(occupant.encounterId, part);
        else routes.unmatched.push(unmatched(part, sender, rivals));
      }
    }
  }
  return routes;
}

/** Pairs each entry of a command with the decision's outcome for it. */
export function forEachOutcome(
  command: ObserveEntries,
  outcomes: readonly ItemOutcome[],
  visit: (entry: Entry, outcome: ItemOutcome) => void,
): void {
  const { observations, series } = command;
  outcomes.forEach((outcome, index) => {
    visit((observations[index] ?? series[index - observations.length]) as Entry, outcome);
  });
}
