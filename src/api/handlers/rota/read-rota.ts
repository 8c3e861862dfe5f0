import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { RotaService, ShiftSchema } from "../../../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { DAY_MS } from "../../../clinical/time.js";
import { Refusal } from "../../../encounter/refusal.js";
import type { Engine } from "../../../engine/engine.js";
import { runInSlices } from "../../../engine/slices.js";
import { findGaps, GAPS_AHEAD_MS, type Period } from "../../../rota/gaps.js";
import { EVERY_WARD, overlaps } from "../../../rota/shift.js";
import { afterHandOvers, rotaOf, type StoredShift } from "../../../rota/stored-shift.js";
import { MAX_LISTED, toGaps, toShift } from "../../messages/rota.js";
import { timeField } from "../../messages/time.js";
import { implement, type Rpc } from "../../rpc.js";
import { fromPageToken, pageSizeOf, toMessagePage } from "../pagination.js";
import { wardsField } from "../wards-field.js";
import { MAX_PERIOD_MS } from "./requests.js";

/** A paging system needs to know who is on duty, and the rota holds nothing of any patient. */
const READERS = ["read", "pager"] as const;

type Key = readonly [from: number, level: number, wardId: string, id: string];

export function readRotaRpcs(engine: Engine): Rpc[] {
  return implement(RotaService, {
    listShifts: {
      role: READERS,
      async handle(request, { caller }) {
        const wardIds = wardsField(caller, request.wardIds);
        const knownAt = timeField("known_at", request.knownAt);
        const period = periodOf(request, knownAt ?? engine.now(), 1);
        const size = pageSizeOf(request.pageSize);
        const after = fromPageToken(request.pageToken, [-Infinity, 0, "", ""]);
        // The hand-overs just outside the period decide when the shifts within it begin and end.
        const around = { from: period.from - DAY_MS, until: period.until + DAY_MS };
        const { shifts } = await engine.rotas.read({ wardIds, ...around }, knownAt);
        const found = afterHandOvers(shifts)
          .filter(
            (shift) =>
              overlaps(shift, period.from, period.until) &&
              (shift.wardId === EVERY_WARD || (wardIds?.includes(shift.wardId) ?? true)) &&
              (request.personId === "" || shift.personId === request.personId) &&
              compare(keyOf(shift), after) > 0,
          )
          .sort((a, b) => compare(keyOf(a), keyOf(b)));
        const { items, nextPageToken } = await toMessagePage(found, size, keyOf, ShiftSchema, toShift);
        return { shifts: items, nextPageToken };
      },
    },

    listRotaGaps: {
      role: READERS,
      async handle(request, { caller }) {
        const wardIds = wardsField(caller, request.wardIds);
        const period = periodOf(request, engine.now(), GAPS_AHEAD_MS);
        const rota = rotaOf(await engine.rotas.read({ wardIds, ...period }));
        const gaps = await runInSlices(findGaps(rota, wardIds, period, await engine.rotas.readOccupied()));
        return { gaps: toGaps(gaps), truncated: gaps.length > MAX_LISTED };
      },
    },
  });
}

function periodOf(request: { since?: Timestamp; until?: Timestamp }, now: number, defaultMs: number): Period {
  const from = timeField("since", request.since) ?? now;
  const until = timeField("until", request.until) ?? from + defaultMs;
  if (until <= from)
    throw new Refusal("invalid", "until: must be after since, which is now if it is left out");
  if (until - from > MAX_PERIOD_MS)
    throw new Refusal("invalid", `until: is more than ${MAX_PERIOD_MS / DAY_MS} days after since`);
  return { from, until };
}

function keyOf({ from, level, wardId, id }: StoredShift): Key {
  return [from, level, wardId, id];
}

function compare(a: Key, b: Key): number {
  const byText = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return a[0] - b[0] || a[1] - b[1] || byText(a[2], b[2]) || byText(a[3], b[3]);
}
