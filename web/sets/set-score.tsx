import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren, JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PartStatus, Risk, type Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { scoring } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { definitions, scoreDefinition } from "../live/definitions.js";
import { useFetched } from "../live/fetched.js";
import { primaryOf } from "../show/primary-score.js";
import { ScoreMark } from "../show/score-mark.js";
import { partLabel, RISK_WORDS } from "../show/words.js";
import { earlierReadings } from "./earlier-readings.js";
import type { ObservationSet, Remark, SetItem } from "./observation-set.js";

interface Props {
  readonly entry: BoardEntry;
  readonly set: ObservationSet;
  readonly doubts: readonly Remark[];
}

/** The service works out the patient's primary score from the set as it is typed. */
export function SetScore({ entry, set, doubts }: Props): JSX.Element {
  const primary = primaryOf(entry);
  // A score that left out a mistyped value would mislead.
  const isScored = set.problems.length === 0 && set.entered.some(({ value }) => value !== undefined);
  const items = isScored ? set.entered.map(({ item }) => item) : [];
  const { value, failed } = useFetched(
    async (signal) =>
      primary && items.length > 0 ? calculate(entry, primary.name, items, signal) : undefined,
    JSON.stringify([items, definitions.value.policyRevision]),
  );
  const remarks = [...set.problems, ...doubts].map(({ words }) => (
    <em key={words} class="remark">
      {words}
    </em>
  ));
  const waiting = failed
    ? "The score cannot be worked out just now."
    : `${primary?.label} appears here as you type.`;
  return (
    <output class="set-score">
      {value && isScored ? (
        <ScoreOfSet score={value}>{remarks}</ScoreOfSet>
      ) : (
        <span>
          {primary ? waiting : "No early warning score applies to this patient."}
          {remarks}
        </span>
      )}
    </output>
  );
}

export function ScoreOfSet({ score, children }: { score: Score; children: ComponentChildren }): JSX.Element {
  const missing = score.parts.filter((part) => part.status === PartStatus.MISSING);
  const scoring = score.parts.filter((part) => part.points);
  const risk = RISK_WORDS[score.risk].toLowerCase();
  const isFinal = score.complete || score.risk === Risk.EMERGENCY;
  return (
    <>
      <ScoreMark score={{ ...score, primary: true }} />
      <span>
        <b>
          {score.label} of this set{risk && `: ${isFinal ? "" : "at least "}${risk} risk`}
        </b>
        {scoring.map((part) => `${partLabel(part.name, score.name)} ${part.points}`).join(" · ")}
        {missing.length > 0 && (
          <i>Missing: {missing.map((part) => partLabel(part.name, score.name)).join(", ")}</i>
        )}
        {children}
      </span>
    </>
  );
}

async function calculate(
  entry: BoardEntry,
  name: string,
  items: readonly SetItem[],
  signal: AbortSignal,
): Promise<Score> {
  const definition = scoreDefinition(name);
  if (!definition) throw new Error("The score's definition has not arrived yet.");
  const observedAt = timestampFromMs(serviceNow());
  const earlier = await earlierReadings(entry, definition.inputs, items, signal);
  const { wardId, birthDate, gaveBirthOn } = entry.encounter ?? {};
  // A score for pregnancy can apply where none is recorded, because the policy assumes it.
  const pregnant = definition.appliesTo?.pregnant ?? entry.encounter?.pregnant;
  const observations = [...items, ...earlier].map((item) => ({ observedAt, ...item, wardId }));
  const { scores } = await scoring.calculate({ observations, birthDate, pregnant, gaveBirthOn }, { signal });
  const score = scores?.all.find((each) => each.name === name);
  if (!score) throw new Error("The score no longer applies to this patient.");
  return score;
}
