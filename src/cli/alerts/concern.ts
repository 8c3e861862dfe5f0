import { randomUUID } from "node:crypto";
import { Escalation, Severity } from "../../client/index.js";
import { SECOND_MS } from "../../clinical/time.js";
import { enumValue } from "../api-messages.js";
import { withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { ReasonFlags } from "../flags.js";
import { printRow } from "../output.js";
import { note } from "../terminal.js";
import { ALERTS } from "./view.js";

/** Someone who is worried about a patient must soon know if they need to call for help another way. */
const RETRY_FOR_MS = 3 * SECOND_MS;

export async function raiseConcern(
  encounterId: string,
  flags: ReasonFlags & { level?: string; critical?: boolean; requestId?: string },
): Promise<void> {
  const { reason, requestId = randomUUID() } = flags;
  const level = enumValue(Escalation, flags.level ?? "unspecified");
  const severity = flags.critical ? Severity.CRITICAL : Severity.WARNING;
  const request = { encounterId, reason, level, severity, requestId };
  const { alert } = await withClient(flags, (client) =>
    client.raiseConcern(request, { retryForMs: RETRY_FOR_MS }),
  ).catch((error: unknown) => {
    if (!(error instanceof CommandError) || error.status !== EXIT.unreachable) throw error;
    const advice = `The concern is not confirmed. To try again without paging twice, add --request-id ${requestId}`;
    throw new CommandError(error.message, error.status, [advice]);
  });
  if (alert) await printRow(flags.format, ALERTS, alert);
  else
    note("An earlier try raised this concern. It has since been closed, or the patient has left your wards.");
}
