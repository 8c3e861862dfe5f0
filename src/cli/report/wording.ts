/** The terminal and the HTML page both show these sentences. */
import { type GetReportResponse, timestampDate } from "../../client/index.js";
import { requiredField } from "../api-messages.js";
import { decimal } from "../figures.js";
import { counted } from "../terminal.js";
import { localTime, localZone } from "../times.js";

export function setUpOf({ since, until, wards, total }: GetReportResponse): [string, string][] {
  const [from, to] = [since, until].map((at) =>
    localTime(timestampDate(requiredField(at)).getTime()).slice(0, 16),
  );
  return [
    ["Period", `${from} to ${to} (${localZone()})`],
    ["Watched", `${decimal(total?.patientDays, 1)} patient-days on ${counted(wards.length, "ward")}`],
  ];
}

export const DEFINITIONS: readonly [string, string][] = [
  ["Sets due", "Every set that was taken, and every one that was missed. Each share of sets is of these."],
  [
    "On time",
    "Taken by the time that it was due. A late set was taken before the next one would have been due.",
  ],
  ["Missed", "Not taken before the next was due, the patient left the ward, or now."],
  ["Complete", "Every part of the patient's primary score was measured within 10 minutes of the set's time."],
  ["Overdue", "The share of patients' time for which a set was overdue. Extra sets cannot improve it."],
  ["Page", "One notification. It counts under the rule that led it, even if it carried other alerts."],
  ["Named", "A page that named at least one person on duty."],
  [
    "No responder",
    "Nobody at its level or above was on duty, or all had declined, so it went to the whole ward.",
  ],
  [
    "Delivered",
    "A destination took the page, or a named subscription confirmed it. It may not have been read.",
  ],
  ["On behalf", "A paging system accepted, declined or acknowledged for a person."],
  [
    "Acknowledgement",
    "From an alert's first page until it is acknowledged, reviewed or closed by a clinician.",
  ],
  ["Recheck", "From the acknowledgement of a critical alert until a new reading of its inputs."],
  [
    "Review",
    "From an alert's first page for the doctor or above until a review. An alert that recovers first has none.",
  ],
  ["Median, p90", "Of the waits that had that response. Read them beside those that had none."],
  [
    "Never answered",
    "It paged as new or worse, and then closed or left the ward with no acknowledgement, review or clinician's closure.",
  ],
  ["Still unanswered", "The same, but it is still open on the ward."],
  [
    "Least pages",
    "A silent rule's alerts and worsenings. Reminders and escalations would have added to them.",
  ],
  ["Alerts alone", "A silent rule's alerts that came while the patient had no other alert open."],
];
