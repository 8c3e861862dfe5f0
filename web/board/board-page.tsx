import type { JSX } from "preact";
import { wardId } from "../live/route.js";
import { loaded, patients } from "../live/ward.js";
import { Pips, VITAL_COLUMNS } from "../show/vital.js";
import { count, SCORE_NAMES } from "../show/words.js";
import { useHeldOrder } from "./held-order.js";
import { OTHER_SCORES, PatientRow } from "./patient-row.js";

/** Several wards' worth. The summary counts those past it too. */
const MAX_ROWS = 200;

export function BoardPage(): JSX.Element {
  const order = useHeldOrder(patients.value.slice(0, MAX_ROWS));
  const unlisted = patients.value.length - MAX_ROWS;
  if (order.rows.length === 0) {
    const place = wardId.value ? `on ${wardId.value}` : "on any ward";
    return (
      <p class="empty">
        {loaded.value ? `There are no patients ${place}.` : "No patients can be shown yet."}
      </p>
    );
  }
  return (
    <>
      <table class="board" aria-label="Patients, worst first">
        <Headings />
        <tbody
          onPointerMove={order.hold}
          onPointerDown={order.hold}
          onKeyUp={order.hold}
          // A finger "leaves" each time that it lifts, just before it taps again.
          onPointerLeave={(event) => event.pointerType === "mouse" && order.release()}
        >
          {order.rows.map((entry) => (
            <PatientRow key={entry.encounterId} entry={entry} gone={order.gone.has(entry.encounterId)} />
          ))}
        </tbody>
      </table>
      {unlisted > 0 && <p class="empty">Choose a ward to see the other {count(unlisted, "patient")}.</p>}
      <Key />
      <div role="status">
        {order.isOutOfOrder && <p class="held">Order held while you point. It has changed.</p>}
      </div>
    </>
  );
}

function Headings(): JSX.Element {
  const headings = [
    "Bed",
    "Patient",
    "NEWS2",
    ...VITAL_COLUMNS.map((column) => column.heading),
    ...OTHER_SCORES.map((key) => SCORE_NAMES[key]),
    "Next set",
    "Open alerts",
  ];
  return (
    <thead>
      <tr>
        {headings.map((heading) => (
          <th key={heading} scope="col">
            {heading}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function Key(): JSX.Element {
  return (
    <ul class="key" aria-label="Key">
      <li>
        <span class="figure tone-2">
          22
          <Pips points={2} />
        </span>
        A dot for each NEWS2 point
      </li>
      <li>
        <span class="score incomplete">≥3</span> Incomplete: an input is missing
      </li>
      <li>
        <span class="score expired">3</span> Expired: too old to rely on
      </li>
    </ul>
  );
}
