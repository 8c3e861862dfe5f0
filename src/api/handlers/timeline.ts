import { EncounterService, TimelineEntrySchema } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { History } from "../../history/history.js";
import { timeField } from "../messages/time.js";
import { toTimelineEntry } from "../messages/timeline.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toMessagePage } from "./pagination.js";
import { recordToRead } from "./requests.js";

export function timelineRpcs(history: History): Rpc[] {
  return implement(EncounterService, {
    getTimeline: {
      role: "read",
      async handle(request, call) {
        const { encounterId } = request;
        const size = pageSizeOf(request.pageSize);
        const after = fromPageToken(request.pageToken, [
          timeField("since", request.since) ?? -Infinity,
          -1,
          0,
        ]);
        const until = timeField("until", request.until) ?? Infinity;
        await recordToRead(history, call, encounterId);
        const found = await history.readTimeline({ encounterId, after, until, limit: size + 1 });
        const { items, nextPageToken } = await toMessagePage(
          found,
          size,
          ({ key }) => key,
          TimelineEntrySchema,
          toTimelineEntry,
        );
        return { entries: items, nextPageToken };
      },
    },
  });
}
