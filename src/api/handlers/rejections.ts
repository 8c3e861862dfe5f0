import { ScoringService } from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";
import { toRejection } from "../messages/observation.js";
import { toTimestamp } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";

export function rejectionRpcs(engine: Engine, history: History): Rpc[] {
  return implement(ScoringService, {
    // A rejected item may belong to any ward, or to none that is known, so the caller must cover them all.
    listRejections: {
      role: "read",
      allWards: true,
      async handle({ source, pageSize, pageToken }, call) {
        const size = pageSizeOf(pageSize);
        const [beforeId] = fromPageToken(pageToken, [Number.MAX_SAFE_INTEGER]);
        call.noteRead(undefined);
        await engine.rejections.flush();
        const { items, nextPageToken } = toPage(
          await history.listRejections(source || undefined, beforeId, size + 1),
          size,
          ({ id }) => [id],
        );
        return {
          items: items.map(({ rejection, source, receivedAt, item }) => ({
            rejection: toRejection(rejection),
            source,
            receivedAt: toTimestamp(receivedAt),
            item,
          })),
          nextPageToken,
        };
      },
    },
  });
}
