import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { Risk } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { riskOf, severityOf } from "../live/patient-order.js";
import type { PatientTest } from "../live/ward.js";
import { hasMissedRecheck } from "../show/alert-line.js";
import { isOverdue } from "../show/flags.js";

export interface Filter {
  readonly label: string;
  readonly test: PatientTest;
}

/** By their names in the address. A count at the top uses the same test as the filter that it leads to. */
export const FILTERS = {
  waiting: { label: "Waiting alerts", test: ({ alerts }) => alerts.some(awaitsAcknowledgement) },
  overdue: { label: "Overdue sets", test: isOverdue },
  "high-risk": { label: "High risk", test: (entry) => riskOf(entry) >= Risk.HIGH },
  "medium-risk": { label: "Medium or high", test: (entry) => riskOf(entry) >= Risk.MEDIUM },
  critical: { label: "Critical alerts", test: (entry) => severityOf(entry) === Severity.CRITICAL },
  warning: { label: "Warnings only", test: (entry) => severityOf(entry) === Severity.WARNING },
  "not-rechecked": {
    label: "Not rechecked",
    test: ({ alerts }, nowMs) => alerts.some((alert) => hasMissedRecheck(alert, nowMs)),
  },
  "no-responder": { label: "No responder", test: ({ alerts }) => alerts.some((alert) => alert.noResponder) },
  "no-receiver": { label: "No receiver", test: (entry) => entry.nobodyReceiving },
} satisfies Record<string, Filter>;

export type FilterName = keyof typeof FILTERS;
