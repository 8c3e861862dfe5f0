import { randomUUID } from "node:crypto";
import type { AlertEvent } from "../../encounter/changes.js";
import { criticalWardAlert } from "../../encounter/judgement/alerts/ward-alert.js";
import type { AlertDestination } from "../destination.js";
import type { AlertMessage } from "../kind.js";
import { alertMessageId } from "./messages.js";

/** Returns a page that is about no patient, and the message that closes it. It is critical, as the pages that matter most are. */
export function testMessages(
  { name, scope }: AlertDestination,
  actor: string,
  now: number,
): { page: AlertMessage; closing: AlertMessage } {
  const wardId = scope?.wardIds?.[0] ?? "test";
  const alert = criticalWardAlert(
    {
      id: `test-${randomUUID()}`,
      wardId,
      rule: "test",
      message: `Test page from Wardwatch, sent by ${actor}. No patient needs help.`,
      policyRevision: 0,
      onsetAt: now,
      escalation: scope?.minLevel ?? 0,
    },
    now,
  );
  const closed = { how: "ended", actor, at: now, reason: "the test is over", rememberUntil: now } as const;
  const toMessage = (change: Pick<AlertEvent, "kind" | "notify" | "reason" | "alert">): AlertMessage => {
    const event: AlertEvent = { type: "alert", encounterId: "", wardId, at: now, ...change };
    const id = alertMessageId(name, event, false);
    return { id, event, test: true, provisional: false, patient: undefined, pagedVersions: [1] };
  };
  return {
    page: toMessage({ kind: "raised", notify: true, reason: "new", alert }),
    closing: toMessage({
      kind: "closed",
      notify: false,
      alert: { ...alert, version: 2, condition: undefined, closed },
    }),
  };
}
