import { randomBytes, randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { onTestFinished } from "vitest";
import type { AlertMessage } from "../../../src/destinations/kind.js";
import { raised } from "../../../src/engine/feeds/feed-alert.js";

export const signal = new AbortController().signal;
setMaxListeners(0, signal);
export const NOW = Date.now() - 60_000;
export const BY_DOCTOR = { actor: "d1", actorName: "Dr Okafor", at: NOW, reason: "" };
export const CLOSED = { closed: { ...BY_DOCTOR, how: "recovered", rememberUntil: NOW } };

/** Each sender stands for a replica that has just taken over, and remembers nothing. */
export function open(kind: any, settings: object, environment = {}) {
  const sender = kind.settings(environment).parse(settings)("test");
  onTestFinished(() => sender.close());
  return sender;
}

export const newId = () => randomBytes(10).toString("hex");

/** Makes the messages of one alert. Each change lasts, as in the service. */
export function newAlert(start: object = {}) {
  const feed = { source: "lab", since: NOW, expectWithinMs: 60_000, policyRevision: 1 };
  const first = raised(randomUUID(), feed, "7b", NOW);
  const ofPatient = {
    encounterId: "e1",
    patientId: "P1",
    bed: "4",
    rule: "news2",
    message: "NEWS2 9",
    escalation: 2,
  };
  let alert = { ...first.alert, ...ofPatient, version: 0, ...start };
  let pagedVersions: number[] = [];

  function next(notify: boolean, changes: object, event: object): AlertMessage {
    alert = { ...alert, ...changes, version: alert.version + 1 };
    if (notify) pagedVersions = [...pagedVersions, alert.version];
    const reason = notify ? (pagedVersions.length > 1 ? "worse" : "new") : undefined;
    return {
      id: newId(),
      event: { ...first, notify, reason, alert, ...event },
      pagedVersions,
      patient: undefined,
      provisional: false,
      test: false,
    };
  }
  return {
    id: alert.id,
    page: (changes = {}, event = {}) => next(true, changes, event),
    news: (changes = {}, event = {}) => next(false, changes, event),
    asOpen: () => ({ alert, pagedVersions, patient: undefined, provisional: false, recipients: undefined }),
  };
}
