/** Every format describes a backtest's findings in these sentences. */
import type { Findings, Plan, Result } from "../../../backtest/backtest.js";
import type { Fidelity } from "../../../backtest/fidelity.js";
import { decimal, duration, percent } from "../../figures.js";
import { counted } from "../../terminal.js";
import { utcTime } from "../../times.js";

const MAX_DIVERGENCES_SHOWN = 10;

/** Each value is as a policy file writes it, and is undefined if that policy does not set it. */
export interface ChangedSetting {
  readonly setting: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** On this side the ward has no value of its own, so the value is the hospital's. */
  readonly inherited?: Side;
}

export interface Report {
  /** This is undefined when the backtest played the service's record. */
  readonly file: string | undefined;
  readonly currentPolicy: string;
  readonly proposedPolicy: string | undefined;
  readonly differences: readonly ChangedSetting[] | undefined;
  readonly eventColumn: string | undefined;
  readonly rejectedRows: number;
  readonly plan: Plan;
  readonly findings: Findings;
}

export type Side = "before" | "after";

export function sidesOf({ findings: { before, after } }: Report): [Side, Result][] {
  return after
    ? [
        ["before", before],
        ["after", after],
      ]
    : [["before", before]];
}

export function hasSilentAlerts(report: Report): boolean {
  return sidesOf(report).some(([, { silent }]) => silent.length > 0);
}

export function change(before: number, after: number): string {
  if (before === after) return "";
  if (before === 0) return "new";
  return `${after > before ? "+" : "-"}${percent(Math.abs(after / before - 1))}`;
}

function assumption(afterMs: number | undefined): string {
  if (afterMs === undefined) return "as recorded";
  if (afterMs === Infinity) return "assumed never to come";
  const seconds = afterMs / 1000;
  return `assumed after ${seconds % 60 === 0 ? duration(afterMs) : `${seconds} s`}`;
}

export function acknowledgementOf({ plan }: Report): string {
  return assumption(plan.acknowledgeAfterMs);
}

export function reviewOf({ plan }: Report): string {
  return assumption(plan.reviewAfterMs);
}

/** Says what was run, as pairs of a label and a text. */
export function setUpOf(report: Report): [string, string][] {
  const { file, currentPolicy, proposedPolicy, eventColumn, plan, findings } = report;
  const { wards, since, until } = plan.filter;
  const { encounters, before, labelling } = findings;
  const period = [
    since !== undefined && `from ${utcTime(since)}`,
    until !== undefined && `until ${utcTime(until)}`,
  ];
  const pairs: [string, string | undefined][] = [
    ["History", file ?? "the service's record"],
    ["Wards", wards?.join(", ")],
    ["Period", period.filter(Boolean).join(" ")],
    ["Watched", `${counted(encounters, "encounter")}, ${decimal(before.patientDays, 1)} patient-days`],
    [proposedPolicy ? "Before" : "Policy", currentPolicy],
    ["After", proposedPolicy],
    ["Acknowledgement", acknowledgementOf(report)],
    ["Review", reviewOf(report)],
    [
      "Outcome",
      labelling &&
        `${eventColumn}: ${decimal(labelling.withOutcome, 0)} with, ${decimal(labelling.withoutOutcome, 0)} without`,
    ],
  ];
  return pairs.filter((pair): pair is [string, string] => Boolean(pair[1]));
}

export function verdictOf({ same, eventsCompared, divergences }: Fidelity): string {
  const played = "Played as it happened, the record gives";
  return same
    ? `${played} the same ${counted(eventsCompared, "alert event")} as the service did.`
    : `${played} other alerts than the service did for ${counted(divergences.length, "encounter")}.`;
}

/** Lists the reasons to trust the figures less. */
export function cautionsOf(report: Report): string[] {
  const { encounters, labelling, fidelity } = report.findings;
  const refused = Math.max(...sidesOf(report).map(([, { refusedCommands }]) => refusedCommands));
  const counts: [number | undefined, noun: string, rest: string][] = [
    [report.rejectedRows, "row", "of the file rejected; replay lists them all."],
    [
      labelling?.notInOutcomes,
      "encounter",
      "with no usable row in the outcomes file, left out of the outcome figures.",
    ],
    [
      labelling?.onlyInOutcomes,
      "encounter",
      "in the outcomes file, but not in the history that was counted.",
    ],
    [
      labelling?.outcomeOutsidePeriod,
      "encounter",
      "with an outcome outside the period, left out of the outcome figures.",
    ],
    [
      fidelity?.encountersLackingSamples,
      "encounter",
      "played without monitor samples that the service no longer keeps.",
    ],
    [
      fidelity?.encountersLackingEvents,
      "encounter",
      "with alert events too old to compare: the service no longer keeps them.",
    ],
    [
      refused,
      "recorded command",
      "could not be carried out, such as an override that contradicts the policy.",
    ],
  ];
  return [
    ...(encounters === 0 ? ["No encounter was found. Check the wards and the period."] : []),
    ...counts.flatMap(([count, noun, rest]) => (count ? `${counted(count, noun)} ${rest}` : [])),
    ...(fidelity?.divergences ?? [])
      .slice(0, MAX_DIVERGENCES_SHOWN)
      .map(
        ({ encounterId, service = "nothing", backtest = "nothing" }) =>
          `${encounterId}: the service gave ${service}, and the backtest ${backtest}.`,
      ),
  ];
}

export function definitionsOf(report: Report): [string, string][] {
  const { plan } = report;
  const ofSilentRules: [string, string][] = [
    [
      "Would notify",
      "With the silent rules on, the notifications that the rule would lead or join. No other figure counts them.",
    ],
  ];
  const horizon = duration(plan.outcomes?.horizonMs);
  const ofLostAlerts: [string, string][] = [
    ["Lost", "While the alert was open before, its rule has none as severe after."],
    ["Later", "Its rule has one as severe after, which begins later."],
    ["Uncovered", "After, no alert about the patient's condition, as severe, was open at that moment."],
  ];
  const ofOutcomes: [string, string][] = [
    [
      "Warned",
      "Notified about the patient's condition. Overdue, signal-lost, comfort-care and technical alerts do not count.",
    ],
    ["Sensitivity", `Of encounters with the outcome, those warned in the ${horizon} before it.`],
    ["Specificity", "Of encounters without the outcome, those never warned."],
    ["PPV", "Encounters warned in time, over those plus the warned encounters without the outcome."],
    ["Notification PPV", `Of warnings not after an outcome, those that one followed within ${horizon}.`],
    ["Lead time", `From the first warning in those ${horizon} to the outcome.`],
    [
      "AUROC",
      "Each encounter counts once, with its worst total before the outcome, or over its stay if it had none.",
    ],
  ];
  return [
    [
      "Notification",
      "An event that would page someone. Alerts that page together count once, under the leading rule.",
    ],
    ["Level", "The highest level that a notification is for. It is for those below that too."],
    ...(plan.proposed ? ofLostAlerts : []),
    ...(plan.outcomes ? ofOutcomes : []),
    ...(hasSilentAlerts(report) ? ofSilentRules : []),
  ];
}
