import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { withLastSetStanding } from "../../src/client/display/scores.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { dialog } from "../dialogs/open-dialog.js";
import { encounters, hasCode } from "../live/api.js";
import { now } from "../live/clock.js";
import { useDefinitionsOf } from "../live/definitions.js";
import { useFetched } from "../live/fetched.js";
import { linkTo, wardId } from "../live/route.js";
import { findPatient, loaded } from "../live/ward.js";
import { OpenAlerts } from "./open-alerts.js";
import { PatientHeading } from "./patient-heading.js";
import { PatientRecord } from "./patient-record.js";
import { ScoreReasons } from "./score-reasons.js";

const OFF_BOARD_REFRESH_MS = 5 * SECOND_MS;

export function PatientPage({ encounterId }: { encounterId: string }): JSX.Element {
  const onBoard = findPatient(encounterId);
  // The stream does not carry a patient who has been discharged, or is on another ward.
  const isOffBoard = loaded.value && !onBoard;
  const { value, failed } = useFetched(
    async (signal) =>
      isOffBoard ? (await encounters.getEncounter({ encounterId }, { signal })).entry : undefined,
    // What a dialog did should show as soon as it closes.
    isOffBoard ? `${Math.floor(now.value / OFF_BOARD_REFRESH_MS)} ${dialog.value?.key}` : "",
  );
  const entry = onBoard ?? (value && withLastSetStanding(value, now.value));
  if (entry) return <Patient entry={entry} />;
  const isUnknown = failed && hasCode(failed, Code.NotFound, Code.PermissionDenied, Code.InvalidArgument);
  return (
    <p class="empty">
      {isUnknown
        ? "There is no such patient on the wards that you may see."
        : "Waiting for this patient's record."}{" "}
      <a href={linkTo(wardId.value)}>Back to the board</a>
    </p>
  );
}

function Patient({ entry }: { entry: BoardEntry }): JSX.Element {
  useDefinitionsOf(entry.scores?.policyRevision ?? 0);
  return (
    <div class="patient">
      <PatientHeading entry={entry} />
      <PatientRecord entry={entry} />
      <div class="column side">
        <OpenAlerts entry={entry} />
        <ScoreReasons entry={entry} />
      </div>
    </div>
  );
}
