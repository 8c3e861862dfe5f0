/**
 * Sends to the API v2 of Prometheus Alertmanager. It knows an alert by its labels and notifies only of a new
 * one, so each page is an alert of its own there, and ends that of the page before.
 */
import { z } from "zod";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../clinical/time.js";
import {
  type AlertKind,
  type AlertMessage,
  type AlertSender,
  DELIVERED,
  type OpenAlert,
  type Outcome,
  SKIPPED,
} from "../kind.js";
import { HTTP_SETTINGS, HttpEndpoint, requireHttps } from "../sending/http.js";
import {
  type DescribedAlert,
  describedBy,
  levelNameOf,
  pageDetailsOf,
  summaryOf,
} from "../sending/page-text.js";
import { secretFrom } from "../sending/secret.js";

const ALERT_NAME = "WardwatchPage";
/** Alertmanager reports an alert that lapses as resolved, so one must outlast any failover or outage. */
const LASTS_MS = DAY_MS;
/** A provisional alert's withdrawal is lost if its replica dies. */
const PROVISIONAL_LASTS_MS = HOUR_MS;
/** A test page that ended at once might notify nobody, so it is left to lapse after the default `group_wait`. */
const TEST_LASTS_MS = 2 * MINUTE_MS;
/** A page waits no longer than this to learn which earlier pages it should end. */
const PAGE_LOOKUP_MS = SECOND_MS;
const MAX_LIST_BYTES = 32 * 1024 * 1024;

const TEXTS = z.record(z.string(), z.string());
const FIRING = z.array(
  z.object({ labels: TEXTS, annotations: TEXTS, startsAt: z.string(), updatedAt: z.string() }),
);
type Firing = z.output<typeof FIRING>[number];

const NOT_A_LIST: Outcome = { result: "retry", cause: "the reply is not Alertmanager's list of alerts" };

/** Labels reach Alertmanager's logs and silences, so nothing that names a patient is one. */
function labelsOf({
  alert,
  pagedVersions,
  provisional,
  test,
}: DescribedAlert): Record<string, string | undefined> {
  return {
    alertname: ALERT_NAME,
    alert_id: alert.id,
    page: String(pagedVersions.at(-1)),
    rule: alert.rule,
    severity: alert.severity,
    level: levelNameOf(alert),
    ward: alert.wardId,
    provisional: provisional ? "true" : undefined,
    test: test ? "true" : undefined,
  };
}

function annotationsOf(about: DescribedAlert): Record<string, string> {
  return { ...pageDetailsOf(about), summary: summaryOf(about) };
}

/** A page keeps its labels when the alert eases or moves, because new labels would notify again. */
function firing(about: DescribedAlert, known: Firing | undefined): object {
  const now = Date.now();
  const lastsMs = about.test ? TEST_LASTS_MS : about.provisional ? PROVISIONAL_LASTS_MS : LASTS_MS;
  return {
    labels: known?.labels ?? labelsOf(about),
    annotations: annotationsOf(about),
    startsAt: known?.startsAt ?? new Date(Math.min(about.alert.raisedAt, now)),
    endsAt: new Date(now + lastsMs),
  };
}

/** Alertmanager ignores an earlier end that is still in its future, so the time is one from its own clock. */
function ended(about: DescribedAlert, { labels, annotations, startsAt, updatedAt }: Firing): object {
  return {
    labels,
    annotations: about.alert.closed
      ? annotationsOf(about)
      : { ...annotations, summary: "Replaced by a later page" },
    startsAt: new Date(Math.min(Date.parse(startsAt), Date.parse(updatedAt))),
    endsAt: updatedAt,
  };
}

class Alertmanager implements AlertSender {
  readonly #endpoint: HttpEndpoint;

  constructor(
    url: URL,
    private readonly headers: Readonly<Record<string, string>>,
  ) {
    const api = new URL(url);
    api.pathname = `${url.pathname.replace(/(\/api\/v2\/alerts)?\/*$/, "")}/api/v2/alerts`;
    this.#endpoint = new HttpEndpoint(api);
  }

  async send(message: AlertMessage, signal: AbortSignal): Promise<Outcome> {
    const { alert, notify } = message.event;
    const about = describedBy(message);
    if (about.pagedVersions.length === 0 || (about.test && alert.closed)) return SKIPPED;
    if (notify && !alert.closed) return this.#page(about, signal);
    const known = await this.#list(signal, alert.id);
    if (!Array.isArray(known)) return known;
    const outcome = await this.#post([about], known, signal);
    return notify && outcome.result === "skipped" ? DELIVERED : outcome;
  }

  /** Alerts are sent again even if the list cannot be read, so that none lapses. */
  async refresh(alerts: readonly OpenAlert[], signal: AbortSignal): Promise<Outcome> {
    const known = await this.#list(signal);
    const paged = alerts.filter(({ pagedVersions }) => pagedVersions.length > 0);
    const outcome = await this.#post(paged, Array.isArray(known) ? known : [], signal);
    return Array.isArray(known) ? outcome : known;
  }

  async check(signal: AbortSignal): Promise<Outcome> {
    const known = await this.#list(signal, "none");
    return Array.isArray(known) ? DELIVERED : known;
  }

  close(): void {
    this.#endpoint.close();
  }

  /** If the earlier pages cannot be looked up, the next refresh ends them. */
  async #page(about: DescribedAlert, signal: AbortSignal): Promise<Outcome> {
    const known =
      about.pagedVersions.length > 1
        ? await this.#list(AbortSignal.any([signal, AbortSignal.timeout(PAGE_LOOKUP_MS)]), about.alert.id)
        : [];
    return this.#post([about], Array.isArray(known) ? known : [], signal);
  }

  /** Only Alertmanager knows the labels of earlier pages after a takeover, and they are needed to end those pages. */
  async #list(signal: AbortSignal, alertId?: string): Promise<Firing[] | Outcome> {
    const query = new URLSearchParams({ filter: `alertname="${ALERT_NAME}"` });
    if (alertId) query.append("filter", `alert_id=${JSON.stringify(alertId)}`);
    const reply = await this.#endpoint.get(query, this.headers, MAX_LIST_BYTES, signal);
    if (typeof reply !== "string") return reply;
    try {
      return FIRING.parse(JSON.parse(reply));
    } catch {
      return NOT_A_LIST;
    }
  }

  /** Fires the last page of each open alert, and ends the others. Another destination's pages are left alone. */
  async #post(
    alerts: readonly DescribedAlert[],
    known: readonly Firing[],
    signal: AbortSignal,
  ): Promise<Outcome> {
    const changes = alerts.flatMap((about) => {
      const { alert, pagedVersions } = about;
      const pages = known.filter(
        ({ labels }) => labels.alert_id === alert.id && pagedVersions.includes(Number(labels.page)),
      );
      if (alert.closed) return pages.map((page) => ended(about, page));
      const last = pages.find(({ labels }) => Number(labels.page) === pagedVersions.at(-1));
      return [
        firing(about, last),
        ...pages.filter((page) => page !== last).map((page) => ended(about, page)),
      ];
    });
    return changes.length === 0
      ? SKIPPED
      : this.#endpoint.post(JSON.stringify(changes), this.headers, signal);
  }
}

export const alertmanager: AlertKind = {
  name: "alertmanager",
  takes: "alerts",
  settings: (environment) =>
    z
      .strictObject({ ...HTTP_SETTINGS, authorization_env: secretFrom(environment).optional() })
      .superRefine(requireHttps)
      .transform(
        ({ url, authorization_env: authorization }) =>
          () =>
            new Alertmanager(url, authorization ? { authorization } : {}),
      ),
};
