import { RotaService } from "../../../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { Refusal } from "../../../encounter/refusal.js";
import type { Engine } from "../../../engine/engine.js";
import { runInSlices } from "../../../engine/slices.js";
import { endRota, withStaffing } from "../../../rota/enter-shifts.js";
import { findGaps } from "../../../rota/gaps.js";
import { rotaOf } from "../../../rota/stored-shift.js";
import { hasRoleOn } from "../../access/caller.js";
import { fromEscalation, toGaps, toShift } from "../../messages/rota.js";
import { implement, type Rpc } from "../../rpc.js";
import { requiredName, requiredText } from "../requests.js";
import {
  checkCovers,
  existing,
  MAX_PERIOD_MS,
  orRefuse,
  requireOwn,
  shiftToChange,
  signatureOf,
  wardSpeller,
} from "./requests.js";

export function removeShiftRpcs(engine: Engine): Rpc[] {
  return implement(RotaService, {
    removeShift: {
      role: "clinician",
      async handle({ shiftId, reason }, { caller }) {
        const signature = signatureOf(engine, caller, reason);
        const shift = await shiftToChange(engine, caller, shiftId);
        requireOwn(caller, shift);
        if (shift.origin !== "taken" && !hasRoleOn(caller, "admin", shift.wardId))
          throw new Refusal(
            "forbidden",
            "you can remove only a shift that you took; hand this one over instead",
          );
        const wardIds = [shift.wardId];
        const { after } = await engine.rotas.edit({
          query: { wardIds, from: Math.min(signature.at, shift.from), until: Infinity },
          signature,
          plan(stored) {
            const current = stored.shifts.find(
              ({ id, wardId }) => id === shift.id && wardId === shift.wardId,
            );
            return withStaffing(stored, [], [existing(current)], signature.at);
          },
        });
        const from = Math.max(signature.at, shift.from);
        const period = { from, until: Math.min(shift.until, from + MAX_PERIOD_MS) };
        const gaps = await runInSlices(
          findGaps(rotaOf(after), wardIds, period, await engine.rotas.readOccupied()),
        );
        return { shift: toShift(shift), gaps: toGaps(gaps) };
      },
    },

    endRota: {
      role: "admin",
      async handle(request, { caller }) {
        const signature = signatureOf(engine, caller, requiredText("reason", request.reason));
        const given = requiredName("ward_id", request.wardId);
        // A rota that was entered under a wrong spelling must be ended under that spelling.
        const isStaffed = engine.rota.staffed.some((each) => each.wardId === given);
        const wardId = isStaffed ? given : (await wardSpeller(engine, caller))(given);
        orRefuse(checkCovers(caller, [wardId]));
        const levels = request.levels.map(fromEscalation);
        if (levels.includes(-1)) throw new Refusal("invalid", "levels: has one that is not a level");
        const { change } = await engine.rotas.edit({
          query: { wardIds: [wardId], from: signature.at, until: Infinity },
          signature,
          plan: (stored) => endRota(stored, wardId, levels, signature.at),
        });
        return { removedCount: change.removed.length };
      },
    },
  });
}
