/** Squares a movement with the record, since a live feed repeats itself and may begin in the middle of a stay. */
import { checkTime } from "../../clinical/check-input.js";
import { Problem, quote } from "../../clinical/input.js";
import { DAY_MS } from "../../clinical/time.js";
import { type EncounterRecord, UNASSIGNED_WARD } from "../../encounter/record.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import type { Movement } from "../../formats/movement.js";
import { commandOf } from "../../formats/movement-command.js";

type Reported = Movement & { readonly recordedAt: number | undefined };
type Place = Pick<Movement, "wardId" | "bed">;

/** Resolves once the movement is in the record, or is known to change nothing. */
export async function applyMovement(engine: Engine, sent: Reported, actor: string): Promise<void> {
  const movement = checked(sent, engine.context.clock());
  const { encounterId, patientId, kind } = movement;
  if (!encounterId) throw new Refusal("invalid", "a movement needs its visit number, in PV1-19");
  engine.context.availability.require();
  const [row] = await engine.stores.encounters.readRecords([encounterId]);
  const record = row?.record;
  if (kind !== "update" && patientId && record?.patientId && patientId !== record.patientId)
    throw new Refusal("precondition", `this visit belongs to another patient than ${quote(patientId)}`);

  const isKnown =
    record !== undefined && (movement.isOver || record.dischargedAt !== undefined || isPlaced(record));
  for (const step of record ? stepsFrom(record, movement) : firstSteps(movement)) {
    const placed = step.kind === "update" && !isKnown ? await withoutTakenBed(engine, step) : step;
    await engine.execute(encounterId, { ...commandOf(placed, isKnown), actor });
  }
}

/** A birth date in the future would make a child of the patient, and so switch NEWS2 off. */
function checked(movement: Reported, now: number): Reported {
  const at = checkTime("the time of the movement", movement.at, now);
  if (at instanceof Problem) throw new Refusal("invalid", at.message);
  const { birthDate, recordedAt = at } = movement;
  return {
    ...movement,
    birthDate: birthDate && Date.parse(birthDate) <= now + DAY_MS ? birthDate : undefined,
    recordedAt: Math.max(at, Math.min(recordedAt, now)),
  };
}

function isPlaced({ admitted, wardId }: EncounterRecord): boolean {
  return admitted && wardId !== UNASSIGNED_WARD;
}

function isSamePlace(a: Place, b: Place | undefined): boolean {
  return a.wardId === b?.wardId && (a.bed ?? "") === (b?.bed ?? "");
}

/** Hospitals go on updating a visit for months after it has ended. */
function firstSteps(movement: Movement): Movement[] {
  return movement.kind === "discharge" || movement.kind === "cancel-admit" || movement.isOver
    ? []
    : [movement];
}

function stepsFrom(record: EncounterRecord, sent: Reported): Movement[] {
  const { dischargedAt, wardId, bed } = record;
  const movement = sent.wardId ? sent : { ...sent, wardId, bed };
  switch (movement.kind) {
    case "admit":
      return admissionSteps(record, movement);
    case "cancel-discharge":
      if ((record.stays.at(-1)?.from ?? 0) > movement.at && dischargedAt === undefined) return [];
      return isSamePlace(movement, record) ? [movement] : [movement, { ...movement, kind: "transfer" }];
    case "transfer":
    case "cancel-transfer":
      if (dischargedAt !== undefined && movement.at <= dischargedAt) return [];
      return sent.wardId ? [movement] : returnSteps(record, sent);
    default:
      return [movement];
  }
}

/** A visit keeps its number, and often its time of admission, from the emergency department to the ward. */
function admissionSteps(record: EncounterRecord, movement: Reported): Movement[] {
  const { recordedAt = movement.at } = movement;
  const again = { ...movement, at: recordedAt };
  if (record.dischargedAt !== undefined) {
    if (recordedAt <= record.dischargedAt) return [];
    return [{ ...movement, kind: "cancel-discharge" }, movement.at > record.dischargedAt ? movement : again];
  }
  const isNewBed = movement.bed && !record.stays.some((stay) => isSamePlace(stay, movement));
  return [record.admitted && movement.at === record.admittedAt && isNewBed ? again : movement];
}

/** For a cancelled transfer that does not say where the patient is. */
function returnSteps({ stays }: EncounterRecord, movement: Movement): Movement[] {
  const [current, previous, earlier] = stays.toReversed();
  if (!current || !previous || current.until !== undefined || previous.until !== current.from)
    throw new Refusal("precondition", "the bed before the transfer is not known; give it in PV1-3");
  const hasReturned = current.from >= movement.at && isSamePlace(current, earlier);
  return hasReturned ? [] : [{ ...movement, wardId: previous.wardId, bed: previous.bed }];
}

/** An update's bed may be out of date, so it turns nobody out. */
async function withoutTakenBed(engine: Engine, movement: Movement): Promise<Movement> {
  const { wardId, bed, encounterId } = movement;
  if (!wardId || !bed) return movement;
  const stays = await engine.stores.addresses.readOccupancies([{ wardId, bed }], Infinity);
  return stays.some((stay) => stay.encounterId !== encounterId) ? { ...movement, bed: undefined } : movement;
}
