import "./sets.css";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { Choices } from "../care/fields.js";
import { type Attempt, FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { TextField } from "../dialogs/text-field.js";
import { now } from "../live/clock.js";
import { useFetched } from "../live/fetched.js";
import { findInput } from "../show/inputs.js";
import { moment } from "../show/words.js";
import { CheckQuestion } from "./check-question.js";
import { Corrections, setOf, storedBeside, takenAt } from "./corrections.js";
import { doubtsAbout } from "./doubts.js";
import { type Entered, readSet } from "./observation-set.js";
import { inChosenUnit, isChanged, ReadingField } from "./reading-field.js";
import { onSetKey } from "./set-keys.js";
import { backgroundOf } from "./signs-of-patient.js";
import { type StoredReading, toStoredReading } from "./stored-reading.js";

interface Props {
  readonly entry: BoardEntry;
  /** The readings in one cell of the chart. Withdrawn ones are passed over. */
  readonly observations: readonly StoredObservation[];
}

const PRESSURES: readonly string[] = ["SYSTOLIC_BP", "DIASTOLIC_BP"];
const ACTIONS = { correct: "Save correction", withdraw: "Withdraw reading", set: "Withdraw set" };
type Choice = keyof typeof ACTIONS;
const WITHDRAWALS = { withdraw: "Withdraw it", set: "Withdraw the whole set (wrong patient or time)" };

/** A monitor's reading can only be withdrawn, and so can one of an input that the policy no longer has. */
const mayCorrect = (reading: StoredReading | undefined): boolean =>
  reading !== undefined && !reading.stored.fromMonitor && findInput(reading.sign.code) !== undefined;
const firstChoice = (reading: StoredReading | undefined): Choice =>
  mayCorrect(reading) ? "correct" : "withdraw";

export function CorrectReadingDialog({ entry, observations }: Props): JSX.Element {
  const all = observations.filter(({ retracted }) => !retracted).map(toStoredReading);
  // A cell can hold rival readings of one sign. They are corrected one at a time.
  const position = useSignal(0);
  const reading = all[position.value];
  const first = reading?.stored;
  const chosen = useSignal<Choice>(firstChoice(reading));
  const choice = chosen.value;
  const [corrections] = useState(() => new Corrections());
  const { value: beside } = useFetched(
    async () => first && { of: first, set: setOf(first, await storedBeside(first)).map(toStoredReading) },
    first?.observationId ?? "",
  );
  const set = beside?.of === first ? beside?.set : undefined;
  const readings = reading ? withOtherPressure(reading, set ?? []) : [];

  async function submit(fields: FormData, { confirmed }: Attempt): Promise<Outcome> {
    const reason = String(fields.get("reason")).trim();
    if (!reason) return "Give a reason.";
    if (choice === "correct") return correct(fields, reason, confirmed);
    const withdrawn = choice === "set" ? set : all.slice(position.value, position.value + 1);
    if (!withdrawn) return "The rest of the set has not loaded yet. Try again.";
    return corrections.withdraw(
      withdrawn.map(({ stored }) => stored),
      reason,
    );
  }

  async function correct(fields: FormData, reason: string, confirmed: boolean): Promise<Outcome> {
    const due = readings.filter((each) => isChanged(each, fields) || corrections.hasTried(each.stored));
    if (due.length === 0) return "Change the reading first.";
    const { entered, problems } = readSet(
      fields,
      due.map(({ sign }) => inChosenUnit(sign, fields)),
    );
    if (problems.length > 0) return ["Not saved.", ...problems.map(({ words }) => words)].join("\n");
    if (entered.length < due.length) return "Give the right reading, or choose to withdraw it.";
    const doubts = doubtsAboutChange(entry, entered, set ?? readings);
    if (doubts.length > 0 && !confirmed)
      return { confirm: <CheckQuestion doubts={doubts} />, action: "It is right: save" };
    for (const [index, { stored }] of due.entries()) {
      const problem = await corrections.amend(stored, (entered[index] as Entered).item, reason);
      if (problem) return problem;
    }
    return undefined;
  }

  const options = mayCorrect(reading) ? { correct: "Correct it", ...WITHDRAWALS } : WITHDRAWALS;
  return (
    <FormDialog
      title="Correct or withdraw"
      class="set-dialog"
      entry={entry}
      action={ACTIONS[choice]}
      submit={submit}
    >
      <fieldset class="corrected" onKeyDown={onSetKey}>
        <legend class="unseen">The reading</legend>
        {all.length > 1 ? (
          <label class="field">
            Which reading
            <select
              onInput={(event) => {
                position.value = event.currentTarget.selectedIndex;
                if (choice === "correct") chosen.value = firstChoice(all[position.value]);
              }}
            >
              {all.map((each) => (
                <option key={each.stored.observationId}>{describe(each)}</option>
              ))}
            </select>
          </label>
        ) : (
          <p class="told">{describe(reading)}</p>
        )}
        <Choices<Choice> legend="What to do" options={options} chosen={chosen} />
        {choice === "correct" && (
          <div class="set">
            {readings.map((each) => (
              <ReadingField
                key={each.stored.observationId}
                entry={entry}
                reading={each}
                autofocus={each === reading}
              />
            ))}
          </div>
        )}
        {choice === "set" && <p>This withdraws: {set?.map(({ words }) => words).join(" · ") ?? "…"}</p>}
      </fieldset>
      <TextField name="reason" label="Reason" required />
      <p class="hint">Nothing is erased. The scores are worked out again, and alerts follow them.</p>
    </FormDialog>
  );
}

/** The corrected values are checked beside the rest of their set, and only they are asked about. */
function doubtsAboutChange(
  entry: BoardEntry,
  changed: readonly Entered[],
  set: readonly Entered[],
): string[] {
  // The patient's last value may be the very one that is wrong.
  const background = { ...backgroundOf(entry), lastValues: new Map() };
  const isChangedCode = (code: string): boolean => changed.some(({ sign }) => sign.code === code);
  return doubtsAbout([...changed, ...set.filter(({ sign }) => !isChangedCode(sign.code))], background)
    .filter(({ codes }) => codes.some(isChangedCode))
    .map(({ words }) => words);
}

/** A pressure is corrected as a pair, so that one which is upside down can be turned over in one step. */
function withOtherPressure(reading: StoredReading, set: readonly StoredReading[]): StoredReading[] {
  if (!PRESSURES.includes(reading.sign.code)) return [reading];
  return PRESSURES.flatMap(
    (code) => (code === reading.sign.code ? reading : set.find(({ sign }) => sign.code === code)) ?? [],
  );
}

function describe(reading: StoredReading | undefined): string {
  if (!reading) return "This reading has already been withdrawn.";
  return `${reading.words}, taken at ${moment(takenAt(reading.stored), now.value)}`;
}
