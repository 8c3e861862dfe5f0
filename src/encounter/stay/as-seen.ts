/** A form may stay open while someone else changes the patient. What it then sends must not undo their change. */

import type { LinkCommand, SeenStay, StaffCommand } from "../commands.js";
import type { EncounterRecord } from "../encounter-record.js";
import { Refusal } from "../refusal.js";

type Fact = keyof SeenStay;

const WORDS: Record<Fact, string> = {
  patientId: "the stay's patient",
  wardId: "the ward",
  bed: "the bed",
  dischargedAt: "the discharge",
  died: "the record of a death",
  patientName: "the name",
  birthDate: "the birth date",
  pregnant: "the pregnancy",
  gaveBirthOn: "the date of giving birth",
  pausedUntil: "the pause",
  comfortCareSetAt: "the comfort care",
  overrideSetAt: "the patient's own settings",
};

/** A change that the command neither rests on nor overwrites is no reason to refuse it. */
function factsAtStake(command: StaffCommand | LinkCommand): Fact[] {
  switch (command.kind) {
    case "admit":
    case "transfer":
    case "discharge":
      return ["bed"];
    case "update": {
      const isOfPregnancy = command.pregnant !== undefined || command.gaveBirthOn !== undefined;
      const given = (["patientName", "birthDate"] as const).filter((key) => command[key] !== undefined);
      return isOfPregnancy ? [...given, "pregnant", "gaveBirthOn"] : given;
    }
    case "pause":
    case "resume":
      return ["pausedUntil"];
    case "comfort-care":
      return ["comfortCareSetAt"];
    case "override":
      return ["overrideSetAt"];
    default:
      return [];
  }
}

function factsOf(record: EncounterRecord): SeenStay {
  const { patientId, wardId, bed, dischargedAt = 0, died = false, pausedUntil = 0 } = record;
  const { patientName = "", birthDate = "", pregnant = false, gaveBirthOn = "" } = record;
  return {
    patientId,
    wardId,
    bed,
    dischargedAt,
    died,
    patientName,
    birthDate,
    pregnant,
    gaveBirthOn,
    pausedUntil,
    comfortCareSetAt: record.comfortCare?.set.at ?? 0,
    overrideSetAt: record.override?.set.at ?? 0,
  };
}

/** `record` is undefined if the stay does not exist yet. */
export function requireStayAsSeen(
  record: EncounterRecord | undefined,
  command: StaffCommand | LinkCommand,
  now: number,
): void {
  const { seenStay } = command;
  if (seenStay === undefined || record === undefined) return;
  if (seenStay.wardId === "") throw new Refusal("precondition", "seen: there is already such a stay");
  // A pause that has run out is the same as none.
  const current = (facts: SeenStay): SeenStay => ({
    ...facts,
    pausedUntil: Math.max(facts.pausedUntil, now),
  });
  const [seen, actual] = [current(seenStay), current(factsOf(record))];
  const atStake: Fact[] = ["patientId", "wardId", "dischargedAt", "died", ...factsAtStake(command)];
  const changed = atStake.find((fact) => seen[fact] !== actual[fact]);
  if (changed) throw new Refusal("precondition", `seen: there has since been a change to ${WORDS[changed]}`);
}
