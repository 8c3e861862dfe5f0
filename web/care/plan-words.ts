import type { ComfortCare, PatientPolicy } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Attribution } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { whoIs } from "../patient/results.js";
import { headingOf } from "../patient/signs.js";
import { moment, toMs } from "../show/words.js";
import { LEVEL_KEYS, LEVELS, readSettings, writeSettings } from "./own-limits.js";

export const ON_SCALE_2 = "SPO2_ON_SCALE_2";

const RULE_WORDS: Readonly<Record<string, string>> = {
  all: "every alert but concerns and technical faults",
  overdue: "overdue sets",
  "signal-lost": "lost monitor signals",
};

export const limitsLabel = (name: string): string =>
  name === ON_SCALE_2 ? "SpO₂ on scale 2" : headingOf(name);

export function describeMuted(rules: readonly string[]): string {
  return (rules.includes("all") ? ["all"] : rules).map((rule) => RULE_WORDS[rule] ?? rule).join(", ");
}

const whyAndWho = (set: Attribution | undefined): string => `“${set?.reason}” (${whoIs(set)})`;

export function describeComfortCare({ mutedRules, reviewAt, set }: ComfortCare, nowMs: number): string {
  return `Muted until ${moment(toMs(reviewAt), nowMs)}: ${describeMuted(mutedRules)}. ${whyAndWho(set)}`;
}

export function describeOwnSettings({ settings, endsAt, set }: PatientPolicy, nowMs: number): string {
  const own = readSettings(settings);
  const limits = Object.entries(own.limits ?? {}).flatMap(([name, levels = {}]) => {
    const words = LEVEL_KEYS.filter((level) => levels[level] !== undefined).map(
      (level) => `${LEVELS[level].toLowerCase()} ${levels[level] ?? "switched off"}`,
    );
    return words.length > 0 ? `${limitsLabel(name)} ${words.join(", ")}` : [];
  });
  const hasOthers = limits.length === 0 || writeSettings({ ...own, limits: {} }) !== "";
  const all = [...limits, ...(hasOthers ? ["settings that are not shown here"] : [])];
  return `Until ${moment(toMs(endsAt), nowMs)}: ${all.join("; ")}. ${whyAndWho(set)}`;
}
