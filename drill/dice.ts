import { hash } from "node:crypto";

/** Random choices that follow from a seed. */
export class Dice {
  #rolls = 0;

  constructor(private readonly seed: string) {}

  /** From `min` to `max`, inclusive. */
  between(min: number, max: number): number {
    const roll = Number.parseInt(hash("sha256", `${this.seed} ${this.#rolls++}`).slice(0, 12), 16);
    return min + (roll % (max - min + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** Deals every item once, in a random order, before any comes again. */
  *deal<Item>(items: readonly Item[]): Generator<Item, never> {
    for (;;) {
      const deck = [...items];
      while (deck.length > 0) yield deck.splice(this.between(0, deck.length - 1), 1)[0] as Item;
    }
  }
}
