/** Checks what the webhooks were sent against the pages in the log. */
import { TIMINGS } from "../src/destinations/timings.js";
import type { AlertSeen, History, WebhookAttempt } from "./history.js";

/** A page must reach one webhook of each of these lists. */
const AUDIENCES = [["steady"], ["troubled", "fallback"]];

function keyOf({ id, version }: AlertSeen): string {
  return `${id} version ${version}`;
}

function describe(alert: AlertSeen): string {
  return `the page of ${alert.encounterId} for ${alert.rule}, version ${alert.version},`;
}

export function* pagesDelivered({ log, webhookAttempts, canaries }: History): Iterable<string> {
  for (const audience of AUDIENCES) {
    const takenOf = new Map<string, WebhookAttempt[]>();
    for (const attempt of webhookAttempts) {
      if (attempt.outcome === "taken" && audience.includes(attempt.destination))
        takenOf.set(attempt.alert.id, [...(takenOf.get(attempt.alert.id) ?? []), attempt]);
    }
    for (const { alert, pagedAt } of log) {
      if (pagedAt === undefined || !alert?.critical) continue;
      const next = takenOf.get(alert.id)?.find((each) => each.alert.version >= alert.version);
      const isTaken = takenOf
        .get(alert.id)
        ?.some((each) => each.isPage && each.alert.version === alert.version);
      // Only a page that has waited long may give way to later news of its alert.
      const gaveWay = next !== undefined && next.at - pagedAt >= TIMINGS.staleAfterMs;
      if (!isTaken && !gaveWay) yield `${describe(alert)} never reached ${audience.join(" or ")}`;
    }
  }
  const provisional = webhookAttempts.filter(
    (each) => each.provisional && each.isPage && each.destination === "steady",
  );
  for (const { encounterId } of canaries) {
    if (!provisional.some(({ alert }) => alert.encounterId === encounterId))
      yield `the provisional page of ${encounterId} never reached steady`;
  }
}

export function* sameId({ webhookAttempts }: History): Iterable<string> {
  const idOf = new Map<string, string>();
  const messageOf = new Map<string, string>();
  for (const { destination, id, alert, provisional } of webhookAttempts) {
    const message = `${keyOf(alert)} to ${destination}`;
    // Replicas that cannot hear each other may give one provisional version to different findings.
    const mayDiffer = provisional && !alert.encounterId.startsWith("canary");
    if (!mayDiffer && (idOf.get(message) ?? id) !== id)
      yield `${message} was sent as ${idOf.get(message)} and as ${id}`;
    if ((messageOf.get(id) ?? message) !== message)
      yield `${id} stood for ${messageOf.get(id)} and for ${message}`;
    idOf.set(message, id);
    messageOf.set(id, message);
  }
}

/** A repeat may come at any time, so only the first time that each page was taken or refused counts. */
export function* pagesInOrder({ log, webhookAttempts }: History): Iterable<string> {
  // A takeover can make a new page for an alert that waits. That has no place in the log, whatever its version.
  const placeInLog = new Map(
    log.flatMap(({ alert, pagedAt }, place) =>
      alert && pagedAt !== undefined ? [[keyOf(alert), place] as const] : [],
    ),
  );
  const settled = new Set<string>();
  const reached = new Map<string, number>();
  for (const { destination, id, alert, isPage, outcome } of webhookAttempts) {
    const place = placeInLog.get(keyOf(alert));
    if (
      !isPage ||
      outcome === "failed" ||
      place === undefined ||
      destination === "fallback" ||
      settled.has(id)
    )
      continue;
    settled.add(id);
    const queue = `${destination} ${alert.encounterId}`;
    if (place < (reached.get(queue) ?? -1))
      yield `${describe(alert)} reached ${destination} after a later one`;
    else reached.set(queue, place);
  }
}
