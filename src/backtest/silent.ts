/**
 * Finds what silent rules would have done. A silent alert is never acknowledged and never escalates, so its own
 * events cannot say. The encounter is played again with those rules turned on.
 */
import type { AlertEvent } from "../encounter/changes.js";
import { Policy } from "../policy/policy.js";
import { withSilentRulesOn } from "../policy/silent.js";
import { type RuleBurden, rateOf } from "./burden.js";
import { type Detection, DetectionTally } from "./detection.js";

export interface SilentRule extends RuleBurden {
  /** These count the encounters in which the rule had an alert, and the silent alerts that it raised. */
  readonly encounters: number;
  readonly alerts: number;
  readonly detection: Detection | undefined;
}

const TURNED_ON = new WeakMap<Policy, Policy>();

export function turnOnSilentRules(policy: Policy): Policy {
  const turnedOn = TURNED_ON.get(policy) ?? new Policy(policy.revision, withSilentRulesOn(policy.document));
  TURNED_ON.set(policy, turnedOn);
  return turnedOn;
}

interface RuleTally {
  encounters: number;
  alerts: number;
  notifications: number;
  readonly detection: DetectionTally;
}

export class SilentTally {
  readonly #rules = new Map<string, RuleTally>();
  /**
   * The outcomes so far are kept, because a rule that first alerts later must count as quiet in all of those
   * encounters.
   */
  readonly #outcomes: (number | undefined)[] = [];

  /** `horizonMs` is undefined if the backtest has no outcomes. */
  constructor(private readonly horizonMs: number | undefined) {}

  /** Takes one encounter's silent events, and its notifications when played with the silent rules turned on. */
  add(
    silent: readonly AlertEvent[],
    notifications: readonly AlertEvent[],
    label: { outcomeAt: number | undefined } | undefined,
  ): void {
    for (const { alert } of silent)
      if (!this.#rules.has(alert.rule)) this.#rules.set(alert.rule, this.#newTally());
    for (const [rule, tally] of this.#rules) {
      const own = silent.filter(({ alert }) => alert.rule === rule);
      // The rule may be on elsewhere, and those notifications are real.
      const wardIds = new Set(own.map(({ wardId }) => wardId));
      const pages = notifications.filter(
        ({ wardId, alert, companions = [] }) =>
          wardIds.has(wardId) && [alert, ...companions].some((each) => each.rule === rule),
      );
      tally.encounters += Number(own.length > 0);
      tally.alerts += own.filter(({ kind }) => kind === "raised").length;
      tally.notifications += pages.length;
      if (label) tally.detection.add(pages, label.outcomeAt);
    }
    if (label) this.#outcomes.push(label.outcomeAt);
  }

  summary(patientDays: number): SilentRule[] {
    return Array.from(this.#rules, ([rule, { encounters, alerts, notifications, detection }]) => ({
      rule,
      encounters,
      alerts,
      ...rateOf(notifications, patientDays),
      detection: this.horizonMs === undefined ? undefined : detection.summary(),
    })).sort((a, b) => (a.rule < b.rule ? -1 : 1));
  }

  #newTally(): RuleTally {
    const detection = new DetectionTally(this.horizonMs ?? 0);
    for (const outcomeAt of this.#outcomes) detection.add([], outcomeAt);
    return { encounters: 0, alerts: 0, notifications: 0, detection };
  }
}
