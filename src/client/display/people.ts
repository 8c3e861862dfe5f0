/** The command and the web board say who has an alert in the same words. */
import { timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Alert,
  type AlertEvent,
  AlertEventKind,
  NoResponder,
  type Recipient,
} from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import { actorOf } from "./actor.js";

const NO_RESPONDER_WORDS: Record<NoResponder, string | undefined> = {
  [NoResponder.UNSPECIFIED]: undefined,
  [NoResponder.NOBODY_ON_DUTY]: "nobody is on duty for it",
  [NoResponder.ALL_DECLINED]: "all have declined",
};

export function namesOf(recipients: readonly Recipient[]): string {
  const names = recipients.map(({ name, personId }) => name || personId);
  // A rota may write a name as "Patel, Rina".
  return names.join(names.some((name) => name.includes(",")) ? "; " : ", ");
}

export function describeNoResponder({ open, noResponder }: Alert): string | undefined {
  const why = open && NO_RESPONDER_WORDS[noResponder];
  return why ? `no responder: ${why}` : undefined;
}

/** Names whoever has accepted an open alert, or else the most senior of those whose it is, if anyone can respond. */
export function describeWhoHasIt({ open, accepted, noResponder, recipients }: Alert): string | undefined {
  if (!open) return undefined;
  if (accepted) return `accepted by ${actorOf(accepted)}`;
  const senior = recipients.filter(({ level }) => level === recipients[0]?.level);
  return senior.length > 0 && !noResponder ? `with ${namesOf(senior)}` : undefined;
}

export function describeDeclines({ declined }: Alert): string[] {
  return declined.map((by) => `declined by ${actorOf(by)}: ${by.reason}`);
}

/** Says whom the event paged, or who answered. It is empty for most events of a ward with no rota. */
export function describePeople(
  { kind, notify, recipients, alert }: Pick<AlertEvent, "kind" | "notify" | "recipients" | "alert">,
  showTime: (at: number) => string,
): string[] {
  if (alert === undefined) return [];
  if (notify)
    return [
      describeNoResponder(alert) ?? [],
      recipients.length > 0 ? `to ${namesOf(recipients)}` : [],
    ].flat();
  switch (kind) {
    case AlertEventKind.ACCEPTED: {
      const until = alert.escalationHeldUntil;
      const hold = until ? [`no escalation before ${showTime(timestampMs(until))}`] : [];
      return [`accepted by ${actorOf(alert.accepted)}`, ...hold];
    }
    case AlertEventKind.DECLINED:
      return describeDeclines(alert).slice(-1);
    case AlertEventKind.REASSIGNED:
      return [`now with ${namesOf(recipients) || "nobody named"}`];
    default:
      return [];
  }
}
