import { EncounterService } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { PatientSearch } from "../../board/patient-search.js";
import type { Engine } from "../../engine/engine.js";
import { toEncounter } from "../messages/encounter.js";
import { implement, type Rpc } from "../rpc.js";
import { requiredName } from "./requests.js";

export function searchRpcs(engine: Engine, search: PatientSearch): Rpc[] {
  return implement(EncounterService, {
    searchEncounters: {
      role: "read",
      async handle({ query, preferredWardId }, call) {
        // A name that is pasted from a table may bring a tab with it.
        const typed = requiredName("query", query.replace(/\s+/g, " "));
        const { records, more } = await search.find({ typed, wardIds: call.caller.wards, preferredWardId });
        for (const { id } of records) call.noteRead(id);
        return { encounters: records.map((record) => toEncounter(record, engine.now())), more };
      },
    },
  });
}
