import { AlertSchema, Escalation, Severity } from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import { ScoringService } from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import type { StaffCommand } from "../../encounter/commands.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { isFeedAlert } from "../../engine/feeds/feed-alert.js";
import type { History } from "../../history/history.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import { narrowWards, requireWard } from "../access/caller.js";
import { type AlertMessage, ESCALATIONS, toAlert } from "../messages/alert.js";
import { durationToMs, timeField } from "../messages/time.js";
import { type Call, implement, type Rpc } from "../rpc.js";
import {
  ANSWERING_ROLES,
  type Answer,
  answeredBy,
  checkOnBehalfOf,
  declineReason,
  type PageAnswer,
  seenAlerts,
  withoutPatientData,
} from "./page-answers.js";
import { fromPageToken, pageSizeOf, toMessagePage } from "./pagination.js";
import { maySeeResult, recordToRead, requiredName, requiredText, signedRequest } from "./requests.js";
import { withSeenMessages } from "./seen-messages.js";

const MAX_RULES = 100;

export function alertRpcs(engine: Engine, history: History): Rpc[] {
  /** Returns the alerts in the order of the ids. */
  async function findAlerts(ids: readonly string[]): Promise<[Alert, ...Alert[]]> {
    const found = await history.readAlerts(ids.map((id) => requiredText("alert_id", id)));
    const alerts = ids.map((id) => found.find((alert) => alert.id === id));
    if (alerts.includes(undefined))
      throw new Refusal(
        "not-found",
        "alert_id: there is no such alert; a provisional one cannot be acted on",
      );
    if (found.some(({ encounterId }) => encounterId !== alerts[0]?.encounterId)) {
      throw new Refusal("invalid", "companions: must be alerts of the same encounter");
    }
    return alerts as [Alert, ...Alert[]];
  }

  /** Returns the alerts as the command left them. */
  async function respond(
    call: Call,
    before: [Alert, ...Alert[]],
    command: StaffCommand,
  ): Promise<AlertMessage[]> {
    if (isFeedAlert(before[0]))
      return (await engine.feeds.alerts.respond(before, command)).map((alert) => toAlert(alert));
    const { changes, state } = await engine.execute(before[0].encounterId, command);
    if (!maySeeResult(call, state)) return before.map(({ id }) => ({ id }));
    const changed = changes.events.flatMap((event) => (event.type === "alert" ? [event.alert] : []));
    return before.map((alert) => toAlert(changed.findLast(({ id }) => id === alert.id) ?? alert));
  }

  /** Answers an alert and its companions, as the caller or as the person for whom they speak. */
  async function answerPage(
    request: PageAnswer,
    call: Call,
    answer: Answer,
  ): Promise<{ alert: AlertMessage | undefined; companions: AlertMessage[] }> {
    checkOnBehalfOf(call.caller, request.onBehalfOf);
    const seen = seenAlerts(request);
    const before = await findAlerts(seen.map(({ id }) => id));
    const alerts = await withSeenMessages(history, seen, before);
    const by = answeredBy(call, request, engine.rota, before[0]);
    const answered = await respond(call, before, { ...answer, ...by, alerts });
    const [alert, ...companions] = call.caller.roles.has("read")
      ? answered
      : answered.map(withoutPatientData);
    return { alert, companions };
  }

  return implement(ScoringService, {
    getAlert: {
      role: "read",
      async handle({ alertId }, call) {
        const [alert] = await findAlerts([alertId]);
        if (isFeedAlert(alert)) requireWard(call.caller, alert.wardId);
        else await recordToRead(history, call, alert.encounterId);
        return { alert: toAlert(alert) };
      },
    },

    listAlerts: {
      role: "read",
      async handle(request, call) {
        const size = pageSizeOf(request.pageSize);
        const [raisedAt, id] = fromPageToken(request.pageToken, [Infinity, ""]);
        const encounterId = request.encounterId || undefined;
        const since = timeField("since", request.since) ?? -Infinity;
        const until = timeField("until", request.until) ?? Infinity;
        if (since >= until) throw new Refusal("invalid", "since: must be before until");
        if (request.rules.length > MAX_RULES)
          throw new Refusal("invalid", `rules: the limit is ${MAX_RULES}`);
        // The ward that has a patient now may see the alerts of their whole stay.
        const wardIds =
          encounterId && request.wardIds.length === 0 ? undefined : narrowWards(call.caller, request.wardIds);
        if (encounterId) await recordToRead(history, call, encounterId);
        else call.noteRead(wardIds);
        // A look back at a ward must include the patient who became ill there and left for intensive care.
        const isLookBack = request.wardIds.length > 0 && (request.since ?? request.until) !== undefined;
        const found = await history.listAlerts({
          encounterId,
          ...(isLookBack ? { wardIds: call.caller.wards, everOnWardIds: wardIds } : { wardIds }),
          includeClosed: request.includeClosed,
          includeSilent: request.includeSilent,
          rules: request.rules.map((rule) => requiredName("rules", rule)),
          since,
          until,
          before: { raisedAt, id },
          limit: size + 1,
        });
        const { items, nextPageToken } = await toMessagePage(
          found,
          size,
          (alert) => [alert.raisedAt, alert.id],
          AlertSchema,
          (alert) => toAlert(alert),
        );
        if (isLookBack)
          for (const alert of items)
            if (!wardIds?.includes(alert.wardId ?? "")) call.noteRead(alert.encounterId);
        return { alerts: items, nextPageToken };
      },
    },

    acknowledgeAlert: {
      role: ANSWERING_ROLES,
      handle: async (request, call) =>
        answerPage(request, call, {
          kind: "acknowledge",
          reason: request.note,
          suppressForMs: durationToMs(request.suppressFor),
        }),
    },

    acceptAlert: {
      role: ANSWERING_ROLES,
      handle: async (request, call) => answerPage(request, call, { kind: "accept", reason: "" }),
    },

    declineAlert: {
      role: ANSWERING_ROLES,
      handle: async (request, call) =>
        answerPage(request, call, { kind: "decline", reason: declineReason(request.reason) }),
    },

    closeAlert: {
      role: "clinician",
      async handle(request, call) {
        const { alertId, version, reason } = request;
        const before = await findAlerts([alertId]);
        const [seen] = await withSeenMessages(history, version ? [{ id: alertId, version }] : [], before);
        const [alert] = await respond(call, before, {
          kind: "close-alert",
          alertId,
          version: seen?.version,
          message: seen?.message,
          ...signedRequest(call, request, requiredText("reason", reason)),
        });
        return { alert };
      },
    },

    liftSuppression: {
      role: "clinician",
      async handle(request, call) {
        const { alertId, reason } = request;
        const [alert] = await respond(call, await findAlerts([alertId]), {
          kind: "lift-suppression",
          alertId,
          ...signedRequest(call, request, reason),
        });
        return { alert };
      },
    },

    raiseConcern: {
      role: "clinician",
      async handle(request, call) {
        const { encounterId, reason, level, severity } = request;
        if (!(level in Escalation)) throw new Refusal("invalid", `level: ${level} is not a level`);
        if (!(severity in Severity)) throw new Refusal("invalid", `severity: ${severity} is not a severity`);
        const { state } = await engine.execute(requiredName("encounter_id", encounterId), {
          kind: "concern",
          level: ESCALATION_LEVELS[ESCALATIONS.indexOf(level)],
          critical: severity === Severity.CRITICAL || undefined,
          ...signedRequest(call, request, requiredText("reason", reason)),
        });
        const alert = state.alerts.find(({ rule }) => rule === "concern");
        return { alert: alert && maySeeResult(call, state) ? toAlert(alert) : undefined };
      },
    },
  });
}
