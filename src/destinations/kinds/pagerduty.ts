/** Sends to PagerDuty's Events API v2. */
import { z } from "zod";
import { MINUTE_MS } from "../../clinical/time.js";
import { isHeld } from "../../encounter/judgement/alerts/alert.js";
import { type AlertKind, type AlertMessage, type Outcome, SKIPPED } from "../kind.js";
import { HTTP_SETTINGS, HttpEndpoint, requireHttps } from "../sending/http.js";
import { IncidentPerPage, type IncidentReceiver } from "../sending/incident-per-page.js";
import { answersLastPage, describedBy, levelNameOf, pageDetailsOf, summaryOf } from "../sending/page-text.js";
import { secretFrom } from "../sending/secret.js";

const EVENTS_API = "https://events.pagerduty.com/v2/enqueue";
/** PagerDuty takes about 120 calls in any minute. Past this many, the rest are kept for pages and answers. */
const BUSY_CALLS_A_MINUTE = 60;
const NOT_A_KEY =
  "its variable must hold the integration key of an Events API v2 integration, which has 32 characters";

function payloadOf(message: AlertMessage): object {
  const { alert, at } = message.event;
  const about = describedBy(message);
  return {
    summary: summaryOf(about),
    source: "wardwatch",
    severity: alert.severity,
    timestamp: new Date(at).toISOString(),
    group: alert.wardId,
    component: levelNameOf(alert),
    class: alert.rule,
    custom_details: pageDetailsOf(about),
  };
}

function openPagerDuty(url: URL, routingKey: string): IncidentReceiver {
  const endpoint = new HttpEndpoint(url);
  let recentCalls: number[] = [];

  function enqueue(action: string, key: string, signal: AbortSignal, payload?: object): Promise<Outcome> {
    recentCalls = [...recentCalls, Date.now()].slice(-BUSY_CALLS_A_MINUTE);
    const event = { routing_key: routingKey, event_action: action, dedup_key: key, payload };
    return endpoint.post(JSON.stringify(event), {}, signal);
  }

  return {
    open: (key, message, signal) => enqueue("trigger", key, signal, payloadOf(message)),
    // A critical alert that has recovered still needs an answer, so its incident goes on paging.
    async update(key, { event: { alert, kind } }, signal) {
      // If a nurse accepts a doctor's alert, the escalation is not held, and the doctor's phone must go on ringing.
      const isAnswered =
        answersLastPage(alert, alert.acknowledged) ||
        (isHeld(alert) && answersLastPage(alert, alert.accepted));
      return isAnswered && kind !== "declined" ? enqueue("acknowledge", key, signal) : SKIPPED;
    },
    // A test page that was resolved at once might ring no phone, so whoever gets it resolves it.
    end: async (key, { test }, signal) => (test ? SKIPPED : enqueue("resolve", key, signal)),
    spareCalls: () => BUSY_CALLS_A_MINUTE - recentCalls.filter((at) => at > Date.now() - MINUTE_MS).length,
    check: (signal) => endpoint.check(signal),
    close: () => endpoint.close(),
  };
}

export const pagerduty: AlertKind = {
  name: "pagerduty",
  takes: "alerts",
  settings: (environment) =>
    z
      .strictObject({
        ...HTTP_SETTINGS,
        url: HTTP_SETTINGS.url.prefault(EVENTS_API),
        routing_key_env: secretFrom(environment).pipe(z.string().length(32, NOT_A_KEY)),
      })
      .superRefine(requireHttps)
      .transform(
        ({ url, routing_key_env }) =>
          () =>
            new IncidentPerPage(openPagerDuty(url, routing_key_env)),
      ),
};
