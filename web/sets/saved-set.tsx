import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import type { AlertEvent } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { encounters, scoring } from "../live/api.js";
import { now } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import { AlertLine, byUrgency } from "../show/alert-line.js";
import { primaryOf } from "../show/primary-score.js";
import { viewScore } from "../show/score-mark.js";
import { moment, partLabel, span, toMs } from "../show/words.js";
import { describeItem, type Entered } from "./observation-set.js";
import { ScoreOfSet } from "./set-score.js";
import { whoIsTold } from "./who-is-told.js";

interface Props {
  readonly encounterId: string;
  /** The ids of the set's readings begin with this. */
  readonly formId: string;
  readonly entered: readonly Entered[];
  readonly takenAt: number;
  readonly firstSentAt: number;
}

interface Consequences {
  readonly entry: BoardEntry;
  readonly score: Score | undefined;
  readonly events: readonly AlertEvent[];
}

/** The reply to a retry tells nothing of what the first try did, so this reads the record. */
async function fetchConsequences(props: Props, signal: AbortSignal): Promise<Consequences> {
  const { encounterId, formId, takenAt, firstSentAt } = props;
  const instant = { since: timestampFromMs(takenAt), until: timestampFromMs(takenAt + 1) };
  // The board knows the service's time only roughly, so the set's own entry marks where its events begin.
  const since = timestampFromMs(firstSentAt - MINUTE_MS);
  const [{ scores }, pages] = await Promise.all([
    scoring.listScores({ encounterId, ...instant }, { signal }),
    allPages((page) => encounters.getTimeline({ encounterId, since, ...page }, { signal })),
  ]);
  const { entry } = await encounters.getEncounter({ encounterId }, { signal });
  if (!entry) throw new Error("The patient's record did not come.");
  const timeline = pages.flatMap((page) => page.entries);
  const stored = timeline.find(
    (each) => each.entry.case === "observation" && each.entry.value.observation?.id.startsWith(formId),
  );
  return {
    entry,
    score: scores[0]?.all.find(({ primary }) => primary),
    events: timeline.flatMap((each) =>
      each.entry.case === "alertEvent" && toMs(each.at) >= toMs(stored?.at) ? each.entry.value : [],
    ),
  };
}

/** What a set that has been saved scored, who is being told, and when the next is due. */
export function SavedSet(props: Props): JSX.Element {
  const { entered, takenAt } = props;
  const { value, failed } = useFetched((signal) => fetchConsequences(props, signal), "");
  const waiting = failed
    ? "The set is saved, but its score is out of reach. If you are worried, call for help yourself."
    : "Fetching the score…";
  return (
    <div class="saved-set">
      <p>
        <b>Saved, as taken at {moment(takenAt, now.value)}.</b>{" "}
        {entered.map(({ sign, item }) => describeItem(sign, item)).join(" · ")}
      </p>
      {value ? <Outcome {...value} {...props} /> : <p class="hint">{waiting}</p>}
    </div>
  );
}

function Outcome({ entry, score, events, entered, takenAt }: Consequences & Props): JSX.Element {
  const hasReadings = entered.some(({ value }) => value !== undefined);
  // The score keeps an earlier pulse in place of one that could not be found, and must not then look final.
  const hasAbsence = entered.some(({ item }) => item.result.case === "absentReason");
  const alerts = entry.alerts.filter(({ id }) => events.some(({ alert }) => alert?.id === id));
  return (
    <>
      {hasReadings && score && (
        <div class="set-score">
          <ScoreOfSet score={{ ...score, complete: score.complete && !hasAbsence }}>
            {scoreNotes(score, entry, takenAt)}
          </ScoreOfSet>
        </div>
      )}
      {whoIsTold(events, entry).map(({ words, needsCall }) => (
        <p key={words} class={needsCall ? "problem" : "told"}>
          {words}
        </p>
      ))}
      <p class="told">{describeNextSet(entry)}</p>
      {hasAbsence && (
        <p class="hint">
          A sign that was refused or not taken is still due, and its last reading still stands.
        </p>
      )}
      {alerts.toSorted(byUrgency(entry)).map((alert) => (
        <AlertLine key={alert.id} alert={alert} />
      ))}
    </>
  );
}

function scoreNotes(score: Score, entry: BoardEntry, takenAt: number): JSX.Element {
  const carried = score.parts.filter(
    ({ readings }) => readings.length > 0 && readings.every(({ observedAt }) => toMs(observedAt) < takenAt),
  );
  const [ofSet, current] = [score, primaryOf(entry)].map((each) => viewScore(each).figure);
  const hasNewer = entry.vitals.some(({ observedAt }) => toMs(observedAt) > takenAt);
  return (
    <>
      {carried.length > 0 && (
        <i>From earlier readings: {carried.map(({ name }) => partLabel(name, score.name)).join(", ")}</i>
      )}
      {hasNewer && current !== ofSet && <i>With newer readings, the patient's score is now {current}.</i>}
    </>
  );
}

function describeNextSet({ nextSetDueAt }: BoardEntry): string {
  if (!nextSetDueAt) return "No further set is due.";
  const dueAt = toMs(nextSetDueAt);
  if (dueAt <= now.value) return `A full set is overdue: it was due at ${moment(dueAt, now.value)}.`;
  return `The next set is due at ${moment(dueAt, now.value)}, in ${span(dueAt - now.value)}.`;
}
