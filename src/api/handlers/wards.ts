import { EncounterService } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { Ward, Wards } from "../../board/wards.js";
import { type Caller, maySeeWard, requireRole } from "../access/caller.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";

/**
 * Staff who transfer a patient to a misspelt ward cannot get them back, so they are given the other wards'
 * ids to choose from.
 */
async function listWithOthers(wards: Wards, caller: Caller): Promise<Ward[]> {
  if (!caller.grants?.some(({ role }) => role === "ingest")) requireRole(caller, "ingest");
  const others = caller.wards
    ? (await wards.list(undefined)).filter(({ wardId }) => !maySeeWard(caller, wardId))
    : [];
  return [
    ...(await wards.list(caller.wards)),
    ...others.map(({ wardId }) => ({ wardId, hasPatients: false })),
  ].sort((a, b) => (a.wardId < b.wardId ? -1 : 1));
}

export function wardRpcs(wards: Wards): Rpc[] {
  return implement(EncounterService, {
    listWards: {
      role: "read",
      async handle({ pageSize, pageToken, includeOthers }, { caller }) {
        const size = pageSizeOf(pageSize);
        const [after] = fromPageToken(pageToken, [""]);
        const listed = includeOthers ? await listWithOthers(wards, caller) : await wards.list(caller.wards);
        const rest = listed.filter(({ wardId }) => wardId > after);
        const { items, nextPageToken } = toPage(rest, size, ({ wardId }) => [wardId]);
        return { wards: items, nextPageToken };
      },
    },
  });
}
