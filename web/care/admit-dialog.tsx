import { create } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { type Encounter, EncounterSchema } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { type Attempt, FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { encounters, hasCode } from "../live/api.js";
import { linkTo, wardId } from "../live/route.js";
import { caller, hasRoleOn } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { checkPatient, isAdmitted, type TypedPatient } from "./admission-checks.js";
import { describeScoring } from "./details-dialogs.js";
import { Field, PastDateField, readTime, TimeField } from "./fields.js";
import { checkPlace, PlaceFields, reportLostBed } from "./place.js";
import { useQuestions } from "./questions.js";
import { Effect, isOutdated, textOf } from "./stay-dialog.js";
import "./care.css";

const LABELS = { encounter_id: "Visit number", patient_id: "Patient number", ward_id: "Ward", bed: "Bed" };

const FIRST_TRY_STANDS =
  "Your first try was recorded, without the changes that you have made since. Put it right on the patient's page.";

/** It shows to whoever may admit to the ward on show or, where none is, to any ward. */
export function AdmitButton(props: { class?: string }): JSX.Element | null {
  const mayAdmit =
    wardId.value && wardId.value !== UNASSIGNED
      ? hasRoleOn(Role.INGEST, wardId.value)
      : caller.value?.grants.some(({ role }) => role === Role.INGEST);
  return mayAdmit ? (
    <button type="button" class={props.class} onClick={() => openDialog(<AdmitDialog />)}>
      Admit a patient
    </button>
  ) : null;
}

/** For a stay that the hospital has given no number. The service refuses one that is taken. */
function newStayId(): string {
  const digits = [...crypto.getRandomValues(new Uint8Array(5))].map((byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  return `W-${digits.join("").toUpperCase()}`;
}

const readPatient = (fields: FormData): TypedPatient => ({
  encounterId: textOf(fields, "visit"),
  patientId: textOf(fields, "patient"),
  patientName: textOf(fields, "name"),
  birthDate: textOf(fields, "born"),
});

function AdmitDialog(): JSX.Element {
  const scoring = useSignal(describeScoring("", false));
  const ask = useQuestions();
  /** The stay of a try that may have been recorded. It must not be mistaken for someone else's admission. */
  const sent = useRef<{ numbers: string; stay: { encounterId: string; seen: Encounter } } | undefined>(
    undefined,
  );

  async function submit(fields: FormData, attempt: Attempt): Promise<Outcome> {
    const typed = readPatient(fields);
    const at = readTime(fields);
    if (typeof at === "string") return at;
    if (!typed.patientId) return "Give the patient number.";
    const numbers = JSON.stringify([typed.patientId, typed.encounterId]);
    let earlier = attempt.isRetry ? sent.current?.stay : undefined;
    if (earlier && sent.current?.numbers !== numbers) {
      if (await isAdmitted(earlier.encounterId)) return FIRST_TRY_STANDS;
      earlier = undefined;
    }
    const patient = await checkPatient(typed, earlier?.encounterId);
    if (typeof patient === "string") return patient;
    const stay = earlier ?? {
      encounterId: patient.waiting?.encounterId ?? (typed.encounterId || newStayId()),
      seen: patient.waiting ?? create(EncounterSchema),
    };
    const checked = await checkPlace(fields, stay.encounterId);
    if (typeof checked === "string") return checked;
    const { place } = checked;
    if (!hasRoleOn(Role.INGEST, place.wardId)) return `You may not admit patients to ward ${place.wardId}.`;
    const question = ask([...patient.doubts, ...checked.doubts], "Admit anyway", attempt);
    if (question) return question;

    sent.current = { numbers, stay };
    const { requestId } = attempt;
    const pregnant = fields.has("pregnant") || undefined;
    try {
      const { encounter } = await encounters.admitEncounter({
        ...patient.details,
        ...place,
        ...stay,
        pregnant,
        at,
        requestId,
      });
      const lostBed = reportLostBed(place, encounter);
      if (!lostBed) location.assign(linkTo(place.wardId, stay.encounterId));
      return lostBed;
    } catch (error) {
      if (!isOutdated(error) && !hasCode(error, Code.PermissionDenied)) throw error;
      return earlier
        ? FIRST_TRY_STANDS
        : "Not admitted: someone else has just changed or taken this stay. Check the numbers, then try again.";
    }
  }

  function edited(fields: FormData): void {
    scoring.value = describeScoring(textOf(fields, "born"), fields.has("pregnant"));
  }

  return (
    <FormDialog
      title="Admit a patient"
      action="Admit"
      class="care-dialog"
      labels={LABELS}
      submit={submit}
      edited={edited}
    >
      <div class="care-fields">
        <Field label="Patient number" name="patient" required autofocus />
        <Field label="Name" name="name" />
        <PastDateField label="Date of birth" name="born" />
        <label class="choice">
          <input type="checkbox" name="pregnant" /> Pregnant
        </label>
        <PlaceFields wardId={wardId.peek()} />
        <Field label="Visit number, if there is one" name="visit" />
        <TimeField label="Time of arrival" />
      </div>
      <Effect>
        The ward is paged for this patient from now on, and a first set falls due. {scoring.value}
      </Effect>
    </FormDialog>
  );
}
