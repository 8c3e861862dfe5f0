import "./hospital.css";
import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { awaitsAcknowledgement, LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { describeWhoHasIt } from "../../src/client/display/people.js";
import { FindingsOf } from "../board/findings.js";
import { bedLabel, wardLabel } from "../frame/place-labels.js";
import { now } from "../live/clock.js";
import { isWall, linkTo } from "../live/route.js";
import { patients } from "../live/ward.js";
import { AlertStanding, byUrgency, NoResponderTag, SeverityTag, severityClass } from "../show/alert-line.js";
import { describeReview } from "../show/flags.js";
import { PatientIdentity } from "../show/patient-identity.js";
import { primaryOf } from "../show/primary-score.js";
import { ScoreMark } from "../show/score-mark.js";
import { capitalise, count, span } from "../show/words.js";
import { summariseWards, unansweredSince, type WardSummary } from "./ward-summary.js";

export function HospitalPage(): JSX.Element {
  return (
    <ol class={`hospital ${isWall.value ? "on-wall" : ""}`} aria-label="Wards, worst first">
      {summariseWards(patients.value, now.value).map((ward) => (
        <WardCard key={ward.wardId} ward={ward} />
      ))}
    </ol>
  );
}

function WardCard({ ward }: { ward: WardSummary }): JSX.Element {
  const href = linkTo(ward.wardId);
  return (
    <li class="card ward-card">
      <div class="ward-card-top">
        <h2>
          <a href={href}>{wardLabel(ward.wardId)}</a>
        </h2>
        <span class="hint">{count(ward.patients, "patient")}</span>
        {ward.critical > 0 && <span class="tag critical">{ward.critical} critical</span>}
        {ward.unanswered > 0 && <span class="tag">{ward.unanswered} unanswered</span>}
      </div>
      {ward.listed.length === 0 ? (
        <p class="hint">No open alerts.</p>
      ) : (
        <ol>
          {ward.listed.map((entry) => (
            <SickPatient key={entry.encounterId} entry={entry} />
          ))}
        </ol>
      )}
      {ward.unlisted > 0 && (
        <a class="ward-card-rest" href={href}>
          {ward.unlisted} more critical or unanswered
        </a>
      )}
    </li>
  );
}

function SickPatient({ entry }: { entry: BoardEntry }): JSX.Element {
  const alerts = entry.alerts.toSorted(byUrgency(entry));
  const unanswered = alerts.find((alert) => unansweredSince(alert, now.value) !== undefined);
  const score = primaryOf(entry);
  const { bed = "", dischargedAt } = entry.encounter ?? {};
  return (
    <li class={`sick-patient ${unanswered ? `unanswered-${severityClass(unanswered.severity)}` : ""}`}>
      <span class="sick-score">
        <ScoreMark score={score} /> {score?.label}
      </span>
      <PatientIdentity entry={entry} href={linkTo("", entry.encounterId, { view: "hospital" })} />
      <b class="sick-bed">{dischargedAt ? "Discharged" : bedLabel(bed) || "No bed"}</b>
      {alerts.map((alert) => (
        <p key={alert.id || alert.rule} class="sick-alert">
          <SeverityTag alert={alert} /> <FindingsOf alerts={[alert]} />
          <NoResponderTag alerts={[alert]} />
          {awaitsAcknowledgement(alert) && !alert.provisional ? (
            <Waiting alert={alert} />
          ) : (
            <AlertStanding alert={alert} reviewed={describeReview(entry, now.value)} />
          )}
        </p>
      ))}
    </li>
  );
}

function Waiting({ alert }: { alert: Alert }): JSX.Element {
  const waited = span(now.value - (unansweredSince(alert, now.value) ?? now.value));
  const who = describeWhoHasIt(alert) ?? "not accepted";
  return (
    <span class="standing">
      <b>Unanswered {waited}</b> · For {LEVEL_WORDS[alert.escalation]} · {capitalise(who)}
    </span>
  );
}
