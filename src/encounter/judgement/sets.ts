/**
 * New readings are taken in time order and a set at a time, so that rules see every peak and never half a
 * set.
 */

import { addSet, isLate, setsOf } from "../../clinical/chart/chart.js";
import type { ByCode } from "../../clinical/chart/newest.js";
import type { Code } from "../../clinical/codes/codes.js";
import type { Reading } from "../../clinical/reading.js";
import type { Finding } from "../../scores/rule.js";
import type { Draft } from "../draft.js";
import {
  countTowardsCheckpoint,
  dropCheckpointsFrom,
  type PastSetVisitor,
  rebuild,
} from "../record/rebuild.js";
import type { SignalVerdict } from "../record/samples/window.js";
import { readingsInOrder } from "../state.js";
import { applyVerdict } from "./alerts/lifecycle.js";
import { dependsOnAny } from "./counted-readings.js";
import { courseAfterSet } from "./course.js";
import { alertOnExpiredArrivals } from "./expired-arrivals.js";
import { emitAlertEvents } from "./paging/notification.js";
import { criticalFindings, evaluateRule } from "./rules/evaluate.js";
import { applyMedian, applySignalVerdict, applySpotReading } from "./rules/monitor-limits.js";
import type { PatientRule } from "./rules/patient-rule.js";
import { RuleSet } from "./rules/rule-set.js";
import { summariseAndNotify } from "./summarise.js";

/**
 * Pass `reassessCorrections` if the command retracted anything. It runs once the chart has been rebuilt
 * with the new readings.
 */
export function scoreNewReadings(
  draft: Draft,
  verdicts: SignalVerdict[],
  reassessCorrections?: () => void,
): void {
  const { observations, retracted } = draft.changes;
  const { judgedObservations } = draft;
  const arrived = readingsInOrder(
    judgedObservations > 0 ? observations.slice(judgedObservations) : observations,
  );
  draft.judgedObservations = observations.length;
  let readings = arrived;
  dropCheckpointsFrom(draft, readings[0]?.at ?? Infinity);
  const lastLateAt =
    retracted.length > 0
      ? Infinity
      : readings.findLast((reading) => isLate(draft.chart, draft.settings.tracking, reading))?.at;
  if (lastLateAt !== undefined) {
    addLateReadings(
      draft,
      readings.filter(({ at }) => at <= lastLateAt),
      readings.filter(({ at }) => at > lastLateAt),
      reassessCorrections,
    );
    readings = readings.filter((reading) => reading.at > lastLateAt);
  }

  verdicts.sort((a, b) => b.at - a.at);
  const lastAt: ByCode<number> = {};
  if (readings[0]?.at !== readings.at(-1)?.at) for (const { code, at } of readings) lastAt[code] = at;
  for (const [at, set] of setsOf(readings)) {
    applySignalVerdictsBefore(draft, verdicts, at);
    addAndEvaluateSet(draft, set, at, lastAt);
  }
  applySignalVerdictsBefore(draft, verdicts, Infinity);
  alertOnExpiredArrivals(draft, arrived);
}

/** `verdicts` is newest first. */
function applySignalVerdictsBefore(draft: Draft, verdicts: SignalVerdict[], at: number): void {
  for (let next = verdicts.at(-1); next !== undefined && next.at < at; next = verdicts.at(-1)) {
    verdicts.pop();
    applySignalVerdict(draft, next);
    if (verdicts.at(-1)?.at !== next.at) emitAlertEvents(draft);
  }
}

/** `lastAt` gives the time of each code's last reading in the request, if the request has several sets. */
function addAndEvaluateSet(draft: Draft, set: readonly Reading[], at: number, lastAt: ByCode<number>): void {
  const { record, settings } = draft;
  draft.rescore();
  try {
    addSet(draft.writableChart(), settings.tracking, set, at, draft.fault);
    if (draft.checkpoints.length > 0) countTowardsCheckpoint(draft, set.length);
    record.course = courseAfterSet(record, draft.chart, settings, set, draft.scores);
  } catch (error) {
    draft.fault(error);
  }

  const isYetToCome = (code: Code): boolean => (lastAt[code] ?? at) > at;
  RuleSet.of(settings)
    .affectedBy(set)
    .forEach((cause, rule) => {
      evaluateRule(draft, rule, cause, isYetToCome);
    });
  for (const reading of set)
    if (reading.monitor) (reading.spot ? applySpotReading : applyMedian)(draft, reading);
  summariseAndNotify(draft);
}

/**
 * Rebuilds the chart with the late readings in place. A late reading that was critical raises an alert now,
 * even if newer readings are normal.
 */
function addLateReadings(
  draft: Draft,
  late: readonly Reading[],
  later: readonly Reading[],
  reassessCorrections?: () => void,
): void {
  const lateOrdinals = new Set(late.map(({ ordinal }) => ordinal));
  const laterOrdinals = new Set(later.map(({ ordinal }) => ordinal));
  const { vitalAlertMs, labAlertMs, windows } = draft.settings;
  const rules = RuleSet.of(draft.settings);
  const { now } = draft;
  const oldestAt = now - Math.max(vitalAlertMs, labAlertMs, ...Object.values(windows.bySettingMs));
  const visitor: PastSetVisitor<Finding> = {
    name: "late readings",
    from: Math.max(oldestAt + 1, late[0]?.at ?? Infinity),
    visit(found, set, _, viewAt) {
      for (const [{ name }, finding] of criticalFindings(viewAt(now), set)) {
        if (dependsOnAny(finding, lateOrdinals) && finding.measure >= (found.get(name)?.measure ?? -Infinity))
          found.set(name, finding);
      }
    },
  };
  const since = draft.changes.retracted.reduce(
    (first, { at }) => Math.min(first, at),
    late[0]?.at ?? Infinity,
  );
  // The reassessment rebuilds the chart too, so this rebuild is then needed only for its visitor.
  const skipCourse = reassessCorrections !== undefined;
  const worst =
    skipCourse && late.length === 0
      ? []
      : rebuild(draft, { since, without: laterOrdinals, visitor, skipCourse });
  reassessCorrections?.();

  const newest = rules.affectedBy(late.filter((reading) => isNewest(draft, reading)));
  for (const rule of rules.affectedBy(late).keys()) evaluateRule(draft, rule, newest.get(rule) ?? "reassess");
  for (const reading of late) {
    if (reading.spot && !draft.changes.retracted.some(({ ordinal }) => ordinal === reading.ordinal))
      applySpotReading(draft, reading);
  }
  for (const [name, finding] of worst) {
    const rule = rules.named(name) as PatientRule;
    applyVerdict(draft, rule.name, { finding, lingering: "critical" }, "late");
    evaluateRule(draft, rule, "reassess");
  }
  summariseAndNotify(draft);
}

function isNewest({ chart }: Draft, { code, at, monitor }: Reading): boolean {
  return at >= ((monitor ? chart.monitored : chart.charted)[code]?.[0].at ?? at);
}
