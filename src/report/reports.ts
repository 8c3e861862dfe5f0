import { DateTime } from "luxon";
import pLimit from "p-limit";
import { DAY_MS } from "../clinical/time.js";
import { Refusal } from "../encounter/refusal.js";
import {
  COUNTS,
  type Counts,
  type CountsRow,
  type Figures,
  type Report,
  type ReportQuery,
  type ReportStore,
} from "./report.js";

const MAX_REPORTS_UNDER_WAY = 4;

/** A replica makes one report at a time, so that reports can occupy only one of PostgreSQL's cores. */
export class Reports {
  readonly #queue = pLimit(1);

  constructor(private readonly store: ReportStore) {}

  /** The time zone says where one day ends and the next begins. */
  async make(query: ReportQuery, timeZone: string): Promise<Report> {
    const days = daysOf(query, timeZone);
    const { counts, ...lists } = await this.#inTurn(() =>
      this.store.read(
        query,
        days.map(({ from }) => from),
      ),
    );
    // A ward that was asked for is shown even if nothing happened on it.
    const wardIds = query.wardIds ?? [...new Set(counts.map(({ wardId }) => wardId))];
    const [ofWard, ofDay] = [sumsBy(counts, "wardId"), sumsBy(counts, "day")];
    return {
      ...lists,
      total: figuresOf(counts.reduce(add, noCounts())),
      wards: wardIds.toSorted().map((wardId) => ({ wardId, ...figuresOf(ofWard.get(wardId)) })),
      days: days.map(({ date }, index) => ({ date, ...figuresOf(ofDay.get(index)) })),
    };
  }

  async #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#queue.activeCount + this.#queue.pendingCount >= MAX_REPORTS_UNDER_WAY)
      throw new Refusal(
        "exhausted",
        `${MAX_REPORTS_UNDER_WAY} reports are already under way; try again shortly`,
      );
    return this.#queue(work);
  }
}

function daysOf({ since, until }: ReportQuery, zone: string): { date: string; from: number }[] {
  const days = [];
  for (
    let day = DateTime.fromMillis(since, { zone });
    day.toMillis() < until;
    day = day.plus({ days: 1 }).startOf("day")
  )
    days.push({ date: day.toISODate() as string, from: day.toMillis() });
  return days;
}

function noCounts(): Counts {
  return Object.fromEntries(COUNTS.map((name) => [name, 0])) as Counts;
}

function add(sum: Counts, row: CountsRow): Counts {
  for (const name of COUNTS) sum[name] += row[name] ?? 0;
  return sum;
}

function sumsBy<Key extends "wardId" | "day">(
  rows: readonly CountsRow[],
  key: Key,
): Map<CountsRow[Key], Counts> {
  const sums = new Map<CountsRow[Key], Counts>();
  for (const row of rows) sums.set(row[key], add(sums.get(row[key]) ?? noCounts(), row));
  return sums;
}

function ratio(part: number, whole: number): number | undefined {
  return whole > 0 ? part / whole : undefined;
}

/** Every share of sets is of those that were due, so a missed set counts against each. */
function figuresOf(counts = noCounts()): Figures {
  const setsDue = counts.setsOnTime + counts.setsLate + counts.setsMissed;
  const patientDays = counts.watchedMs / DAY_MS;
  return {
    ...counts,
    patientDays,
    setsDue,
    onTimeShare: ratio(counts.setsOnTime, setsDue),
    completeShare: ratio(counts.setsComplete, setsDue),
    onTimeAndCompleteShare: ratio(counts.setsOnTimeAndComplete, setsDue),
    overdueShare: ratio(counts.overdueMs, counts.watchedMs),
    pagesPerPatientDay: ratio(counts.pages, patientDays),
  };
}
