/** These are a replica's Prometheus metrics. No label comes from a request, so none can hold a patient's data. */

import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";
import { REASONS_TO_PAGE } from "../../api/messages/alert.js";
import type { Route } from "../../api/rpc.js";
import type { ProblemReason } from "../../clinical/input.js";
import type { PassedOver, PassedOverReason } from "../../clinical/passed-over.js";
import { SECOND_MS } from "../../clinical/time.js";
import type { AlertEvent } from "../../encounter/changes.js";
import { type Alert, isWaiting } from "../../encounter/judgement/alerts/alert.js";
import type { Telemetry } from "../../engine/context.js";
import type { DatabaseClock } from "../../engine/database-clock.js";
import type { Engine } from "../../engine/engine.js";
import { alertKeyOf } from "../../engine/log/event-log.js";
import type { LogEntry } from "../../engine/store.js";
import type { BatchOutcome } from "../../hospital/batch.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import { DEFAULT_POLICY } from "../../policy/policy.js";
import { RULE_FAMILIES } from "../../policy/rules.js";
import type { RedisCache } from "../../redis/cache.js";
import type { Severity } from "../../scores/rule.js";
import type { DeliveryFigures } from "../board-and-delivery.js";
import { feedMetrics } from "./feed-metrics.js";
import { type Ports, portMetrics } from "./port-metrics.js";
import { rotaMetrics } from "./rota-metrics.js";
import { ScrapedMetrics } from "./scraped-metrics.js";

const SEVERITIES: readonly Severity[] = ["warning", "critical"];
const MACHINE_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const PEOPLE_SECONDS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

let processRegistry: Registry | undefined;

/** The registry is made only once, because nothing can stop the observers that prom-client starts. */
function processMetrics(): Registry {
  if (processRegistry === undefined) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  return processRegistry;
}

function familyOf(rule: string): string {
  return rule.replace(/:.*/, "");
}

/** Counts on the hot path are plain numbers, which prom-client sees only at a scrape. */
export class Metrics implements Telemetry {
  readonly #registry = new Registry();
  readonly #scraped = new ScrapedMetrics(this.#registry);
  readonly #items = { accepted: 0, duplicate: 0 };
  readonly #rejections: Record<ProblemReason, number> = {
    missing: 0,
    invalid: 0,
    "unknown-code": 0,
    "wrong-unit": 0,
    "out-of-range": 0,
    "in-future": 0,
    conflict: 0,
    unmatched: 0,
    locked: 0,
    forbidden: 0,
  };
  readonly #passedOver: Record<PassedOverReason, number> = {
    unmapped: 0,
    "not-scored": 0,
    "no-result": 0,
    "not-genuine": 0,
    "not-read": 0,
  };
  readonly #forwarded = { answered: 0, "taken-back": 0 };
  readonly #states = { memory: 0, redis: 0, postgres: 0 };
  /** Calls are counted by method, and then by status code. */
  readonly #calls = new Map<string, Record<string, number>>();
  #timerLagMs = 0;

  readonly #conflicts = this.#counter("commit_conflicts", "Encounters decided again after a lost race.");
  readonly #raised = this.#counter("alerts_raised", "Alerts raised.", "family", "severity");
  readonly #notifications = this.#counter("notifications", "Alert events that notify.", "family", "severity");
  readonly #pages = this.#counter("pages", "The same events, by whom they page and why.", "level", "reason");
  readonly #suppressions = this.#counter("suppressions", "Acknowledgements that suppress.", "family");
  readonly #commitSeconds = this.#histogram("commit", "Time to make a commit durable.", MACHINE_SECONDS);
  readonly #deliverySeconds = this.#histogram(
    "delivery",
    "Time from deciding an alert event to handing it to a subscriber's stream.",
    MACHINE_SECONDS,
  );
  readonly #acknowledgeSeconds = this.#histogram(
    "acknowledge",
    "Time that an alert waited for acknowledgement.",
    PEOPLE_SECONDS,
    "severity",
  );

  /** `engine` is a function because the engine is given its telemetry when it is made. */
  constructor(private readonly engine: () => Engine) {
    const scraped = this.#scraped;
    scraped.counterBy("ingested_items", "Observations and series taken in.", "outcome", this.#items);
    scraped.counterBy("rejected_items", "Observations and series rejected.", "reason", this.#rejections);
    scraped.counterBy(
      "passed_over_items",
      "Items that were counted and not stored.",
      "reason",
      this.#passedOver,
    );
    scraped.counterBy(
      "forwarded_requests",
      "Requests passed to another replica.",
      "outcome",
      this.#forwarded,
    );
    scraped.counterBy("state_reads", "Encounter states, by where each was found.", "source", this.#states);
    scraped.counter("calls", "Calls and streams that have ended.", ["method", "code"], () =>
      [...this.#calls].flatMap(([method, codes]) =>
        Object.entries(codes).map(([code, count]) => [{ method, code }, count] as const),
      ),
    );
    // `increase` misses the first event of a series that did not start at zero.
    for (const family of [...DEFAULT_POLICY.definitions.rules.map(({ name }) => name), ...RULE_FAMILIES]) {
      this.#suppressions.inc({ family }, 0);
      for (const severity of SEVERITIES) {
        this.#raised.inc({ family, severity }, 0);
        this.#notifications.inc({ family, severity }, 0);
      }
    }
    for (const level of ESCALATION_LEVELS)
      for (const reason of Object.keys(REASONS_TO_PAGE)) this.#pages.inc({ level, reason }, 0);
    for (const severity of SEVERITIES) this.#acknowledgeSeconds.zero({ severity });
  }

  readonly onCall = (method: string, code: string): void => {
    let codes = this.#calls.get(method);
    if (codes === undefined) {
      codes = {};
      this.#calls.set(method, codes);
    }
    codes[code] = (codes[code] ?? 0) + 1;
  };

  ingested({ accepted, duplicates, rejections }: BatchOutcome): void {
    this.#items.accepted += accepted;
    this.#items.duplicate += duplicates;
    for (const { reason } of rejections) this.#rejections[reason]++;
  }

  passedOver(items: readonly PassedOver[]): void {
    for (const { reason } of items) this.#passedOver[reason]++;
  }

  committed(durationMs: number, conflicts: number, entries: readonly LogEntry[]): void {
    this.#commitSeconds.observe(durationMs / SECOND_MS);
    if (conflicts > 0) this.#conflicts.inc(conflicts);
    for (const { event } of entries) if (event.type === "alert" && !event.alert.silent) this.#count(event);
  }

  forwarded(isAnswered: boolean): void {
    this.#forwarded[isAnswered ? "answered" : "taken-back"]++;
  }

  stateFound(where: "memory" | "redis" | "postgres"): void {
    this.#states[where]++;
  }

  timersBehind(lagMs: number): void {
    this.#timerLagMs = lagMs;
  }

  delivered({ event }: LogEntry): void {
    if (event.type !== "alert") return;
    // Another replica's clock may be ahead of this one's.
    this.#deliverySeconds.observe(Math.max(0, this.engine().now() - event.at) / SECOND_MS);
  }

  /** Returns the route `GET /metrics`. The gauges are added here, because what they read does not exist any earlier. */
  route(
    delivery: DeliveryFigures,
    redis: RedisCache | undefined,
    clock: DatabaseClock,
    ports: Ports,
    destinations: Registry,
  ): Route {
    this.#watchAlerts(delivery);
    this.#watchReplica(delivery, redis);
    this.#scraped.gauge(
      "clock_skew_seconds",
      "This machine's clock less PostgreSQL's.",
      () => clock.skewMs / SECOND_MS,
    );
    this.#scraped.gauge(
      "clock_correction_seconds",
      "What is added to PostgreSQL's clock, to cancel a jump.",
      () => clock.correctionMs / SECOND_MS,
    );
    const registry = Registry.merge([
      this.#registry,
      feedMetrics(this.engine()),
      rotaMetrics(this.engine()),
      portMetrics(ports),
      destinations,
      processMetrics(),
    ]);
    return {
      method: "GET",
      path: "/metrics",
      role: ["metrics", "read"],
      allWards: true,
      async handle(_, response) {
        const text = await registry.metrics();
        response.writeHead(200, { "content-type": registry.contentType }).end(text);
      },
    };
  }

  #count({ kind, notify, reason, alert, at }: AlertEvent): void {
    const { rule, severity, suppressedUntil = at } = alert;
    if (kind === "raised") this.#raised.inc({ family: familyOf(rule), severity });
    if (notify) this.#notifications.inc({ family: familyOf(rule), severity });
    if (notify) this.#pages.inc({ level: ESCALATION_LEVELS[alert.escalation], reason });
    if (kind !== "acknowledged") return;
    if (suppressedUntil > at) this.#suppressions.inc({ family: familyOf(rule) });
    // The event log still shows the alert as it was before this commit, so a second acknowledgement can be told from the first.
    const before = this.engine().eventLog.findOpenAlert(alertKeyOf(alert));
    if (before?.acknowledged && before.waitingSince === alert.waitingSince) return;
    this.#acknowledgeSeconds.observe({ severity }, Math.max(0, at - alert.waitingSince) / SECOND_MS);
  }

  #watchAlerts(delivery: DeliveryFigures): void {
    const engine = this.engine();
    const waiting = (alerts: Alert[]): Alert[] => alerts.filter(isWaiting);
    this.#bySeverity("open_alerts", "Open alerts.", (alerts) => alerts.length);
    this.#bySeverity("unacknowledged_alerts", "Open alerts that wait.", (alerts) => waiting(alerts).length);
    this.#bySeverity("longest_wait_seconds", "The longest wait of an unacknowledged alert.", (alerts) => {
      const now = engine.now();
      const since = waiting(alerts).reduce((first, { waitingSince }) => Math.min(first, waitingSince), now);
      return (now - since) / SECOND_MS;
    });
    this.#scraped.gauge(
      "uncovered_alerts",
      "Open alerts that no subscriber receives.",
      delivery.uncoveredAlerts,
    );
    this.#scraped.gauge(
      "provisional_alerts",
      "Provisional alerts that are open.",
      () => engine.provisionalAlerts.since(0).filter(({ event }) => !event.alert.closed).length,
    );
  }

  #watchReplica(delivery: DeliveryFigures, cache: RedisCache | undefined): void {
    const { availability, locks } = this.engine();
    this.#scraped.gauge("subscribers", "Alert streams that are open.", delivery.subscriberCount);
    this.#scraped.gauge(
      "subscriber_lag_events",
      "How far behind the slowest subscriber is.",
      delivery.subscriberLag,
    );
    this.#scraped.gauge(
      "timer_lag_seconds",
      "The wait of the oldest due timer.",
      () => this.#timerLagMs / SECOND_MS,
    );
    this.#scraped.gauge("degraded", "1 while PostgreSQL takes no commits.", () =>
      Number(availability.degraded),
    );
    this.#scraped.gauge(
      "locked_encounters",
      "Encounters that another session has locked.",
      () => locks.ids.length,
    );
    if (cache === undefined) return;
    this.#scraped.gauge("redis_reachable", "1 if Redis takes every command.", async () =>
      Number(await cache.works()),
    );
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `wardwatch_${name}_total`, help, labelNames, registers: [this.#registry] });
  }

  #histogram(name: string, help: string, buckets: number[], ...labelNames: string[]): Histogram {
    const registers = [this.#registry];
    return new Histogram({ name: `wardwatch_${name}_seconds`, help, buckets, labelNames, registers });
  }

  #bySeverity(name: string, help: string, measure: (alerts: Alert[]) => number): void {
    const { eventLog } = this.engine();
    this.#scraped.gaugeBy(name, help, "severity", () => {
      const open = eventLog.openAlerts().filter(({ silent }) => !silent);
      return SEVERITIES.map((each) => [each, measure(open.filter(({ severity }) => severity === each))]);
    });
  }
}
