/** Holds what a step expects against what happened, and says how they differ. */
import type { AlertEvent } from "../encounter/changes.js";
import { showTime } from "./clock.js";
import { type Expectation, NONE } from "./expectation.js";
import { alertFacts, eventFacts, FACTS } from "./facts.js";
import type { Stage } from "./stage.js";

const MAX_LISTED = 12;

/** These are sentences, of which an expectation gives a few words. */
const PARTIAL_TEXT = /(^|\.)(says|reason)$/;

function differences(expected: unknown, found: unknown, path: string): string[] {
  if (typeof expected === "object" && expected !== null && !Array.isArray(expected)) {
    const facts = (found ?? {}) as Record<string, unknown>;
    return Object.entries(expected).flatMap(([key, value]) =>
      differences(value, facts[key], `${path}.${key}`),
    );
  }
  const agrees = PARTIAL_TEXT.test(path)
    ? String(found ?? "").includes(String(expected))
    : String(found) === String(expected);
  return agrees ? [] : [`${path}: expected ${expected}, found ${found ?? NONE}`];
}

function list(items: readonly string[]): string {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : "";
  return items.length === 0 ? NONE : `[${items.slice(0, MAX_LISTED).join("; ")}]${more}`;
}

function showEvent({ alert, kind, at }: AlertEvent): string {
  return `${alert.rule} ${kind} as ${alert.severity} at ${showTime(at)} for ${alert.encounterId}`;
}

function showWanted(event: object): string {
  return Object.values(event).join(" ");
}

function compareAlerts(stage: Stage, { alert, alerts }: Expectation): string[] {
  if (!alert && !alerts) return [];
  const open = stage.state.alerts.filter(({ closed }) => !closed);
  const unexpected = alerts ? open.filter(({ rule }) => !(rule in alerts)) : [];
  return [
    ...[...Object.entries(alert ?? {}), ...Object.entries(alerts ?? {})].flatMap(([rule, expected]) =>
      differences(expected, alertFacts(open.find((candidate) => candidate.rule === rule)), `alert ${rule}`),
    ),
    ...unexpected.map(
      ({ rule, severity, message }) => `alerts: ${rule} is also open, as ${severity}: ${message}`,
    ),
  ];
}

function compareNotifications({ outcome }: Stage, { notifications }: Expectation): string[] {
  if (notifications === undefined) return [];
  const sent = outcome.events.filter(({ notify }) => notify);
  if (sent.length !== notifications.length)
    return [
      `notifications: expected ${list(notifications.map(showWanted))}, found ${list(sent.map(showEvent))}`,
    ];
  return sent.flatMap((event, index) =>
    differences(notifications[index], eventFacts(event), `notifications.${index}`),
  );
}

function compareEvents({ outcome }: Stage, { events = [] }: Expectation): string[] {
  return events
    .filter(
      (wanted) => !outcome.events.some((event) => differences(wanted, eventFacts(event), "").length === 0),
    )
    .map((wanted) => `events: expected ${showWanted(wanted)}, found ${list(outcome.events.map(showEvent))}`);
}

/** A rejection or a refusal that the step does not expect is a failure, so that no typo passes as a normal patient. */
function compareOutcome({ outcome }: Stage, { rejected = [], refused }: Expectation): string[] {
  const messages = [
    ...new Set(outcome.batches.flatMap(({ rejections }) => rejections.map(({ message }) => message))),
  ];
  const failures = [
    ...messages
      .filter((message) => !rejected.some((text) => message.includes(text)))
      .map((message) => `rejected: ${message}`),
    ...rejected
      .filter((text) => !messages.some((message) => message.includes(text)))
      .map((text) => `rejected: expected a rejection that says "${text}", found ${list(messages)}`),
  ];
  if (refused === undefined ? outcome.refused !== undefined : !outcome.refused?.includes(refused))
    failures.push(`refused: expected ${refused ?? NONE}, found ${outcome.refused ?? NONE}`);
  return failures;
}

export function compare(stage: Stage, expected: Expectation): string[] {
  return [
    ...compareOutcome(stage, expected),
    ...(Object.keys(FACTS) as (keyof typeof FACTS)[]).flatMap((key) =>
      expected[key] === undefined ? [] : differences(expected[key], FACTS[key](stage), key),
    ),
    ...compareAlerts(stage, expected),
    ...compareNotifications(stage, expected),
    ...compareEvents(stage, expected),
  ];
}
