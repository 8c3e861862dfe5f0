import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { useDefinitionsOf } from "../live/definitions.js";
import { byBed } from "../live/patient-order.js";
import { linkTo, wardId } from "../live/route.js";
import { patients } from "../live/ward.js";
import { Paper, PrintButton, usePrintout } from "../print/printout.js";
import { count, patientName, patientNumber } from "../show/words.js";
import { describeBirth, PatientSummary } from "./patient-summary.js";

export function HandoverPage(): JSX.Element {
  return wardId.value ? <Handover /> : <p class="empty">Choose a ward to see its handover sheet.</p>;
}

function Handover(): JSX.Element {
  const entries = patients.value.toSorted(byBed);
  useDefinitionsOf(Math.max(0, ...entries.map(({ scores }) => scores?.policyRevision ?? 0)));
  const title = `Handover, ward ${wardId.value}`;
  const details = `${count(entries.length, "patient")}, in bed order.`;
  usePrintout(() => (
    <Paper title={title} details={`${details} Under each reading is its age at the time of printing.`}>
      <Patients entries={entries} />
    </Paper>
  ));
  return (
    <section class="card handover">
      <div class="card-top">
        <div>
          <h2>{title}</h2>
          <p class="hint">{details}</p>
        </div>
        <PrintButton />
      </div>
      <Patients entries={entries} />
    </section>
  );
}

function Patients({ entries }: { entries: readonly BoardEntry[] }): JSX.Element {
  return (
    <ol class="handover-list">
      {entries.map((entry) => (
        <li key={entry.encounterId}>
          <h3>
            <span class="handover-bed">{entry.encounter?.bed ? `Bed ${entry.encounter.bed}` : "No bed"}</span>{" "}
            <a href={linkTo(wardId.value, entry.encounterId)}>{patientName(entry)}</a>{" "}
            <span class="hint">
              {patientName(entry) !== patientNumber(entry) && `${patientNumber(entry)} · `}
              {describeBirth(entry)}
            </span>
          </h3>
          <PatientSummary entry={entry} />
          <div class="room-to-write">Notes</div>
        </li>
      ))}
    </ol>
  );
}
