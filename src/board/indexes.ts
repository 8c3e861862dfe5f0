/** The orders in which the board can be read. Redis and PostgreSQL both answer from these declarations. */

import { primaryTotalOf } from "../encounter/judgement/schedule.js";
import type { Summary } from "../encounter/summary.js";
import type { ScoreDefinition } from "../scores/definition.js";
import { rank } from "../scores/rule.js";
import { RISK_RANKS } from "../scores/score.js";

/** What an index may know of a patient who is on the board. */
export interface BoardRow extends Summary {
  readonly id: string;
  readonly wardId: string;
}

/** Its functions look at the row alone, and never at the time. */
export interface BoardIndex {
  readonly name: string;
  /** Omitted: everyone. A patient with no figure to order by is left out too. */
  readonly where?: (row: BoardRow) => boolean;
  readonly groupBy: (row: BoardRow) => string;
  /** Ties go by encounter id. */
  readonly orderBy: (row: BoardRow) => number | undefined;
  /** The figure has at most this many decimals. The default is none. */
  readonly decimals?: number | undefined;
  readonly first: "highest" | "lowest";
}

export const byWard = ({ wardId }: BoardRow): string => wardId;

/** It is above the highest total that a table of points can give. */
const TOTALS_PER_RISK = 10_000;

/** Totals of different scores cannot be compared, so the risk comes before the total. The worst open alert comes first of all. */
function urgencyOf(row: BoardRow): number {
  const riskRank = row.riskWithExpired ? RISK_RANKS[row.riskWithExpired] : 0;
  return (rank(row.severity) * 10 + riskRank) * TOTALS_PER_RISK + (primaryTotalOf(row) ?? 0);
}

export const INDEXES = {
  worst: {
    name: "worst",
    groupBy: byWard,
    orderBy: urgencyOf,
    first: "highest",
  },
  news2: { name: "news2", groupBy: byWard, orderBy: (row) => row.totalsWithExpired.news2, first: "highest" },
  risk: {
    name: "risk",
    groupBy: byWard,
    orderBy: ({ riskWithExpired }) => riskWithExpired && RISK_RANKS[riskWithExpired],
    first: "highest",
  },
  sofa: { name: "sofa", groupBy: byWard, orderBy: (row) => row.totalsWithExpired.sofa, first: "highest" },
  nextDue: { name: "next-due", groupBy: byWard, orderBy: (row) => row.nextSetDueAt, first: "lowest" },
  unacknowledged: {
    name: "unacknowledged",
    where: ({ severity }) => severity !== undefined,
    groupBy: byWard,
    orderBy: (row) => row.unacknowledgedSince,
    first: "lowest",
  },
} as const satisfies Record<string, BoardIndex>;

/** Orders by any score, worst first. Redis does not hold this index, so PostgreSQL answers. */
export function indexOfScore({ name, decimals = 0, worse }: ScoreDefinition): BoardIndex {
  return {
    // A page token carries this name, so it is refused once the policy has changed what its key means.
    name: `score ${name} ${decimals} ${worse}`,
    groupBy: byWard,
    orderBy: (row) => row.totalsWithExpired[name],
    decimals,
    first: worse === "higher" ? "highest" : "lowest",
  };
}
