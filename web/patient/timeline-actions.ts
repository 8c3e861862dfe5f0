/** The timeline's words for each thing that a person or a system can do to a stay. */

import type { Action } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { Command, CommandOf } from "../../src/encounter/commands.js";
import { showDate } from "../care/stay-words.js";
import { codeLabel } from "../show/inputs.js";
import { capitalise, moment, toMs } from "../show/words.js";
import { whoIs } from "./results.js";
import type { Words } from "./timeline-line.js";

type Said = readonly [heading: string, text: string];

export interface Context {
  readonly at: number;
  /** The readings that the action changed are in the period, and have a line of their own. */
  readonly hasReadingLine: boolean;
}

export const placeOf = ({ wardId, bed }: { wardId: string; bed: string }): string =>
  bed ? `${wardId}, bed ${bed}` : wardId;

const until = (end: number | undefined, { at }: Context): string => (end ? ` until ${moment(end, at)}` : "");

/** The alert's own event says who did it, or it is only the service keeping track. */
const UNSAID = (): undefined => undefined;

function describeDetails(details: Omit<CommandOf<"update">, "kind" | "actor" | "reason">): string {
  const { patientId, patientName, birthDate, pregnant, gaveBirthOn, patientClass, reportedWard } = details;
  const facts = [
    patientId && `number ${patientId}`,
    // The name itself is left out, because a wall screen must not show it.
    patientName !== undefined && "name",
    birthDate !== undefined && (birthDate ? `born ${showDate(birthDate)}` : "date of birth removed"),
    pregnant !== undefined && (pregnant ? "pregnant" : "not pregnant"),
    gaveBirthOn && `gave birth on ${showDate(gaveBirthOn)}`,
    details.pregnancyEndedOn && `pregnancy ended on ${showDate(details.pregnancyEndedOn)}`,
    patientClass,
    reportedWard && `said to be on ${reportedWard.wardId}`,
  ].filter(Boolean);
  return `details recorded${facts.length > 0 ? `: ${facts.join(", ")}` : ""}`;
}

function describeReport(command: CommandOf<"observe">, { hasReadingLine }: Context): Said | undefined {
  const withdrawn = command.observations.filter(({ observation }) => observation.correction === "retracted");
  if (withdrawn.length > 0 && !hasReadingLine)
    return [
      "Withdrawn",
      `an earlier ${withdrawn.map(({ observation }) => codeLabel(observation.code)).join(", ")}`,
    ];
  if (command.details) return ["Details", describeDetails(command.details)];
  return command.place && ["Place", `readings put the patient on ${placeOf(command.place)}`];
}

const WORDS: { [Kind in Command["kind"]]: (command: CommandOf<Kind>, context: Context) => Said | undefined } =
  {
    admit: (command) => ["Admitted", `to ${placeOf(command)}`],
    transfer: (command) => ["Moved", `to ${placeOf(command)}`],
    vacate: (command) => ["Moved", `out of ${placeOf(command)}, which another patient was given`],
    discharge: ({ died }) => (died ? ["Died", "death recorded"] : ["Discharged", "the stay was ended"]),
    "undo-discharge": () => ["Returned", "discharge undone"],
    leave: ({ expectedBackAt }, context) => ["Leave", `on leave${until(expectedBackAt, context)}`],
    return: () => ["Leave", "back from leave"],
    update: (command) => ["Details", describeDetails(command)],
    merge: () => ["Details", "two records of this patient were merged"],
    unmerge: () => ["Details", "a merge of two records was undone"],
    observe: describeReport,
    amend: UNSAID,
    retract: (_, { hasReadingLine }) =>
      hasReadingLine ? undefined : ["Withdrawn", "a reading from before this period"],
    move: ({ toEncounterId }) => ["Refiled", `a reading was moved to stay ${toEncounterId}`],
    acknowledge: UNSAID,
    accept: UNSAID,
    decline: UNSAID,
    "close-alert": UNSAID,
    "lift-suppression": () => ["Alerts", "an acknowledged warning may page again"],
    concern: ({ critical }) => ["Concern", `${critical ? "critical concern" : "concern"} raised`],
    review: ({ endsAt }, context) => ["Review", `reviewed${until(endsAt, context)}`],
    "end-review": () => ["Review", "review ended"],
    pause: ({ durationMs }, context) => [
      "Plan",
      `observations paused${until(context.at + durationMs, context)}`,
    ],
    resume: () => ["Plan", "observations resumed"],
    "end-monitoring": ({ codes }) => [
      "Plan",
      `taken off the monitor${codes.length > 0 ? ` for ${codes.map(codeLabel).join(", ")}` : ""}`,
    ],
    "comfort-care": ({ muted, reviewAt }, context) => [
      "Plan",
      muted.length > 0 ? `comfort care${until(reviewAt, context)}` : "comfort care ended",
    ],
    override: ({ settings, endsAt }, context) => [
      "Plan",
      settings ? `own limits set${until(endsAt, context)}` : "own limits ended",
    ],
    "hand-over": ({ toEncounterId }) => [
      "Next stay",
      toEncounterId
        ? `readings and alerts passed on to stay ${toEncounterId}`
        : "no longer linked to a later stay",
    ],
    "take-over": ({ fromEncounterId }) => [
      "Earlier stay",
      `readings and alerts taken over from stay ${fromEncounterId}`,
    ],
    separate: ({ fromEncounterId }) => [
      "Details",
      `stay ${fromEncounterId} turned out to be another patient's`,
    ],
    "share-corrections": ({ fromEncounterId }, { hasReadingLine }) =>
      hasReadingLine
        ? undefined
        : ["Corrected", `a reading that this stay shares with stay ${fromEncounterId}`],
    "finish-hand-over": UNSAID,
    "finish-corrections": UNSAID,
    tick: () => ["Settings", "judged again under changed settings"],
  };

export function describeAction({ kind, by, detail }: Action, hasReadingLine: boolean): Words | undefined {
  // A later release of the service may have kinds that this page has no words for.
  const words = (WORDS[kind as Command["kind"]] ?? (() => ["Action", kind.replaceAll("-", " ")])) as (
    command: unknown,
    context: Context,
  ) => Said | undefined;
  const said = words(JSON.parse(detail), { at: toMs(by?.at), hasReadingLine });
  if (!said) return undefined;
  const note = by?.actor === "wardwatch" && kind !== "update" ? undefined : by?.reason;
  return { heading: said[0], text: `${capitalise(said[1])}, by ${whoIs(by)}`, note };
}
