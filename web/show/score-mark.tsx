import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PartStatus, Risk, type Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { Icon } from "./icon.js";
import { RISK_WORDS } from "./words.js";

export interface ScoreView {
  readonly state: "complete" | "incomplete" | "expired" | "none";
  readonly figure: string;
  /** What is wrong with it, or else its risk. */
  readonly caption: string;
}

/** Expired inputs stay in the figure, so that a patient whom nobody observes never seems to improve. */
export function viewScore(score: Score | undefined): ScoreView {
  if (score?.notApplicable) return { state: "none", figure: "n/a", caption: "" };
  const total = score?.totalWithExpired ?? score?.total;
  if (!score || total === undefined) return { state: "none", figure: "–", caption: "" };
  if (score.complete) return { state: "complete", figure: `${total}`, caption: RISK_WORDS[score.risk] };
  if (score.parts.some((part) => part.status === PartStatus.EXPIRED)) {
    return { state: "expired", figure: `${total}`, caption: "Expired" };
  }
  return { state: "incomplete", figure: `≥${total}`, caption: "Incomplete" };
}

const RISK_TONES: Partial<Record<Risk, string>> = {
  [Risk.LOW_MEDIUM]: "tone-1",
  [Risk.MEDIUM]: "tone-2",
  [Risk.HIGH]: "tone-3",
};

export function ScoreMark({ score }: { score: Score | undefined }): JSX.Element {
  const { state, figure } = viewScore(score);
  return <span class={`score ${state} ${RISK_TONES[score?.risk ?? Risk.UNSPECIFIED] ?? ""}`}>{figure}</span>;
}

/** NEWS2 with its risk, and its direction since the set before. */
export function News2Mark({ entry }: { entry: BoardEntry }): JSX.Element {
  const score = entry.scores?.news2;
  const { caption, state } = viewScore(score);
  const absence = score?.notApplicable ? "Does not apply" : "No set yet";
  return (
    <span class="news2">
      <ScoreMark score={score} />
      <span class="news2-words">
        <b>{state === "none" ? absence : caption}</b>
        <Direction from={entry.news2Previous} to={score?.totalWithExpired} />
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
      {way === "level" ? "steady" : `${way} from ${from}`}
    </span>
  );
}
