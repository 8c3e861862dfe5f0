/** Carries out a command with all that it means for other encounters, for the service and the simulation alike. */

import type { Command } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import type { EncounterRecord } from "../encounter/encounter-record.js";
import { settleBed, withBedHistory } from "./beds.js";
import type { Hospital } from "./hospital.js";
import { continueStays } from "./next-stay.js";
import { completePatient, readStaysOf, type StayCommand } from "./patients.js";
import { type Procedure, wait } from "./procedure.js";
import { handoversOf } from "./recipient.js";

export function* execute(hospital: Hospital, encounterId: string, command: Command): Procedure<Decision> {
  const informed = yield* withBedHistory(hospital, encounterId, command);
  const decision = yield* wait(hospital.decide(encounterId, informed));
  return yield* followUp(hospital, encounterId, decision);
}

/** Returns the decision, with a later state if the patient has lost the bed that it gave them. */
export function* followUp(hospital: Hospital, encounterId: string, decision: Decision): Procedure<Decision> {
  let vacated: Decision | undefined;
  for (const next of decision.followUps) {
    switch (next.kind) {
      case "settle-bed":
        vacated = yield* settleBed(hospital, { ...next.stay, encounterId }, next.sender);
        break;
      case "complete-patient":
        yield* complete(hospital, next.record);
        break;
      case "check-handover": {
        const encounters = yield* readStaysOf(hospital, next.patient);
        yield* wait(hospital.logHandovers(handoversOf(encounters, next.patient, hospital.now())));
        yield* continueStays(hospital, next.patient, encounters);
        break;
      }
      case "log-handover":
        yield* wait(hospital.logHandovers([next.handover]));
        break;
      case "route-held":
        yield* wait(hospital.fileHeld(next));
        break;
    }
  }
  return vacated ? { ...decision, state: vacated.state } : decision;
}

/** Each round may give the stay a number under which the directory knows more. */
function* complete(hospital: Hospital, record: EncounterRecord): Procedure<void> {
  const tried = new Set<string>();
  for (let stay: EncounterRecord | undefined = record; stay; ) {
    const next: StayCommand | undefined = (yield* completePatient(hospital, stay, tried))[0];
    const decision: Decision | undefined = next && (yield* execute(hospital, next.encounterId, next.command));
    stay = next?.command.kind === "merge" ? decision?.state?.record : undefined;
  }
}
