import { Severity } from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import {
  ScoringService,
  type SubscribeAlertsRequest,
} from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { fromCursor } from "../../engine/cursor.js";
import type { Engine } from "../../engine/engine.js";
import type { EventFilter } from "../../engine/event-filter.js";
import { subscribe } from "../../engine/subscription.js";
import { type Caller, narrowWards } from "../access/caller.js";
import { toStreamResponses } from "../messages/stream.js";
import { implement, type Rpc } from "../rpc.js";

function filterOf(request: SubscribeAlertsRequest, caller: Caller): EventFilter {
  const wardIds = narrowWards(caller, request.wardIds);
  return {
    wardIds: wardIds && new Set(wardIds),
    encounterIds: request.encounterIds.length > 0 ? new Set(request.encounterIds) : undefined,
    criticalOnly: request.minSeverity === Severity.CRITICAL,
    includeScores: request.includeScores,
    includeMoves: request.includeMoves,
  };
}

export function subscriptionRpcs(engine: Engine, heartbeatMs: number): Rpc[] {
  return implement(ScoringService, {
    subscribeAlerts: {
      role: "read",
      async *handle(request, call) {
        const filter = filterOf(request, call.caller);
        const after = request.cursor === "" ? undefined : fromCursor(request.cursor);
        if (filter.encounterIds) for (const encounterId of filter.encounterIds) call.noteRead(encounterId);
        else call.noteRead(filter.wardIds && [...filter.wardIds]);
        for await (const message of subscribe(engine.feed, engine.context, {
          filter,
          after,
          signal: call.signal,
          heartbeatMs,
        })) {
          yield* toStreamResponses(message, filter);
        }
      },
    },
  });
}
