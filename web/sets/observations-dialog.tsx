import "./sets.css";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { AbsentReason } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { type Attempt, FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { serviceNow } from "../live/clock.js";
import { hasChildScore } from "../show/primary-score.js";
import { CheckQuestion } from "./check-question.js";
import { doubtsAbout } from "./doubts.js";
import { type ObservationSet, REST_ABSENT_FIELD, readSet } from "./observation-set.js";
import { saveSet } from "./save-set.js";
import { SavedSet } from "./saved-set.js";
import { focusField, onSetKey } from "./set-keys.js";
import { SetScore } from "./set-score.js";
import { SetVersions } from "./set-versions.js";
import { AbsenceOptions, SignField } from "./sign-field.js";
import { MEASURED_CODES } from "./signs.js";
import { backgroundOf, signsOf } from "./signs-of-patient.js";
import { lookUp, stayWarning, useCurrentEntry } from "./stay-warning.js";
import { readTakenAt, TakenField } from "./taken-field.js";

export function ObservationsDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounterId } = entry;
  const grid = useRef<HTMLFieldSetElement>(null);
  const set = useSignal<ObservationSet>({ entered: [], problems: [] });
  const restAbsent = useSignal(AbsentReason.UNSPECIFIED);
  const [versions] = useState(() => new SetVersions(encounterId));
  const progress = useRef<{ firstSentAt?: number; askedWarning?: string | undefined }>({}).current;
  const current = useCurrentEntry(entry);
  const warning = stayWarning(entry, current);
  const signs = signsOf(entry);
  const background = backgroundOf(entry);

  async function submit(fields: FormData, { requestId, confirmed }: Attempt): Promise<Outcome> {
    const { entered, problems } = readSet(fields, signs);
    // A retry keeps the time of the first try, which is when the patient was seen.
    const firstSentAt = progress.firstSentAt ?? serviceNow();
    const takenAt = readTakenAt(fields, firstSentAt);
    const doubts = doubtsAbout(entered, background).map(({ words }) => words);
    if (problems.length > 0 || typeof takenAt !== "number") {
      const ofTime = typeof takenAt === "number" ? [] : [takenAt];
      focusField(grid.current, problems[0]?.codes[0] ?? ofTime[0]?.field);
      return ["Not saved.", ...[...problems, ...ofTime].map(({ words }) => words), ...doubts].join("\n");
    }
    if (entered.length === 0 && versions.isEmpty) return "Enter at least one observation.";

    const found = await whileLocked(lookUp(encounterId));
    const latestWarning = stayWarning(entry, found ?? current);
    const isAnswered = confirmed && latestWarning === progress.askedWarning;
    if (!isAnswered && (latestWarning || doubts.length > 0)) {
      progress.askedWarning = latestWarning;
      const confirm = <CheckQuestion doubts={latestWarning ? [latestWarning, ...doubts] : doubts} />;
      return { confirm, action: "It is right: save" };
    }

    progress.firstSentAt = firstSentAt;
    const items = entered.map(({ item }) => item);
    const problem = await whileLocked(saveSet(versions.next(requestId, items, takenAt, serviceNow())));
    if (problem) return problem;
    if (entered.length === 0) return { result: <p>Nothing from this form is on the chart.</p> };
    return { result: <SavedSet {...{ encounterId, entered, takenAt, firstSentAt }} formId={requestId} /> };
  }

  /** A change that was typed while the set was on its way would look saved, and would not be. */
  function whileLocked<Value>(call: Promise<Value>): Promise<Value> {
    grid.current?.toggleAttribute("inert", true);
    return call.finally(() => grid.current?.toggleAttribute("inert", false));
  }

  function edited(fields: FormData): void {
    set.value = readSet(fields, signs);
    restAbsent.value = Number(fields.get(REST_ABSENT_FIELD));
  }

  const doubts = doubtsAbout(set.value.entered, background);
  return (
    <FormDialog
      title="Enter observations"
      class="set-dialog"
      entry={entry}
      action="Save"
      submit={submit}
      edited={edited}
    >
      <p role="alert" class="problem">
        {warning}
      </p>
      <fieldset ref={grid} class="set" aria-label="The set" onKeyDown={onSetKey}>
        {signs.map((sign, index) => (
          <SignField
            key={sign.code}
            sign={sign}
            isChild={hasChildScore(entry)}
            problems={set.value.problems}
            doubts={doubts}
            restAbsent={MEASURED_CODES.includes(sign.code) ? restAbsent.value : undefined}
            autofocus={index === 0}
          />
        ))}
        <TakenField />
        <label class="field rest-absent">
          Refused / not taken
          <select name={REST_ABSENT_FIELD} data-aside>
            <option value="">No</option>
            <optgroup label="Every sign that is left empty was">
              <AbsenceOptions callsForHelp />
            </optgroup>
          </select>
        </label>
      </fieldset>
      <SetScore entry={entry} set={set.value} doubts={doubts} />
    </FormDialog>
  );
}
