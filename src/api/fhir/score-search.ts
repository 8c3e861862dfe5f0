import { randomUUID } from "node:crypto";
import { isSamePatient } from "../../clinical/identifiers.js";
import { quote } from "../../clinical/input.js";
import { Refusal } from "../../encounter/refusal.js";
import type { EncounterState } from "../../encounter/state.js";
import { scoresAt } from "../../encounter/state.js";
import type { Engine } from "../../engine/engine.js";
import { scoreConcept, scoreObservation } from "../../formats/fhir/score-observation.js";
import type { ScoreDefinition } from "../../scores/definition.js";

import { type Caller, maySeeWard } from "../access/caller.js";
import { requiredName } from "../handlers/requests.js";
import type { Call } from "../rpc.js";
import type { Reply } from "./exchange.js";

export const SEARCH_PARAMETERS = [
  { name: "encounter", type: "reference", documentation: "One encounter, by id." },
  {
    name: "patient",
    type: "reference",
    documentation: "One patient, by id. Alone, it finds their open encounters.",
  },
  { name: "code", type: "token", documentation: "Which scores. Default: all." },
] as const;
const KNOWN_NAMES = [...SEARCH_PARAMETERS.map(({ name }) => name), "_format", "_pretty"];

/** Answers a FHIR search with the scores as they stand now. */
export async function searchScores(engine: Engine, query: URLSearchParams, call: Call): Promise<Reply> {
  checkNames(query);
  const visible = await findEncounters(
    engine,
    call.caller,
    idIn(query, "encounter", "Encounter"),
    idIn(query, "patient", "Patient"),
  );
  const { policy } = engine;
  const wanted = scoresNamed(policy.definitions.scores, query.get("code"));
  const entry = visible.flatMap((state) => {
    call.noteRead(state.record.id);
    const scores = scoresAt(state, policy, engine.now());
    return wanted.map((definition) => {
      const id = randomUUID();
      const resource = { ...scoreObservation(scores, definition, state.record), id };
      return { fullUrl: `urn:uuid:${id}`, resource, search: { mode: "match" } };
    });
  });
  const total = entry.length;
  return {
    status: 200,
    resource: { resourceType: "Bundle", type: "searchset", total, entry: total > 0 ? entry : undefined },
  };
}

/** If `date` were ignored, today's score would pass for that day's. */
function checkNames(query: URLSearchParams): void {
  for (const name of query.keys()) {
    if (!KNOWN_NAMES.includes(name))
      throw new Refusal("invalid", `${quote(name)} is not supported; search by encounter, patient and code`);
    if (query.getAll(name).length > 1) throw new Refusal("invalid", `${name}: give it once`);
  }
}

function idIn(query: URLSearchParams, name: string, type: string): string | undefined {
  const text = query.get(name);
  if (text?.includes(",")) throw new Refusal("invalid", `${name}: give one id`);
  return text === null
    ? undefined
    : requiredName(name, text.replace(new RegExp(`^(?:https?://.*/)?${type}/`), ""));
}

/** A refusal does not say whether the patient is on another ward, or which patient another ward's encounter is of. */
async function findEncounters(
  engine: Engine,
  caller: Caller,
  encounterId: string | undefined,
  patientId: string | undefined,
): Promise<EncounterState[]> {
  const ids = encounterId ? [encounterId] : await openEncountersOf(engine, patientId);
  const states = [...(await engine.readStates(ids)).values()];
  const visible = states.filter(({ record }) => maySeeWard(caller, record.wardId));
  // An empty answer would pass for a patient with no scores.
  if (caller.wards && visible.length === 0)
    throw new Refusal("forbidden", "the wards that your credential covers have no such patient or encounter");
  return visible.filter(({ record }) => patientId === undefined || isSamePatient(record, { patientId }));
}

async function openEncountersOf(engine: Engine, patientId: string | undefined): Promise<string[]> {
  if (patientId === undefined) throw new Refusal("invalid", "the search needs an encounter or a patient");
  const encounters = await engine.directory.readEncountersOf([patientId]);
  return encounters
    .filter((stay) => stay.dischargedAt === undefined && isSamePatient(stay, { patientId }))
    .map(({ id }) => id);
}

function scoresNamed(definitions: readonly ScoreDefinition[], codes: string | null): ScoreDefinition[] {
  const tokens = codes?.split(",");
  return definitions.filter(
    (definition) =>
      tokens === undefined ||
      scoreConcept(definition).coding.some(({ system, code }) =>
        [code, `${system}|${code}`, `${system}|`].some((token) => tokens.includes(token)),
      ),
  );
}
