import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { Risk } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { primaryOf } from "../show/primary-score.js";
import { toMs } from "../show/words.js";

const { compare: naturally } = new Intl.Collator("en", { numeric: true });

export function severityOf({ alerts }: BoardEntry): Severity {
  return alerts.reduce((worst, { severity }) => Math.max(worst, severity), Severity.UNSPECIFIED);
}

export const riskOf = (entry: BoardEntry): Risk => primaryOf(entry)?.riskWithExpired ?? Risk.UNSPECIFIED;
const totalOf = (entry: BoardEntry): number => primaryOf(entry)?.valueWithExpired ?? 0;
const bedOf = ({ encounter }: BoardEntry): string => encounter?.bed ?? "";

/** The collator takes "07" and "7" for the same id, so their characters decide last. */
function byId({ encounterId: a }: BoardEntry, { encounterId: b }: BoardEntry): number {
  return naturally(a, b) || Number(a > b) - Number(a < b);
}

/** The service's order. It is repeated here because changes arrive one patient at a time. */
export function worstFirst(a: BoardEntry, b: BoardEntry): number {
  return (
    severityOf(b) - severityOf(a) ||
    riskOf(b) - riskOf(a) ||
    totalOf(b) - totalOf(a) ||
    naturally(bedOf(a), bedOf(b)) ||
    byId(a, b)
  );
}

/** Ward by ward, with those who have no bed at the end of each. */
export function byBed(a: BoardEntry, b: BoardEntry): number {
  return (
    naturally(a.encounter?.wardId ?? "", b.encounter?.wardId ?? "") ||
    Number(!bedOf(a)) - Number(!bedOf(b)) ||
    naturally(bedOf(a), bedOf(b)) ||
    byId(a, b)
  );
}

export function soonestDueFirst(a: BoardEntry, b: BoardEntry): number {
  return (
    Number(!a.nextSetDueAt) - Number(!b.nextSetDueAt) ||
    toMs(a.nextSetDueAt) - toMs(b.nextSetDueAt) ||
    worstFirst(a, b)
  );
}
