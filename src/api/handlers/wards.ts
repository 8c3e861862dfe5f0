import { EncounterService } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { Wards } from "../../board/wards.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";

export function wardRpcs(wards: Wards): Rpc[] {
  return implement(EncounterService, {
    listWards: {
      role: "read",
      async handle({ pageSize, pageToken }, { caller }) {
        const size = pageSizeOf(pageSize);
        const [after] = fromPageToken(pageToken, [""]);
        const rest = (await wards.list(caller.wards)).filter(({ wardId }) => wardId > after);
        const { items, nextPageToken } = toPage(rest, size, ({ wardId }) => [wardId]);
        return { wards: items, nextPageToken };
      },
    },
  });
}
