import {
  PartStatus,
  type Reading,
  Risk,
  type Score,
  type ScoreDefinition,
  type ScorePart,
  type Scores,
  ScoresSchema,
} from "../../client/index.js";
import { describeDuration } from "../../clinical/time.js";
import { dateOf, enumName, joinPresent, jsonOf } from "../api-messages.js";
import { type Listing, printRows } from "../output.js";
import {
  furtherScores,
  RELEASED_SCORES,
  riskStyle,
  type ShownScore,
  scoreColumns,
  showTotal,
} from "../score-columns.js";
import { printLine } from "../terminal.js";
import { localTime } from "../times.js";

/** The released fields hold a score even where it does not apply, and then give the reason. */
export function scoreNamed(scores: Scores | undefined, name: string): Score | undefined {
  const field = RELEASED_SCORES.find((released) => released === name);
  return scores?.all.find((score) => score.name === name) ?? (field && scores?.[field]);
}

export function toShownScore({ value, decimals, complete, risk, parts }: Score): ShownScore {
  return {
    total: value,
    decimals,
    complete,
    risk: enumName(Risk, risk),
    parts: parts.map(({ name, points, status }) => ({ name, points, status: enumName(PartStatus, status) })),
  };
}

/** It has a column for each of `definitions`, and for any other score in `rows`, such as one that was since removed. */
export function scoresListing(
  rows: readonly Scores[],
  definitions: readonly ScoreDefinition[] = [],
): Listing<Scores> {
  const scoreOf = (scores: Scores, name: string): ShownScore | undefined => {
    const score = scoreNamed(scores, name);
    return score && toShownScore(score);
  };
  return {
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "at", value: ({ at }) => dateOf(at) },
      ...scoreColumns(scoreOf, furtherScores([...definitions, ...rows.flatMap(({ all }) => all)])),
    ],
    json: jsonOf(ScoresSchema),
    empty: "No scores.",
  };
}

function primaryFirst(scores: Scores): Score[] {
  return [...RELEASED_SCORES, ...furtherScores(scores.all)]
    .flatMap((name) => scoreNamed(scores, name) ?? [])
    .sort((a, b) => Number(b.primary) - Number(a.primary));
}

/** Gives each total with its label, such as "MEWS 5+, Shock index 0.90". */
export function describeTotals(scores: Scores): string {
  const totals = primaryFirst(scores).map(
    (score) => score.value !== undefined && `${score.label} ${showTotal(toShownScore(score))}`,
  );
  return joinPresent(totals) || "no scores";
}

function headline({
  label,
  value,
  valueWithExpired,
  decimals,
  complete,
  risk,
  notApplicable,
}: Score): string {
  if (notApplicable) return `${label}: ${notApplicable}`;
  return joinPresent([
    value === undefined ? `${label}: no total` : `${label} ${value.toFixed(decimals)}`,
    risk !== Risk.UNSPECIFIED && `${enumName(Risk, risk)} risk`,
    value !== undefined && !complete && "incomplete",
    valueWithExpired !== value && `${valueWithExpired?.toFixed(decimals) ?? "none"} with expired inputs`,
  ]);
}

function partsAt(now: number): Listing<ScorePart> {
  const timeOf = ({ observedAt }: Reading): number => dateOf(observedAt)?.getTime() ?? now;
  const newestAt = ({ readings }: ScorePart): number => Math.max(...readings.map(timeOf));
  const showReading = ({ code, display }: Reading, _: number, all: Reading[]): string =>
    all.length > 1 ? `${code} ${display}` : display;
  return {
    columns: [
      { name: "part", value: ({ name }) => name.replaceAll("_", " ") },
      {
        name: "points",
        value: ({ points, lowerBound }) => (lowerBound && points !== undefined ? `${points}+` : points),
      },
      {
        name: "status",
        value: ({ status }) => enumName(PartStatus, status),
        style: ({ status }) => (status === PartStatus.CURRENT ? undefined : "yellow"),
      },
      {
        name: "age",
        value: (part) =>
          part.readings.length > 0 ? describeDuration(Math.max(0, now - newestAt(part))) : "",
      },
      {
        name: "from",
        value: ({ readings, note }) =>
          joinPresent([readings.map(showReading).join(", "), note && `(${note})`], " "),
      },
    ],
  };
}

export async function explainScores(scores: Scores, remarks = ""): Promise<void> {
  const at = dateOf(scores.at)?.getTime() ?? Date.now();
  const heading = `${scores.encounterId} at ${localTime(at)}, policy revision ${scores.policyRevision}`;
  await printLine(joinPresent([heading, remarks], "; "));
  for (const score of primaryFirst(scores)) {
    await printLine();
    await printLine(headline(score), riskStyle(enumName(Risk, score.risk)) ?? "bold");
    if (score.parts.some(({ status }) => status !== PartStatus.MISSING))
      await printRows("table", partsAt(at), score.parts);
  }
}
