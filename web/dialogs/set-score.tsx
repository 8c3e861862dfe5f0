import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PartStatus, type Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { encounters, scoring } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import { ScoreMark } from "../show/score-mark.js";
import { partLabel, RISK_WORDS } from "../show/words.js";
import type { ObservationSet, SetItem } from "./observation-set.js";

/** The service scores the set as it is typed, on this patient's SpO2 scale. */
export function SetScore({ entry, set }: { entry: BoardEntry; set: ObservationSet }): JSX.Element {
  const notApplicable = entry.scores?.news2?.notApplicable;
  // A score that left out a mistyped value would mislead.
  const obstacle =
    Object.values(set.problems).join(". ") || (notApplicable && `NEWS2 does not apply: ${notApplicable}`);
  const items = obstacle ? [] : set.items;
  const { value, failed } = useFetched(
    async (signal) => (items.length > 0 ? calculate(entry.encounterId, items, signal) : undefined),
    JSON.stringify(items),
  );
  const waiting = failed ? "The score cannot be worked out just now." : "NEWS2 appears here as you type.";
  return (
    <output id="set-score" class="set-score">
      {obstacle || (value ? <Result score={value} /> : waiting)}
    </output>
  );
}

function Result({ score }: { score: Score }): JSX.Element {
  const missing = score.parts.filter((part) => part.status === PartStatus.MISSING);
  const scoring = score.parts.filter((part) => part.points);
  const risk = RISK_WORDS[score.risk].toLowerCase();
  return (
    <>
      <ScoreMark name="news2" score={score} />
      <span>
        <b>NEWS2 of this set{risk && `: ${score.complete ? "" : "at least "}${risk} risk`}</b>
        {scoring.map((part) => `${partLabel(part.name)} ${part.points}`).join(" · ")}
        {missing.length > 0 && <i>Missing: {missing.map((part) => partLabel(part.name)).join(", ")}</i>}
      </span>
    </>
  );
}

async function calculate(
  encounterId: string,
  items: readonly SetItem[],
  signal: AbortSignal,
): Promise<Score | undefined> {
  const request = { encounterId, codes: ["SPO2_SCALE"], omitRetracted: true };
  const pages = await allPages((page) => encounters.listObservations({ ...request, ...page }, { signal }));
  const scale = pages.flatMap((page) => page.observations).at(-1)?.observation;
  const observedAt = timestampFromMs(serviceNow());
  const observations = [...items, ...(scale ? [scale] : [])].map(({ code, result }) => ({
    code,
    result,
    observedAt,
  }));
  return (await scoring.calculate({ observations }, { signal })).scores?.news2;
}
