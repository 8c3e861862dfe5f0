import { randomBytes, randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { onTestFinished } from "vitest";
import type { AlertMessage } from "../../../src/destinations/kind.js";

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
  let alert: any = {
    id: randomUUID(),
    version: 0,
    encounterId: "e1",
    patientId: "P1",
    wardId: "7b",
    bed: "4",
    rule: "news2",
    severity: "critical",
    condition: "critical",
    message: "NEWS2 9",
    evidence: { readings: [] },
    escalation: 2,
    raisedAt: NOW,
    updatedAt: NOW,
    notifiedAt: NOW,
    ...start,
  };
  let pagedVersions: number[] = [];

  function next(notify: boolean, changes: object): AlertMessage {
    alert = { ...alert, ...changes, version: alert.version + 1 };
    if (notify) pagedVersions = [...pagedVersions, alert.version];
    const reason = notify ? (pagedVersions.length > 1 ? "worse" : "new") : undefined;
    const { encounterId, wardId } = alert;
    return {
      id: newId(),
      event: { type: "alert", kind: "updated", notify, reason, alert, encounterId, wardId, at: NOW },
      pagedVersions,
      patient: undefined,
      provisional: false,
      test: false,
    };
  }
  return {
    id: alert.id,
    page: (changes = {}) => next(true, changes),
    news: (changes = {}) => next(false, changes),
    asOpen: () => ({ alert, pagedVersions, patient: undefined, provisional: false, recipients: undefined }),
  };
}
