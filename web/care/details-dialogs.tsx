import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry, Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { isPastDate, postnatalUntil } from "../../src/clinical/patient-details.js";
import type { Outcome } from "../dialogs/form-dialog.js";
import { encounters } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { childAge, describeAge } from "../show/age.js";
import { day } from "../show/words.js";
import { Choices, Field, PastDateField, today } from "./fields.js";
import { StayDialog, type StayRequest, useSeenStay } from "./stay-dialog.js";
import { describePregnancy } from "./stay-words.js";

/** Giving the age shows up a mistyped year. */
export function describeScoring(birthDate: string, isMaternity: boolean): string {
  const nowMs = serviceNow();
  if (!isPastDate(birthDate, nowMs))
    return `With no date of birth, the ${isMaternity ? "maternity" : "ward's usual"} score and limits apply.`;
  const score = isMaternity ? "the maternity" : childAge(birthDate, nowMs) ? "a child's" : "an adult's";
  return `At ${describeAge(birthDate, nowMs)} old, ${score} score and limits apply.`;
}

function isMaternity({ pregnant, gaveBirthOn, pregnancyEndedOn }: Encounter): boolean {
  const endedOn = gaveBirthOn || (pregnant ? "" : pregnancyEndedOn);
  return endedOn ? serviceNow() < postnatalUntil(endedOn) : pregnant;
}

/** Only a field that was edited is sent, so the other keeps whatever someone else has made it. */
export function DetailsDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const edits = useSignal<Partial<Pick<Encounter, "patientName" | "birthDate">>>({});
  const { patientName, birthDate } = { ...stay.encounter, ...edits.value };
  const edit = (key: keyof typeof edits.value) => (event: { currentTarget: HTMLInputElement }) => {
    edits.value = { ...edits.value, [key]: event.currentTarget.value };
  };

  async function send(request: StayRequest): Promise<Outcome> {
    if (patientName === stay.encounter.patientName && birthDate === stay.encounter.birthDate)
      return "That is what the record says already.";
    await encounters.updateEncounter({
      ...request,
      ...edits.value,
      patientName: edits.value.patientName?.trim(),
    });
    return undefined;
  }

  return (
    <StayDialog
      stay={stay}
      title="Correct name or date of birth"
      action="Save"
      reason="optional"
      labels={{ birth_date: "Date of birth" }}
      effect={`${describeScoring(birthDate, isMaternity(stay.encounter))} The patient is scored again at once, which may page.`}
      send={send}
    >
      <div class="care-fields">
        <Field label="Name" name="name" value={patientName} onInput={edit("patientName")} />
        <PastDateField label="Date of birth" name="born" value={birthDate} onInput={edit("birthDate")} />
      </div>
    </StayDialog>
  );
}

/** There is no plain "not pregnant", which could mean either of the last two. */
const PREGNANCY_STATES = {
  pregnant: "Pregnant",
  birth: "Has given birth, or the pregnancy has ended",
  neither: "Not pregnant, and has not been in the last 6 weeks",
};

export function PregnancyDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const state = useSignal<keyof typeof PREGNANCY_STATES | undefined>(undefined);
  const date = useSignal(stay.encounter.gaveBirthOn || today());

  function describeEffect(): string {
    if (state.value === "pregnant")
      return "The maternity score replaces the usual one at once, which may page.";
    if (state.value === "neither")
      return "The score for her age applies at once, in place of the maternity score, which may page.";
    if (!state.value || !isPastDate(date.value, serviceNow()))
      return "The maternity score applies in pregnancy, and for 42 days after it.";
    const endsAt = postnatalUntil(date.value);
    return endsAt > serviceNow()
      ? `The maternity score applies until ${day(endsAt)}, when the score for her age takes over.`
      : "That is more than 42 days ago, so the score for her age applies at once, in place of the maternity score.";
  }

  async function send(request: StayRequest): Promise<undefined> {
    const gaveBirthOn = state.value === "birth" ? date.value : "";
    await encounters.updateEncounter({ ...request, pregnant: state.value === "pregnant", gaveBirthOn });
  }

  return (
    <StayDialog
      stay={stay}
      title="Pregnancy and birth"
      action="Save"
      reason="optional"
      effect={describeEffect()}
      send={send}
    >
      <p>The record says: {describePregnancy(stay.encounter) ?? "no pregnancy"}.</p>
      <Choices legend="Which is true now?" options={PREGNANCY_STATES} chosen={state} />
      {state.value === "birth" && (
        <PastDateField
          label="Date of the birth, or of the pregnancy's end"
          name="date"
          value={date.value}
          required
          onInput={(event) => {
            date.value = event.currentTarget.value;
          }}
        />
      )}
    </StayDialog>
  );
}
