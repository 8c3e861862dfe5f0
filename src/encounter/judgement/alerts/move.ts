import type { Draft } from "../../draft.js";
import { noWorseThan } from "../paging/worsening.js";
import type { Alert } from "./alert.js";
import { unacknowledgedFields, updateAlert } from "./episode.js";

/** Nobody on a new ward has seen the open alerts, so each waits for acknowledgement again. */
export function handAlertsToNewWard(draft: Draft): void {
  draft.record.review = undefined;
  for (const alert of draft.openAlerts()) {
    const fields: Partial<Alert> = {
      ...(alert.acknowledged && {
        ...unacknowledgedFields(draft),
        worst: noWorseThan(alert.worst, alert.current ?? alert.worst),
      }),
      accepted: undefined,
      answered: undefined,
      acknowledgements: undefined,
      worsenedVersion: alert.version + 1,
      movedVersion: alert.version + 1,
    };
    updateAlert(draft, alert, "transferred", fields, "moved");
  }
}
