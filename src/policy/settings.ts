/** Settings are the policy as it applies to one patient, in the form that the rules read. */

import type { Windows } from "../clinical/chart/windows.js";
import type { Code } from "../clinical/codes/codes.js";
import { BUILT_IN_SCORES, SCORE_WINDOWS } from "../scores/built-in.js";
import { EVERYONE, isChild, type Patient, whyNotIn } from "../scores/population.js";
import type { Scoring } from "../scores/scoring.js";
import type { Definitions } from "./definitions.js";
import { parseDuration } from "./duration.js";
import { fingerprintOf } from "./fingerprint.js";
import type { Merged } from "./layers.js";
import { type PagingSettings, toPagingSettings } from "./paging-settings.js";
import { isMutedBy, PERMANENT_RULES, type Side, type Switch, switchOf } from "./rules.js";
import type { LimitsLayer, LimitsName } from "./schema.js";

export interface Limit {
  readonly warning: number | undefined;
  readonly critical: number | undefined;
  readonly extreme: number | undefined;
}

export type Limits = Readonly<Record<Side, Limit>>;

export interface TrendRule {
  readonly perMinute: number;
  readonly change: number;
  readonly awayFrom: number | undefined;
  readonly fallingTo: number | undefined;
}

export interface SignalSettings {
  readonly warningMs: number;
  readonly criticalMs: number;
  readonly extremeMs: number;
  readonly share: number;
  readonly flappingMs: number;
  readonly recoveryMs: number;
  readonly lostMs: number;
  readonly remindersMs: readonly number[];
}

export interface Settings extends Scoring, PagingSettings {
  /** This differs whenever any setting does, which is how a patient is known to need judging again. */
  readonly fingerprint: string;
  readonly definitions: Definitions;
  /** These rules are turned off, muted, or not for this patient. */
  readonly rulesOff: ReadonlySet<string>;
  /** These rules are judged and recorded, and reach no pager or board. */
  readonly silentRules: ReadonlySet<string>;
  readonly limits: Partial<Record<LimitsName, Limits>>;
  readonly trends: Partial<Record<Code, TrendRule>>;
  readonly trendShortestMs: number;
  readonly windows: Windows;
  readonly vitalAlertMs: number;
  readonly labAlertMs: number;
  /** A critical reading that is the newest of its code still alerts on arrival, marked late, up to these ages. */
  readonly lateVitalAlertMs: number;
  readonly lateLabAlertMs: number;
  readonly signals: SignalSettings;
  readonly scheduleMs: Readonly<Record<string, number> & Record<"first_set" | "low", number>>;
}

function mapValues<Key extends string, From, To>(
  source: Partial<Record<Key, From>>,
  map: (value: From) => To | undefined,
): Record<Key, To> {
  const entries = Object.entries<From | undefined>(source).map(([key, value]) => [key, value && map(value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function toLimits(layer: LimitsLayer): Limits {
  const side = (name: Side): Limit => ({
    warning: layer[`warning_${name}`] ?? undefined,
    critical: layer[`critical_${name}`] ?? undefined,
    extreme: layer[`extreme_${name}`] ?? undefined,
  });
  return { low: side("low"), high: side("high") };
}

/** A patient's settings are made from these, and from the merged layers of the policy. */
export interface SettingsBasis {
  readonly definitions: Definitions;
  /** These fingerprints make a change to the hospital's own definitions count as a change of settings. */
  readonly customFingerprints: readonly string[];
  readonly patient: Patient;
  readonly muted: readonly string[];
}

function scoringOf(
  { scores, rules, tracking }: Definitions,
  patient: Patient,
  chosen: string | undefined,
): Scoring {
  const notApplicable = new Map<string, string>();
  for (const { name, appliesTo = EVERYONE } of [...scores, ...rules]) {
    const reason = whyNotIn(appliesTo, patient);
    if (reason !== undefined) notApplicable.set(name, reason);
  }
  const candidates = scores.filter(({ name, primary }) => primary && !notApplicable.has(name));
  // A hospital's score is primary only where the policy says so, so that trying one out moves nobody's schedule.
  const primary =
    candidates.find(({ name }) => name === chosen) ??
    candidates.findLast((score) => BUILT_IN_SCORES.includes(score));
  return { patient, scores, notApplicable, primary, tracking };
}

export function toSettings(merged: Merged, basis: SettingsBasis): Settings {
  const { definitions, customFingerprints, patient, muted } = basis;
  const { switchableRules } = definitions;
  const scoring = scoringOf(definitions, patient, merged.primary);
  const notApplicable = [...scoring.notApplicable.keys()];
  const windows = mapValues(merged.windows, parseDuration);
  const { share, reminders, ...signalDurations } = merged.signals;
  const signals = mapValues(signalDurations, parseDuration);
  const switched = (to: Switch): string[] =>
    switchableRules.filter((rule) => switchOf(rule, merged.alerts) === to);
  const off = [...switched(false), ...switchableRules.filter((rule) => isMutedBy(muted, rule))];
  return {
    ...scoring,
    fingerprint: fingerprintOf([
      merged,
      off,
      ...(isChild(patient) ? [patient.ageYears] : []),
      ...notApplicable,
      ...customFingerprints,
    ]),
    definitions,
    rulesOff: new Set([...off, ...notApplicable]),
    silentRules: new Set(switched("silent")),
    limits: mapValues(merged.limits, toLimits),
    trends: mapValues(merged.trends, ({ per_minute, change, away_from, falling_to }) =>
      change === undefined
        ? undefined
        : {
            perMinute: per_minute ?? 0,
            change,
            awayFrom: away_from ?? undefined,
            fallingTo: falling_to ?? undefined,
          },
    ),
    trendShortestMs: windows.trend_shortest,
    windows: {
      chartedHoldMs: windows.charted_hold,
      trendMs: windows.trend_longest,
      bySettingMs: Object.fromEntries(
        SCORE_WINDOWS.map(({ name }) => [name, (windows as Record<string, number>)[name] as number]),
      ),
    },
    vitalAlertMs: windows.vital_alert,
    labAlertMs: windows.lab_alert,
    lateVitalAlertMs: windows.late_vital_alert,
    lateLabAlertMs: windows.late_lab_alert,
    signals: {
      warningMs: signals.warning,
      criticalMs: signals.critical,
      extremeMs: signals.extreme,
      share,
      flappingMs: signals.flapping,
      recoveryMs: signals.recovery,
      lostMs: signals.lost,
      remindersMs: reminders.map(parseDuration),
    },
    ...toPagingSettings(merged, [...switchableRules, ...PERMANENT_RULES]),
    scheduleMs: mapValues(merged.schedule, parseDuration),
  };
}
