/**
 * A follow-up is work that a decision causes outside its own encounter. src/hospital/execute.ts carries it
 * out after the commit.
 */

import { type Identified, numbersOf } from "../clinical/identifiers.js";
import type { Command, Placement, Sender } from "./commands.js";
import type { BedStay, EncounterRecord } from "./encounter-record.js";
import { openStay } from "./stay/beds.js";
import { hasUndelivered } from "./stay/next-stay/links.js";

export type FollowUp =
  /** The record may have someone else in the bed, and one of the two must leave it. */
  | { readonly kind: "settle-bed"; readonly stay: BedStay; readonly sender: Sender }
  /** Held items may now have an encounter. This includes the readings that the decision gave up. */
  | {
      readonly kind: "route-held";
      readonly beds: readonly BedStay[];
      readonly patientNumbers: readonly string[];
    }
  /** The directory may know more of the patient than the stay does. */
  | { readonly kind: "complete-patient"; readonly record: EncounterRecord }
  /**
   * The patient may have passed from one of their stays to another. Their alerts and readings must follow,
   * and the access log must show it.
   */
  | { readonly kind: "check-handover"; readonly patient: Identified }
  | { readonly kind: "log-handover"; readonly handover: Handover };

/** A patient has passed between wards, and a credential that does not cover both had a part in it. */
export interface Handover {
  readonly kind: "handed-over" | "taken-over";
  readonly encounterId: string;
  readonly actor: string;
  readonly credential: string;
  /** This tells the encounter's handovers apart, and is the same each time that one of them is noticed. */
  readonly occasion: string;
}

const NONE: readonly FollowUp[] = [];
const MOVEMENTS = new Set<Command["kind"]>([
  "admit",
  "update",
  "transfer",
  "discharge",
  "undo-discharge",
  "merge",
  "unmerge",
]);

/** A repeated movement gives the same follow-ups, so a retry finishes what a crash interrupted. */
export function followUpsOf(
  command: Command,
  before: EncounterRecord | undefined,
  record: EncounterRecord,
): readonly FollowUp[] {
  const isRenamed = record.patientId !== before?.patientId || record.patientIds !== before.patientIds;
  const isMovement = MOVEMENTS.has(command.kind) || command.kind === "move";
  if (!isMovement && !(isRenamed && record.patientId !== ""))
    return mayHaveHandover(before, record) ? [{ kind: "check-handover", patient: record }] : NONE;
  const { stays, patientId } = record;
  const patients = [...(isRenamed && before ? [before] : []), record].filter((each) => each.patientId !== "");
  const mayLackDetails =
    patientId !== "" && command.kind !== "merge" && (isRenamed || command.kind === "admit");
  const beds = stays.filter((stay, index) => index >= stays.length - 2 || !before?.stays.includes(stay));
  // A new stay that readings began is left to the regular search for held items, which keeps bulk loads quick.
  const routing: FollowUp[] =
    isMovement || before ? [{ kind: "route-held", beds, patientNumbers: numbersOf(record) }] : [];
  return [
    ...settlingBed(command, stays),
    ...handingOver(command, record),
    ...(mayLackDetails ? [{ kind: "complete-patient", record } as const] : []),
    ...patients.map((patient): FollowUp => ({ kind: "check-handover", patient })),
    ...routing,
  ];
}

/** Readings can give a stay its ward. An alert after discharge may belong in another stay. */
function mayHaveHandover(before: EncounterRecord | undefined, record: EncounterRecord): boolean {
  const { patientId, patientNamedBy, wardId, dischargedAt, summary } = record;
  if (patientId === "") return false;
  return (
    patientNamedBy !== before?.patientNamedBy ||
    wardId !== before?.wardId ||
    (dischargedAt !== undefined && summary.severity !== undefined) ||
    hasUndelivered(record)
  );
}

/** This finds a handover that keeps its encounter: a transfer out of the sender's wards, or an admission into them. */
function handingOver(
  command: Command,
  { id, wardId, stays, steps, lastCommand }: EncounterRecord,
): FollowUp[] {
  if ((command.kind !== "admit" && command.kind !== "transfer") || !command.wards) return [];
  const { actor, credential = "", wards } = command;
  const log = (kind: Handover["kind"], occasion: string): FollowUp[] => [
    { kind: "log-handover", handover: { kind, encounterId: id, actor, credential, occasion } },
  ];
  if (!wards.includes(wardId)) return log("handed-over", `step ${lastCommand?.step ?? steps}`);
  const left = stays.findLastIndex((stay) => !wards.includes(stay.wardId));
  return command.kind === "admit" && left >= 0 ? log("taken-over", `stay ${left}`) : [];
}

function settlingBed(command: Command, stays: readonly BedStay[]): FollowUp[] {
  if (command.kind !== "admit" && command.kind !== "transfer" && command.kind !== "undo-discharge") return [];
  const stay = command.kind === "undo-discharge" ? openStay(stays) : stayGivenBy(command, stays);
  return stay
    ? [
        {
          kind: "settle-bed",
          stay,
          sender: { actor: command.actor, actorName: command.actorName, wards: command.wards },
        },
      ]
    : [];
}

/** This goes by the record, because a repeat can name a bed or a time that was not taken. */
function stayGivenBy(placement: Placement, stays: readonly BedStay[]): BedStay | undefined {
  const { wardId, bed, at = Number.MAX_SAFE_INTEGER, isLate } = placement;
  return (isLate ? stays.toReversed() : stays).findLast(
    (each) =>
      each.wardId === wardId && each.bed === bed && (each.until ?? Infinity) > Math.max(each.from, at),
  );
}
