import type { Alert, AlertRef } from "../../encounter/judgement/alerts/alert.js";
import type { History } from "../../history/history.js";

/**
 * Adds what each alert said at the version that the person saw. It comes from the record and not from the caller,
 * so a pager that sends only a version leaves as true a record as the board does.
 */
export async function withSeenMessages(
  history: History,
  seen: readonly AlertRef[],
  alerts: readonly Alert[],
): Promise<AlertRef[]> {
  const described: AlertRef[] = [];
  for (const ref of seen) {
    const alert = alerts.find(({ id }) => id === ref.id);
    const isOutdated = alert !== undefined && ref.version < alert.version;
    const message = isOutdated ? await history.readAlertMessage(alert, ref.version) : alert?.message;
    described.push({ ...ref, message });
  }
  return described;
}
