import { computed, type ReadonlySignal, signal } from "@preact/signals";

/** It must tell any two different items apart, and give the same answer for the same two at any time. */
export type Compare<Item> = (a: Item, b: Item) => number;

interface Change<Item> {
  readonly version: number;
  readonly removed: readonly Item[];
  readonly added: readonly Item[];
}

/** Items by id, with sorted selections that follow a change without testing or sorting the other items again. */
export class LiveList<Item> {
  readonly #items = new Map<string, Item>();
  readonly #lastChange = signal<Change<Item>>({ version: 0, removed: [], added: [] });

  get(id: string): Item | undefined {
    void this.#lastChange.value;
    return this.#items.get(id);
  }

  /** An undefined item is taken out. */
  update(changes: ReadonlyMap<string, Item | undefined>): void {
    if (changes.size === 0) return;
    const removed = [...changes.keys()].flatMap((id) => this.#items.get(id) ?? []);
    const added = [...changes.values()].flatMap((item) => item ?? []);
    for (const [id, item] of changes) {
      if (item === undefined) this.#items.delete(id);
      else this.#items.set(id, item);
    }
    this.#lastChange.value = { version: this.#lastChange.peek().version + 1, removed, added };
  }

  /** The items that pass the test, in order. An item is tested when it arrives, and not again. */
  select(test: (item: Item) => boolean, compare: Compare<Item>): ReadonlySignal<readonly Item[]> {
    let selected: readonly Item[] = [];
    let seenVersion = Number.NaN;
    return computed(() => {
      const { version, removed, added } = this.#lastChange.value;
      // A selection that nobody was reading has missed changes, and starts again.
      selected =
        version === seenVersion + 1
          ? patch(selected, removed, added.filter(test), compare)
          : [...this.#items.values()].filter(test).sort(compare);
      seenVersion = version;
      return selected;
    });
  }
}

/** Returns the same list if the change does not touch it, so that nothing is drawn again. */
function patch<Item>(
  sorted: readonly Item[],
  removed: readonly Item[],
  added: readonly Item[],
  compare: Compare<Item>,
): readonly Item[] {
  const leaving = removed.filter((item) => sorted[placeOf(item, sorted, compare)] === item);
  if (leaving.length + added.length === 0) return sorted;
  const next = [...sorted];
  for (const item of leaving) next.splice(placeOf(item, next, compare), 1);
  for (const item of added) next.splice(placeOf(item, next, compare), 0, item);
  return next;
}

/** The index of the first item that does not come before this one. */
function placeOf<Item>(item: Item, sorted: readonly Item[], compare: Compare<Item>): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compare(sorted[middle] as Item, item) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
