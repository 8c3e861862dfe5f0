import { type AlertEvent, AlertEventKind, HoldReason } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { describeHold, LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { describeNoResponder, namesOf } from "../../src/client/display/people.js";

export interface Told {
  readonly words: string;
  /** The person who saved the set must act, because a page may reach nobody. */
  readonly needsCall?: boolean;
}

/** Says whom a set's alert events have paged, or why they paged nobody. `entry` is the patient after the set. */
export function whoIsTold(events: readonly AlertEvent[], entry: BoardEntry): Told[] {
  const open = events.filter(({ alert }) => entry.alerts.some(({ id }) => id === alert?.id));
  const page = open.findLast(({ notify }) => notify);
  const wasPaged = (id: string | undefined): boolean =>
    events.some(({ notify, alert }) => notify && alert?.id === id);
  const isUndone = events.some(({ kind, alert }) => kind === AlertEventKind.WITHDRAWN && wasPaged(alert?.id));
  return [
    ...(page ? describePage(page, entry) : [{ words: whyNobody(open, entry) }]),
    ...(isUndone ? [{ words: "Your earlier try paged someone. That alert has been withdrawn." }] : []),
  ];
}

function describePage({ alert, recipients }: AlertEvent, { nobodyReceiving }: BoardEntry): Told[] {
  if (!alert) return [];
  const level = LEVEL_WORDS[alert.escalation].replace("rapid response", "$& team");
  const whom = `the ${level}${recipients.length > 0 ? ` (${namesOf(recipients)})` : ""}`;
  if (nobodyReceiving)
    return [
      { words: `This is for ${whom}, but it may not reach a pager. Call them yourself.`, needsCall: true },
    ];
  if (describeNoResponder(alert))
    return [
      {
        words: `This is for the ${level}, but nobody on duty can take it. The whole ward is being paged. Call for help yourself.`,
        needsCall: true,
      },
    ];
  return [{ words: `Paging ${whom}.` }];
}

function whyNobody(events: readonly AlertEvent[], { encounter, alerts }: BoardEntry): string {
  const held = events.findLast(({ heldBack }) => heldBack && heldBack !== HoldReason.WITH_ANOTHER_PAGE);
  if (held) return `${describeHold(held.heldBack).replace("not paged", "Nobody is being paged")}.`;
  if (encounter?.died) return "Nobody is being paged: the patient has died.";
  if (encounter?.dischargedAt)
    return "Nobody is being paged: after discharge, only a critical finding alerts.";
  if (encounter?.comfortCare)
    return "Nobody is being paged. Comfort care mutes some or all of this patient's alerts.";
  return `Nobody is being paged: this set raises no ${alerts.length > 0 ? "new " : ""}alert.`;
}
