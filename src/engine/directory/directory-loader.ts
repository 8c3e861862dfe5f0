import { LRUCache } from "lru-cache";
import type { AddressInput } from "../../clinical/input.js";
import type { MoveEvent } from "../../encounter/changes.js";
import type { Entry } from "../../hospital/batch.js";
import {
  type Bed,
  bedKey,
  Directory,
  inOrderOfArrival,
  type Occupancy,
  type PatientEncounter,
} from "../../hospital/directory.js";
import { Places } from "../../hospital/places.js";
import { addressesOf, isByEncounterId } from "../../hospital/routing.js";
import { isPlainlyVisit } from "../../hospital/visit.js";
import type { LogReader } from "../log/log-reader.js";
import type { Policies } from "../policies.js";
import type { StateCache } from "../state/state-cache.js";
import type { AddressStore } from "../store.js";

const MAX_BEDS_IN_MEMORY = 20_000;

/**
 * Loads the part of the directory that a batch needs. It caches who is in a bed now, and never that a bed
 * is empty. The cache may be out of date, because the decision checks that the patient really was there.
 */
export class DirectoryLoader {
  readonly #occupants = new LRUCache<string, Occupancy>({ max: MAX_BEDS_IN_MEMORY });
  #empty = new Directory([], []);
  /** A site claims a ward by a movement, so the claims need reading again only after one. */
  #moves = 1;
  #movesAtRead = 0;

  constructor(
    private readonly store: AddressStore,
    private readonly states: Pick<StateCache, "lastKnown">,
    private readonly policies: Policies,
    eventLog?: LogReader,
  ) {
    eventLog?.listen({
      reset: () => {
        this.#occupants.clear();
        this.#moves++;
      },
      appended: (_, entries) => {
        for (const { event } of entries) if (event.type === "move") this.noteMove(event);
      },
    });
  }

  noteMove({ encounter }: MoveEvent): void {
    this.forget(encounter);
    this.#moves++;
  }

  forget({ wardId = "", bed = "" }: Partial<Bed>): void {
    this.#occupants.delete(bedKey({ wardId, bed }));
  }

  cachedOccupant(bed: Bed): Occupancy | undefined {
    return this.#occupants.get(bedKey(bed));
  }

  /** These are the places as they were last read, under the policy in force. */
  get places(): Places {
    const { names, siteOfWard } = this.#empty.places;
    if (names !== this.policies.current.document) this.#setSites(siteOfWard);
    return this.#empty.places;
  }

  #setSites(siteOfWard: ReadonlyMap<string, string>): void {
    this.#empty = new Directory([], [], new Places(this.policies.current.document, siteOfWard));
  }

  async refreshPlaces(): Promise<Places> {
    const moves = this.#moves;
    this.#setSites(await this.store.readWardSites());
    this.#movesAtRead = moves;
    return this.places;
  }

  /** A claim never changes, so only a ward that has none is looked for again. */
  placesFor(addresses: readonly AddressInput[]): Places | Promise<Places> {
    const { places } = this;
    const isStale =
      this.#moves !== this.#movesAtRead && addresses.some((address) => places.unclaimed(address));
    return isStale ? this.refreshPlaces() : places;
  }

  /** It returns a promise only if PostgreSQL has to be asked, so that other requests keep their order. */
  load(entries: readonly Entry[]): Directory | Promise<Directory> {
    if (entries.every(isByEncounterId) && this.#empty.places.names === this.policies.current.document)
      return this.#empty;
    const places = this.placesFor(entries.map(({ address }) => address));
    return places instanceof Promise
      ? places.then((read) => this.#load(entries, read))
      : this.#load(entries, places);
  }

  #load(entries: readonly Entry[], places: Places): Directory | Promise<Directory> {
    const visits: PatientEncounter[] = [];
    const unknown = entries.filter(({ address }) => {
      const record = address.encounterId
        ? this.states.lastKnown(address.encounterId)?.state.record
        : undefined;
      return !(record && isPlainlyVisit(record, places.locate(address)) && visits.push(record));
    });
    const { beds, numbers } = addressesOf(unknown, places);
    const cached: Occupancy[] = [];
    const missing: Bed[] = [];
    let since = Infinity;
    for (const bed of beds) {
      const occupant = this.cachedOccupant(bed);
      if (occupant && bed.since >= occupant.from) cached.push(occupant);
      else {
        missing.push(bed);
        since = Math.min(since, bed.since);
      }
    }
    if (missing.length + numbers.length === 0) return new Directory(cached, visits, places);

    return Promise.all([
      this.store.readOccupancies(missing, since),
      this.store.readEncountersOf(numbers),
    ]).then(([stays, encounters]) => {
      const directory = new Directory([...cached, ...stays], [...visits, ...encounters], places);
      for (const bed of missing) {
        const last = directory.occupancies(bed).toSorted(inOrderOfArrival).at(-1);
        if (last && last.until === undefined) this.#occupants.set(bedKey(bed), last);
      }
      return directory;
    });
  }
}
