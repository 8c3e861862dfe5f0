import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PartStatus, Risk, type Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { Icon } from "./icon.js";
import { primaryOf } from "./primary-score.js";
import { RISK_WORDS } from "./words.js";

export interface ScoreView {
  readonly state: "complete" | "incomplete" | "expired" | "failed" | "none";
  readonly figure: string;
  /** Its risk, or what is wrong with it. */
  readonly caption: string;
}

/** The parts of a formula or a rule have no points. */
export const hasPoints = ({ parts }: Score): boolean => parts.some(({ points }) => points !== undefined);

/**
 * Expired inputs stay in the figure, so that a patient whom nobody observes never seems to improve.
 * `Scores.all` leaves out a score that does not apply, and gives a reason only for one that failed.
 */
export function viewScore(score: Score | undefined): ScoreView {
  if (!score) return { state: "none", figure: "n/a", caption: "" };
  if (score.notApplicable) return { state: "failed", figure: "?", caption: "Failed" };
  const figure = (score.valueWithExpired ?? score.value)?.toFixed(score.decimals);
  if (figure === undefined) return { state: "none", figure: "–", caption: "" };
  if (score.complete) return { state: "complete", figure, caption: RISK_WORDS[score.risk] };
  if (score.parts.some((part) => part.status === PartStatus.EXPIRED)) {
    return { state: "expired", figure, caption: "Expired" };
  }
  // A child's set often lacks a pressure, and that must not hide an emergency.
  const caption = score.primary && score.risk > Risk.LOW ? RISK_WORDS[score.risk] : "Incomplete";
  // A missing input can only add points, but it can move a formula either way.
  return { state: "incomplete", figure: hasPoints(score) ? `≥${figure}` : figure, caption };
}

/** The colours of a paper chart, from none to red, and a darker one for an emergency. */
export const RISK_TONES: Record<Risk, number> = {
  [Risk.UNSPECIFIED]: 0,
  [Risk.LOW]: 0,
  [Risk.LOW_MEDIUM]: 1,
  [Risk.MEDIUM]: 2,
  [Risk.HIGH]: 3,
  [Risk.EMERGENCY]: 4,
};

/** A hospital's table may give more points than there are colours. */
export const toneOf = (points: number): number => Math.min(points, RISK_TONES[Risk.HIGH]);

/** Only the primary score is coloured. It goes by the figure on show, so a high score stays red when it expires. */
export function ScoreMark({ score }: { score: Score | undefined }): JSX.Element {
  const { state, figure } = viewScore(score);
  const tone = score?.primary ? RISK_TONES[score.riskWithExpired] : 0;
  return <span class={`score ${state} tone-${tone}`}>{figure}</span>;
}

/** The patient's primary score with its label, its risk, its peak, and its direction since the set before. */
export function PrimaryMark({ entry }: { entry: BoardEntry }): JSX.Element {
  const score = primaryOf(entry);
  const { caption, state } = viewScore(score);
  const absence = entry.scores && !score ? "Does not apply" : "No set yet";
  const { primaryPeak = 0, primaryPrevious } = entry;
  return (
    <span class="primary-score">
      {score && (
        <span class="score-label">
          <span>{score.label}</span>{" "}
          {primaryPeak > (score.valueWithExpired ?? 0) && <span class="peak">peak {primaryPeak}</span>}
        </span>
      )}
      {entry.scores ? <ScoreMark score={score} /> : <span class="score none">–</span>}
      <span class="score-words">
        <b>{state === "none" ? absence : caption}</b>
        {score?.value !== undefined && <Direction from={primaryPrevious} to={score.valueWithExpired} />}
      </span>
    </span>
  );
}

function Direction({ from, to }: { from: number | undefined; to: number | undefined }): JSX.Element | null {
  if (from === undefined || to === undefined) return null;
  const way = to > from ? "up" : to < from ? "down" : "level";
  return (
    <span class={`direction ${way}`}>
      <Icon name={way} />
      <span>{way === "level" ? "steady" : `${way} from ${from}`}</span>
    </span>
  );
}
