import { ScoringService } from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";
import { toAlert } from "../messages/alert.js";
import { toReview } from "../messages/encounter.js";
import { toMs } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { maySeeResult, optionalName, requiredName, requiredText, signedRequest } from "./requests.js";
import { withSeenMessages } from "./seen-messages.js";

const MAX_SEEN_ALERTS = 1000;

export function reviewRpcs(engine: Engine, history: History): Rpc[] {
  return implement(ScoringService, {
    reviewPatient: {
      role: "clinician",
      async handle(request, call) {
        const { encounterId, note, until, seen } = request;
        if (seen && seen.alerts.length > MAX_SEEN_ALERTS)
          throw new Refusal("invalid", `seen.alerts: the limit is ${MAX_SEEN_ALERTS}`);
        if (seen?.alerts.some(({ version }) => version === 0))
          throw new Refusal("invalid", "seen.alerts.version: is required; give the version that was seen");
        const refs = (seen?.alerts ?? []).map(({ alertId, version }) => ({
          id: requiredName("seen.alerts.alert_id", alertId),
          version,
        }));
        // The audit trail keeps these messages, so none may be another patient's.
        const own = (await history.readAlerts(refs.map(({ id }) => id))).filter(
          (alert) => alert.encounterId === encounterId,
        );
        const { state } = await engine.execute(requiredName("encounter_id", encounterId), {
          kind: "review",
          until: toMs(until),
          seen: seen && (await withSeenMessages(history, refs, own)),
          seenWardId: optionalName("seen.ward_id", seen?.wardId ?? "") || undefined,
          ...signedRequest(call, request, requiredText("note", note)),
        });
        if (!maySeeResult(call, state)) return {};
        const covered = state.alerts.filter(({ review, closed }) => review && !closed);
        return { review: toReview(state.record.review), alerts: covered.map((alert) => toAlert(alert)) };
      },
    },

    endReview: {
      role: "clinician",
      async handle(request, call) {
        const { encounterId, reason } = request;
        await engine.execute(requiredName("encounter_id", encounterId), {
          kind: "end-review",
          ...signedRequest(call, request, reason),
        });
        return {};
      },
    },
  });
}
