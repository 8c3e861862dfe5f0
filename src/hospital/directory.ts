import { numbersOf } from "../clinical/identifiers.js";
import type { BedStay, EncounterDetails, EncounterRecord } from "../encounter/encounter-record.js";
import { Places } from "./places.js";

export type Bed = Pick<BedStay, "wardId" | "bed">;

/** An occupancy is one encounter's stay in one bed. */
export interface Occupancy extends BedStay {
  readonly encounterId: string;
}

/**
 * Orders the stays of one bed. Of two that begin at the same instant, the one that was entered later comes later. If
 * neither knew of the other, the ids decide, so no clock and no order of commits has a say.
 */
export function inOrderOfArrival(a: Occupancy, b: Occupancy): number {
  const byId = a.encounterId < b.encounterId ? -1 : Number(a.encounterId > b.encounterId);
  return a.from - b.from || (a.turn ?? 0) - (b.turn ?? 0) || byId;
}

export type PatientEncounter = Pick<
  EncounterDetails,
  | "id"
  | "patientId"
  | "patientIds"
  | "visitIds"
  | "patientClass"
  | "site"
  | "wardId"
  | "bed"
  | "admittedAt"
  | "firstSeenAt"
  | "dischargedAt"
  | "patientNamedBy"
>;

/** Says who has been in each bed, and which encounters have each number. It may hold only the part that one batch needs. */
export class Directory {
  readonly #byBed = new Map<string, Occupancy[]>();
  readonly #byNumber = new Map<string, PatientEncounter[]>();

  constructor(
    occupancies: Iterable<Occupancy>,
    encounters: Iterable<PatientEncounter>,
    readonly places = Places.UNMAPPED,
  ) {
    for (const occupancy of occupancies) append(this.#byBed, bedKey(occupancy), occupancy);
    for (const encounter of new Map(Array.from(encounters, (each) => [each.id, each])).values())
      for (const number of allNumbersOf(encounter)) append(this.#byNumber, number, encounter);
  }

  occupancies(bed: Bed): readonly Occupancy[] {
    return this.#byBed.get(bedKey(bed)) ?? [];
  }

  /** Where the record has two patients in one bed, the later arrival is the one who is there. */
  occupantAt(bed: Bed, at: number): Occupancy | undefined {
    let found: Occupancy | undefined;
    for (const stay of this.occupancies(bed)) {
      const isThere = at >= stay.from && at < (stay.until ?? Infinity);
      if (isThere && (found === undefined || inOrderOfArrival(stay, found) > 0)) found = stay;
    }
    return found;
  }

  /** Returns the encounters that have any of these numbers, for a patient or a visit, from any authority. */
  encountersWith(numbers: readonly string[]): PatientEncounter[] {
    return [...new Set(numbers.flatMap((number) => this.#byNumber.get(number) ?? []))];
  }
}

/** Copies only the fields that routing needs. */
export function toPatientEncounter(encounter: PatientEncounter): PatientEncounter {
  const { id, patientId, patientIds, patientNamedBy, visitIds, patientClass, site, wardId } = encounter;
  const { bed, admittedAt, firstSeenAt, dischargedAt } = encounter;
  return {
    id,
    patientId,
    patientIds,
    patientNamedBy,
    visitIds,
    patientClass,
    site,
    wardId,
    bed,
    admittedAt,
    firstSeenAt,
    dischargedAt,
  };
}

export function allNumbersOf(encounter: PatientEncounter): Set<string> {
  const { id, visitIds = [] } = encounter;
  return new Set([id, ...numbersOf(encounter), ...visitIds.map(({ value }) => value)]);
}

export function occupanciesOf({ id, stays }: EncounterRecord): Occupancy[] {
  return stays.map((stay) => ({ ...stay, encounterId: id }));
}

export function bedKey({ wardId, bed }: Bed): string {
  return `${wardId}\n${bed}`;
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
