import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Escalation } from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import * as pb from "../../../gen/ts/wardwatch/v1/rota_service_pb.js";
import type { Gap } from "../../rota/gaps.js";
import type { Origin, StoredShift } from "../../rota/stored-shift.js";
import { ESCALATIONS } from "./alert.js";
import { toAttribution } from "./observation.js";
import { toTimestamp } from "./time.js";

/** No list in a reply is longer than this. */
export const MAX_LISTED = 1000;

const ORIGINS: Record<Origin, pb.ShiftOrigin> = {
  entered: pb.ShiftOrigin.ENTERED,
  taken: pb.ShiftOrigin.TAKEN,
  "handed-over": pb.ShiftOrigin.HANDED_OVER,
};

/** Returns -1 for a level that is unspecified or unknown. */
export function fromEscalation(escalation: Escalation): number {
  return ESCALATIONS.indexOf(escalation);
}

export function toShift(shift: StoredShift): MessageInitShape<typeof pb.ShiftSchema> {
  const { id, personId, name, contact, wardId, beds = [], source } = shift;
  return {
    ...{ id, personId, name, contact, wardId, source },
    level: ESCALATIONS[shift.level],
    beds: [...beds],
    startsAt: toTimestamp(shift.from),
    endsAt: toTimestamp(shift.until),
    shared: shift.isShared,
    origin: ORIGINS[shift.origin],
    relievesShiftId: shift.relieves,
    entered: toAttribution(shift.entered),
  };
}

export function toGaps(gaps: readonly Gap[]): MessageInitShape<typeof pb.RotaGapSchema>[] {
  return gaps.slice(0, MAX_LISTED).map(({ wardId, level, beds = [], from, until }) => ({
    wardId,
    level: ESCALATIONS[level],
    beds: [...beds],
    startsAt: toTimestamp(from),
    endsAt: toTimestamp(until),
  }));
}
