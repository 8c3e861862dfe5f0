import type { JSX } from "preact";
import { AbsentReason } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { ScoreMark, toneOf, viewScore } from "../show/score-mark.js";
import { day, timeOfDay } from "../show/words.js";
import type { Column, Grid, GridReading, Row } from "./grid-columns.js";
import { whoIs, withUnit } from "./results.js";
import { headingOf } from "./signs.js";

const WORST_TONE = toneOf(Infinity);

interface Props {
  readonly grid: Grid;
  readonly label: string;
  /** Makes a button of each cell that has a reading which stands. */
  readonly open?: (readings: readonly GridReading[]) => void;
}

export function GridTable({ grid: { rows, columns, hasTotals }, label, open }: Props): JSX.Element {
  const scoreLabel = columns.findLast(({ score }) => score)?.score?.label;
  return (
    <table class="set-grid" aria-label={label}>
      <thead>
        <tr>
          <th scope="col">Taken</th>
          {columns.map(({ at }, index) => (
            <th key={at} scope="col" class={day(at) === day(columns[index - 1]?.at ?? at) ? "" : "new-day"}>
              <small>{day(at)}</small> {timeOfDay(at)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.code}>
            <th scope="row">
              {headingOf(row.code)} {row.unit && <small>{row.unit}</small>}
            </th>
            {columns.map((column) => (
              <Cell key={column.at} {...{ row, column, open }} />
            ))}
          </tr>
        ))}
        {hasTotals && scoreLabel && (
          <tr class="totals">
            <th scope="row">{scoreLabel}</th>
            {columns.map(({ at, score }) => (
              <td key={at}>
                {score ? <ScoreMark score={score} /> : "–"}{" "}
                <small>
                  {score?.label !== scoreLabel && score?.label} {viewScore(score).caption}
                </small>
              </td>
            ))}
          </tr>
        )}
        <tr class="authors">
          <th scope="row">Entered by</th>
          {columns.map(({ at, readings }) => (
            <td key={at}>
              {authorsOf(readings).map((words) => (
                <small key={words}>{words} </small>
              ))}
            </td>
          ))}
        </tr>
      </tbody>
    </table>
  );
}

function authorsOf(readings: readonly GridReading[]): string[] {
  const isReplaced = (id: string): boolean =>
    readings.some(({ stored }) => stored.replacesObservationId === id);
  const entered = readings.map(({ stored, isCorrection }) => {
    const who = stored.entered ? whoIs(stored.entered) : "not recorded";
    return isCorrection ? `corrected by ${who}` : who;
  });
  const withdrawn = readings.flatMap(({ stored: { retracted, observationId } }) =>
    retracted && !isReplaced(observationId) ? `withdrawn by ${whoIs(retracted)}` : [],
  );
  return [...new Set([...entered, ...withdrawn])];
}

/** Failing to get a vital sign scores nothing, and must not look like a normal one. */
function toneOfReading({ observation: { result }, points }: GridReading): number {
  return result.case === "absentReason" && result.value === AbsentReason.UNOBTAINABLE
    ? WORST_TONE
    : toneOf(points);
}

function Cell({ row, column, open }: { row: Row; column: Column } & Pick<Props, "open">): JSX.Element {
  const readings = column.readings.filter(({ observation }) => observation.code === row.code);
  const standing = readings.filter(({ stored }) => !stored.retracted);
  const carried = column.carried.find(({ reading }) => reading.code === row.code);
  const figures = (
    <>
      {readings.map((reading) => (
        <Figure key={reading.stored.observationId} {...{ row, reading }} />
      ))}
      {carried && (
        <span class={`carried tone-${toneOf(carried.points)}`}>
          ({carried.reading.display}) <Points points={carried.points} />
        </span>
      )}
    </>
  );
  return (
    <td class={`tone-${Math.max(0, ...standing.map(toneOfReading))}`}>
      {open && standing.length > 0 ? (
        <button type="button" tabIndex={-1} title="Correct or withdraw" onClick={() => open(standing)}>
          {figures}
        </button>
      ) : (
        figures
      )}
    </td>
  );
}

function Figure({ row, reading }: { row: Row; reading: GridReading }): JSX.Element {
  const { stored, result, points, sharesPoints, isCorrection } = reading;
  const text = result.unit === row.unit ? result.figure : withUnit(result);
  const kind = /^[a-z]{2}/i.test(text) ? "word" : "number";
  if (stored.retracted)
    return (
      <del class={kind}>
        {text}
        <span class="unseen">, withdrawn</span>{" "}
      </del>
    );
  return (
    <span class={kind}>
      {text} {points > 0 && !sharesPoints && <Points points={points} />}
      {isCorrection && <small>corrected</small>}
    </span>
  );
}

/** They have a line of their own, so that they cannot be taken for part of the reading. */
function Points({ points }: { points: number }): JSX.Element {
  return (
    <small class="points">
      +{points}
      <span class="unseen"> to the score</span>{" "}
    </small>
  );
}

export function GridKey(): JSX.Element {
  return (
    <ul class="key" aria-label="Key to the sets">
      <li>+2: the points that a reading adds</li>
      <li>(24): counted from an earlier set, or from a monitor</li>
      <li>
        <del>88</del> Corrected or withdrawn
      </li>
    </ul>
  );
}
