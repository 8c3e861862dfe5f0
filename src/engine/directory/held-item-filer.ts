import { Directory } from "../../hospital/directory.js";
import { hasStay, numbersOfHeld } from "../../hospital/held.js";
import type { HeldFilter } from "../../hospital/hospital.js";
import { SERVICE_SENDER } from "../../hospital/simulation.js";
import { withdrawCopies } from "../../hospital/unidentified.js";
import type { LockedEncounters } from "../commit/locked-encounters.js";
import { type Intake, isLocked } from "../intake.js";
import type { Policies } from "../policies.js";
import type { AddressStore, ClaimableItem } from "../store.js";
import type { DirectoryLoader } from "./directory-loader.js";

const HELD_ITEMS_PER_READ = 1000;

/** This class files held items that now have an encounter. Filing is idempotent, so a crash or a second replica does no harm. */
export class HeldItemFiler {
  constructor(
    private readonly held: AddressStore,
    private readonly intake: Pick<Intake, "refile" | "submitCopies">,
    private readonly directoryLoader: DirectoryLoader,
    private readonly policies: Policies,
    private readonly locks: Pick<LockedEncounters, "ids">,
  ) {}

  async file(filter?: HeldFilter): Promise<void> {
    let afterId = 0;
    for (;;) {
      // A locked patient's items grow for as long as the lock lasts, and every movement would try them all again.
      const rows = await this.held.readClaimable(filter, afterId, HELD_ITEMS_PER_READ, this.locks.ids);
      if (rows.length === 0) return;
      const ready = await this.#withStay(rows);
      if (ready.length > 0) await this.#fileAndRelease(ready);
      if (rows.length < HELD_ITEMS_PER_READ) return;
      afterId = rows.at(-1)?.id ?? Infinity;
    }
  }

  async #fileAndRelease(rows: readonly ClaimableItem[]): Promise<void> {
    const items = rows.map(({ item }) => item);
    const outcome = await this.intake.refile(items, SERVICE_SENDER);
    await this.intake.submitCopies(withdrawCopies(items, outcome, this.policies.current));
    const observations = rows.filter(({ item }) => item.observation);
    const series = rows.filter(({ item }) => item.series);
    const locked = new Set(
      outcome.rejections
        .filter(isLocked)
        .map(({ index, inSeries }) => (inSeries ? series : observations)[index]),
    );
    await this.held.release(rows.filter((row) => !locked.has(row)).map(({ id }) => id));
  }

  /** An item goes on waiting if none of its patient's stays is entitled to it. */
  async #withStay(rows: readonly ClaimableItem[]): Promise<ClaimableItem[]> {
    const numbers = rows.flatMap(({ item, byPatientOnly }) => (byPatientOnly ? numbersOfHeld(item) : []));
    const encounters = await this.held.readEncountersOf([...new Set(numbers)]);
    const directory = new Directory([], encounters, this.directoryLoader.places);
    return rows.filter(({ item, byPatientOnly }) => !byPatientOnly || hasStay(item, directory));
  }
}
