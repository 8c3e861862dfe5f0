import { RotaService, type SetShiftsRequest } from "../../../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { Problem, quote } from "../../../clinical/input.js";
import { mapInSteps, type Steps } from "../../../clinical/steps.js";
import { DOCTOR } from "../../../encounter/judgement/paging/levels.js";
import { Refusal } from "../../../encounter/refusal.js";
import type { Engine } from "../../../engine/engine.js";
import { runInSlices } from "../../../engine/slices.js";
import { ESCALATION_LEVELS } from "../../../policy/levels.js";
import { checkShift } from "../../../rota/check-shift.js";
import { enterShifts, type ReplacedPeriod } from "../../../rota/enter-shifts.js";
import { findGaps, type OccupiedBeds } from "../../../rota/gaps.js";
import { EVERY_WARD, givesWardARota, type Shift } from "../../../rota/shift.js";
import { rotaOf, type StoredRota } from "../../../rota/stored-shift.js";
import type { Caller } from "../../access/caller.js";
import { toRejection } from "../../messages/observation.js";
import { fromEscalation, MAX_LISTED, toGaps, toShift } from "../../messages/rota.js";
import { timeField, toMs } from "../../messages/time.js";
import { implement, type Rpc } from "../../rpc.js";
import { optionalName, requiredName } from "../requests.js";
import { checkCovers, MAX_PERIOD_MS, orRefuse, signatureOf, wardSpeller } from "./requests.js";

const MAX_SHIFTS = 10_000;

/** Each of a request's shifts is either a shift for each of its wards, or the reason that it is rejected. */
type Checked = readonly (Shift[] | Problem)[];

export function setShiftRpcs(engine: Engine): Rpc[] {
  return implement(RotaService, {
    setShifts: {
      role: "admin",
      async handle(request, { caller }) {
        const signature = signatureOf(engine, caller, request.reason);
        const source = optionalName("source", request.source);
        const spell = await wardSpeller(engine, caller);
        const checked = await runInSlices(checkShifts(request, caller, spell, signature.at));
        const replace = replacedPeriods(request, spell).filter(
          ({ wardId }) => !checkCovers(caller, [wardId]),
        );
        const given = accepted(checked);
        const wardIds = [...new Set([...given, ...replace].map(({ wardId }) => wardId))];
        const { change, after } = await engine.rotas.edit({
          query: {
            wardIds,
            from: Math.min(signature.at, ...[...given, ...replace].map(({ from }) => from)),
            until: Infinity,
            ids: given.map(({ id }) => id).filter(Boolean),
          },
          signature,
          isDryRun: request.dryRun,
          async plan(stored, author) {
            const outcomes = checkIds(checked, stored, caller);
            const rejected = request.shifts.filter((_, index) => outcomes[index] instanceof Problem);
            const keepPersonIds = new Set([
              ...request.keepPersonIds,
              ...rejected.map(({ personId }) => personId.trim()),
            ]);
            const entry = { shifts: accepted(outcomes), source, replace, keepPersonIds };
            return { ...(await runInSlices(enterShifts(stored, entry, author))), outcomes };
          },
        });

        const addedIds = new Set(change.added.map(({ id }) => id));
        const dropped = change.removed.filter(({ id }) => !addedIds.has(id));
        const correctedCount = change.removed.length - dropped.length;
        const from = signature.at;
        const until = Math.min(
          from + MAX_PERIOD_MS,
          Math.max(from, ...[...given, ...replace].map((each) => each.until)),
        );
        const { occupied } = engine.rotas;
        return {
          entered: change.added.slice(0, MAX_LISTED).map(toShift),
          dropped: dropped.slice(0, MAX_LISTED).map(toShift),
          addedCount: change.added.length - correctedCount,
          correctedCount,
          removedCount: dropped.length,
          rejections: change.outcomes.flatMap((outcome, index) =>
            outcome instanceof Problem ? toRejection({ ...outcome, index, inSeries: false }) : [],
          ),
          gaps: toGaps(await runInSlices(findGaps(rotaOf(after), wardIds, { from, until }, occupied))),
          warnings: wardIds.slice(0, MAX_LISTED).flatMap((wardId) => warningsOf(wardId, after, occupied)),
        };
      },
    },
  });
}

function accepted(checked: Checked): Shift[] {
  return checked.flatMap((outcome) => (outcome instanceof Problem ? [] : outcome));
}

function* checkShifts(
  { shifts }: SetShiftsRequest,
  caller: Caller,
  spell: (wardId: string) => string,
  now: number,
): Steps<Checked> {
  const count = shifts.reduce((sum, { wardIds }) => sum + Math.max(1, wardIds.length), 0);
  if (count === 0) throw new Refusal("invalid", "shifts: is required");
  if (count > MAX_SHIFTS)
    throw new Refusal(
      "invalid",
      `shifts: has ${count}; the limit is ${MAX_SHIFTS}, so send some wards at a time`,
    );
  const checked = yield* mapInSteps(shifts, (shift) => {
    const wardIds = shift.wardIds.map(spell);
    const times = { from: toMs(shift.startsAt), until: toMs(shift.endsAt) };
    const input = { ...shift, ...times, wardIds, level: fromEscalation(shift.level), isShared: shift.shared };
    return checkCovers(caller, wardIds) ?? checkShift(input, now);
  });
  if (checked.every((outcome) => outcome instanceof Problem && outcome.reason === "forbidden"))
    orRefuse(checked[0]);
  return checked;
}

function replacedPeriods({ replace }: SetShiftsRequest, spell: (wardId: string) => string): ReplacedPeriod[] {
  if (replace.length > MAX_SHIFTS)
    throw new Refusal("invalid", `replace: has ${replace.length} periods; the limit is ${MAX_SHIFTS}`);
  return replace.map(({ wardId, since, until: end }) => {
    const [from, until] = [timeField("replace.since", since), timeField("replace.until", end)];
    if (from === undefined || until === undefined || until <= from)
      throw new Refusal("invalid", "replace: each period needs a since, and a later until");
    return { wardId: spell(requiredName("replace.ward_id", wardId)), from, until };
  });
}

/** A caller's own id must not be a way to overwrite another ward's shift, or one of the staff's own. */
function checkIds(checked: Checked, { shifts }: StoredRota, caller: Caller): Checked {
  const taken = new Set(
    shifts
      .filter(({ origin, wardId }) => origin !== "entered" || checkCovers(caller, [wardId]))
      .map(({ id }) => id),
  );
  return checked.map((outcome) => {
    const id = outcome instanceof Problem ? "" : (outcome[0]?.id ?? "");
    if (id === "") return outcome;
    if (taken.has(id)) return new Problem("id", "conflict", `id ${quote(id)} belongs to another shift`);
    taken.add(id);
    return outcome;
  });
}

function warningsOf(wardId: string, { staffed }: StoredRota, occupied: OccupiedBeds): string[] {
  if (wardId === EVERY_WARD) return [];
  const warnings: string[] = [];
  if (!occupied.has(wardId))
    warnings.push(`No patient is on ward ${quote(wardId)}. Check that this is its name on the board.`);
  const ofWard = staffed.filter((each) => each.wardId === wardId);
  if (!ofWard.some(givesWardARota)) return warnings;
  const lowest = Math.min(...ofWard.map(({ level }) => level));
  if (lowest >= DOCTOR)
    warnings.push(
      `Ward ${quote(wardId)} has no nurses on its rota, so its pages skip them and go to the level ${ESCALATION_LEVELS[lowest]}. ` +
        "Enter the nurses too, or end this rota and enter its shifts as shared.",
    );
  // A level that has never been staffed is no gap, so nothing else would tell a ward that enters only its nurses.
  if (!staffed.some((each) => each.level === DOCTOR && [wardId, EVERY_WARD].includes(each.wardId)))
    warnings.push(
      `Ward ${quote(wardId)} has no doctors on its rota, so its critical alerts go straight to rapid response, ` +
        "and its warnings for a doctor to the whole ward and the fallback. Enter the doctors too.",
    );
  return warnings;
}
