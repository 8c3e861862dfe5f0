import type { Shift } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { describeBeds, EVERY_WARD } from "../../src/rota/shift.js";
import { capitalise, moment, toMs } from "../show/words.js";

/** "Nurse on ward 7A, beds 1-6, until 19:30". */
export function describeShift({ level, wardId, beds, endsAt }: Shift, nowMs: number): string {
  const parts = [
    `${capitalise(LEVEL_WORDS[level])} on ${wardId === EVERY_WARD ? "every ward" : `ward ${wardId}`}`,
    beds.length > 0 && `${beds.length > 1 ? "beds" : "bed"} ${describeBeds(beds)}`,
    `until ${moment(toMs(endsAt), nowMs)}`,
  ];
  return parts.filter(Boolean).join(", ");
}
