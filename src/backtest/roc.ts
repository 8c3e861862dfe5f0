/** Measures how well a score's worst total separates encounters with an outcome from those without. */
import type { ScoreDefinition } from "../scores/definition.js";

export interface RocPoint {
  /** This total or worse counts as positive. It is undefined where encounters with no total count too. */
  readonly total: number | undefined;
  readonly sensitivity: number;
  readonly specificity: number;
}

export interface Roc {
  readonly label: string;
  readonly worse: ScoreDefinition["worse"];
  /** This is undefined unless there are encounters both with and without an outcome, and at least one has a total. */
  readonly auroc: number | undefined;
  readonly withoutTotal: number;
  /** These run from the worst total to the best. */
  readonly points: readonly RocPoint[];
}

/** Counts of encounters with the outcome, and without it. */
export interface OutcomeCounts {
  positives: number;
  negatives: number;
}

export class RocTally {
  readonly #byTotal = new Map<number, OutcomeCounts>();
  readonly #scored = { positives: 0, negatives: 0 };

  constructor(private readonly score: ScoreDefinition) {}

  add(worstTotal: number, hasOutcome: boolean): void {
    const counts = this.#byTotal.get(worstTotal) ?? { positives: 0, negatives: 0 };
    this.#byTotal.set(worstTotal, counts);
    for (const tally of [counts, this.#scored]) tally[hasOutcome ? "positives" : "negatives"]++;
  }

  /**
   * The counts are of all encounters, with a total or not. The area is by trapezoids, which is the Mann-Whitney
   * statistic with a tie counted as a half.
   */
  summary({ positives, negatives }: OutcomeCounts): Roc {
    const { label, worse } = this.score;
    const unscored = {
      positives: positives - this.#scored.positives,
      negatives: negatives - this.#scored.negatives,
    };
    const withoutTotal = unscored.positives + unscored.negatives;
    if (positives === 0 || negatives === 0 || this.#byTotal.size === 0)
      return { label, worse, auroc: undefined, withoutTotal, points: [] };
    const points: RocPoint[] = [];
    let [truePositives, falsePositives, pairsWon] = [0, 0, 0];
    for (const [total, counts] of this.#worstFirst(unscored)) {
      pairsWon += counts.negatives * (truePositives + counts.positives / 2);
      truePositives += counts.positives;
      falsePositives += counts.negatives;
      points.push({
        total,
        sensitivity: truePositives / positives,
        specificity: 1 - falsePositives / negatives,
      });
    }
    return { label, worse, auroc: pairsWon / (positives * negatives), withoutTotal, points };
  }

  /** An encounter that never had a total ranks with the best, because nobody would have seen cause for concern. */
  #worstFirst(unscored: OutcomeCounts): [total: number | undefined, OutcomeCounts][] {
    const { worse, bestTotal } = this.score;
    const sorted = [...this.#byTotal].sort(([a], [b]) => (worse === "higher" ? b - a : a - b));
    if (unscored.positives + unscored.negatives === 0) return sorted;
    const { positives = 0, negatives = 0 } = sorted.find(([total]) => total === bestTotal)?.[1] ?? {};
    const best = { positives: positives + unscored.positives, negatives: negatives + unscored.negatives };
    return [...sorted.filter(([total]) => total !== bestTotal), [bestTotal, best]];
  }
}
