import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { currentAlerts } from "../dialogs/current-alerts.js";
import type { Attempt, Outcome } from "../dialogs/form-dialog.js";
import { encounters } from "../live/api.js";
import { allPages } from "../live/fetched.js";
import { linkTo, wardId } from "../live/route.js";
import { hasRoleOn } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { AlertLine, byUrgency } from "../show/alert-line.js";
import { isOnWard } from "./admission-checks.js";
import { Choices, readTime, TimeField } from "./fields.js";
import { checkPlace, PlaceFields, reportLostBed } from "./place.js";
import { useQuestions } from "./questions.js";
import { StayDialog, type StayRequest, useSeenStay } from "./stay-dialog.js";
import { describeEnd, describePlace } from "./stay-words.js";

export function MoveDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const { wardId: fromWardId, bed: fromBed, admittedAt } = stay.encounter;
  const hasNoWard = fromWardId === UNASSIGNED;
  const notBefore = hasNoWard ? undefined : admittedAt;
  const ask = useQuestions();

  async function send(request: StayRequest, fields: FormData, attempt: Attempt): Promise<Outcome> {
    const at = readTime(fields, notBefore);
    if (typeof at === "string") return at;
    const checked = await checkPlace(fields, request.encounterId);
    if (typeof checked === "string") return checked;
    const { place, doubts } = checked;
    if (place.wardId === fromWardId && place.bed === fromBed) return "The patient is there already.";
    if (place.wardId === fromWardId && !place.bed)
      doubts.push(`No bed is given, so the patient would leave bed ${fromBed} and have none.`);
    const question = ask(doubts, "Move anyway", attempt);
    if (question) return question;
    // Until someone admits them, a patient leaves the board if their readings stop.
    const move = hasNoWard ? encounters.admitEncounter : encounters.transferEncounter;
    const { encounter } = await move({ ...request, ...place, at });
    if (!hasRoleOn(Role.READ, place.wardId)) location.assign(linkTo(wardId.peek()));
    return reportLostBed(place, encounter);
  }

  return (
    <StayDialog
      stay={stay}
      title="Move"
      action="Move"
      reason="optional"
      labels={{ ward_id: "Ward", bed: "Bed" }}
      effect="Scores and plans go with the patient; on a new ward, open alerts page that ward afresh and any review ends."
      send={send}
    >
      <div class="care-fields">
        <PlaceFields wardId={entry.encounter?.wardId ?? ""} />
        <TimeField label="Time of the move" notBefore={notBefore} />
      </div>
    </StayDialog>
  );
}

const ENDINGS = { left: "Left hospital", died: "Died" };
const ENDING_EFFECTS = {
  left: "No more sets fall due and open alerts close, but a critical one pages until someone acknowledges it.",
  died: "Every alert closes, and nothing pages for this patient again.",
};

/** A death can be recorded after a discharge, whose time then stands. */
export function DischargeDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const { admittedAt, dischargedAt } = stay.encounter;
  const hadLeft = entry.encounter?.dischargedAt !== undefined;
  const ending = useSignal<keyof typeof ENDINGS | undefined>(hadLeft ? "died" : "left");
  const alerts = useSignal(entry.alerts);
  const died = ending.value === "died";
  const ask = useQuestions();

  async function send(request: StayRequest, fields: FormData, attempt: Attempt): Promise<Outcome> {
    const at = readTime(fields, admittedAt);
    if (typeof at === "string") return at;
    const [shown, open] = [alerts.value, await currentAlerts(request.encounterId)];
    const isNews = ({ id, severity }: Alert): boolean =>
      !shown.some((alert) => alert.id === id && alert.severity >= severity);
    if (open.some(isNews)) {
      alerts.value = open;
      return "Not saved: an alert has been raised or has worsened since you opened this. Read it, then decide again.";
    }
    const question = ask(
      died ? ["Check the name above. Has this patient died?"] : [],
      "Yes, record the death",
      attempt,
    );
    if (!question) await encounters.dischargeEncounter({ ...request, at, died });
    return question;
  }

  return (
    <StayDialog
      stay={stay}
      title={hadLeft ? "Record a death" : "Discharge"}
      action={died ? "Record death" : "Discharge"}
      reason="optional"
      effect={ENDING_EFFECTS[ending.value ?? "left"]}
      send={send}
    >
      <section class="care-alerts" aria-labelledby="care-alerts">
        <h3 id="care-alerts">
          {alerts.value.length > 0 ? "These alerts are still open" : "No alerts are open"}
        </h3>
        {alerts.value.toSorted(byUrgency(entry)).map((alert) => (
          <AlertLine key={alert.id} alert={alert} />
        ))}
      </section>
      <div class="care-fields">
        {!hadLeft && <Choices legend="How the stay ended" options={ENDINGS} chosen={ending} />}
        {!dischargedAt && (
          <TimeField label={died ? "Time of death" : "Time of leaving"} notBefore={admittedAt} />
        )}
      </div>
    </StayDialog>
  );
}

export function UndoDischargeDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const { patientId, died } = stay.encounter;

  async function send(request: StayRequest): Promise<Outcome> {
    const pages = patientId
      ? await allPages((page) => encounters.listEncounters({ patientId, ...page }))
      : [];
    const later = pages
      .flatMap((page) => page.encounters)
      .find((other) => other.encounterId !== request.encounterId && isOnWard(other));
    if (later) return `Not undone: this patient is already in, under another stay (${describePlace(later)}).`;
    return reportLostBed(stay.encounter, (await encounters.undoDischarge(request)).encounter);
  }

  const title = died ? "Undo the record of death" : "Undo discharge";
  return (
    <StayDialog
      stay={stay}
      title={title}
      action={title}
      reason="required"
      effect="The patient returns to the ward, and to their bed unless someone has had it since; sets fall due and alerts page again."
      send={send}
    >
      <p>The record says: {describeEnd(stay.encounter) ?? "not discharged"}.</p>
    </StayDialog>
  );
}
