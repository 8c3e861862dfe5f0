import type { JSX } from "preact";
import { PartStatus, type Score, type ScorePart, type Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { now } from "../live/clock.js";
import { ScoreMark, viewScore } from "../show/score-mark.js";
import { codeLabel, partLabel, SCORE_KEYS, SCORE_NAMES, type ScoreKey, span, toMs } from "../show/words.js";

/** Urine over a day, say, rests on more readings than are worth listing. */
const MAX_READINGS_SHOWN = 3;

export function ScoreReasons({ scores }: { scores: Scores | undefined }): JSX.Element {
  return (
    <section class="card">
      <h3>Why each score is what it is</h3>
      {SCORE_KEYS.map((key) => (
        <Reasons key={key} name={key} score={scores?.[key]} />
      ))}
    </section>
  );
}

function verdict(score: Score | undefined): string {
  const { state, caption } = viewScore(score);
  if (score?.notApplicable) return `Does not apply: ${score.notApplicable}`;
  if (state === "expired")
    return `Expired inputs count at their last points. Without them: ${score?.total ?? "none"}.`;
  if (state === "incomplete") return "Incomplete, so the true score may be higher.";
  if (state === "none") return "Not scored.";
  return caption ? `${caption} risk.` : "Complete.";
}

function Reasons({ name, score }: { name: ScoreKey; score: Score | undefined }): JSX.Element {
  const parts = score?.parts ?? [];
  return (
    <div class="reasons">
      <h4>
        <ScoreMark name={name} score={score} /> {SCORE_NAMES[name]} <span class="hint">{verdict(score)}</span>
      </h4>
      {parts.some((part) => part.status !== PartStatus.MISSING) && (
        <table aria-label={`Parts of ${SCORE_NAMES[name]}`}>
          <thead class="unseen">
            <tr>
              <th scope="col">Part</th>
              <th scope="col">Reading</th>
              <th scope="col">Age</th>
              <th scope="col">Points</th>
            </tr>
          </thead>
          <tbody>
            {parts.map((part) => (
              <Part key={part.name} part={part} name={name} />
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

function Part({ part, name }: { part: ScorePart; name: ScoreKey }): JSX.Element {
  const { readings, points, status } = part;
  const shown = readings.slice(-MAX_READINGS_SHOWN).map(({ code, display }) => {
    const needsLabel = name === "sofa" || readings.length > 1 || (name !== "gcs" && code.startsWith("GCS"));
    return needsLabel ? `${codeLabel(code)} ${display}` : display;
  });
  const age = span(now.value - Math.max(...readings.map((reading) => toMs(reading.observedAt))));
  const expired = status === PartStatus.EXPIRED;
  return (
    <tr>
      <th scope="row">{partLabel(part.name)}</th>
      <td>
        {shown.join(", ")}{" "}
        <span class="hint">{status === PartStatus.MISSING ? part.note || "missing" : part.note}</span>
      </td>
      <td class="hint">
        {readings.length > 0 && age}
        {status === PartStatus.STALE && ", stale"}
        {expired && ", expired"}
      </td>
      <td>
        <span class={`figure ${name === "news2" ? `tone-${points}` : ""} ${expired ? "expired" : ""}`}>
          {part.lowerBound && "≥"}
          {points ?? "–"}
        </span>
      </td>
    </tr>
  );
}
