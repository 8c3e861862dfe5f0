import type { Engine } from "../../engine/engine.js";
import type { Rpc } from "../rpc.js";
import { alertRpcs } from "./alerts.js";
import { encounterRpcs } from "./encounters.js";
import { feedRpcs } from "./feeds.js";
import { ingestRpcs } from "./ingest.js";
import { observationRpcs } from "./observations.js";
import { policyRpcs } from "./policy.js";
import { scoreRpcs } from "./scores.js";

export function allRpcs(engine: Engine): Rpc[] {
  return [
    ...ingestRpcs(engine),
    ...scoreRpcs(engine),
    ...feedRpcs(engine),
    ...alertRpcs(engine),

    ...encounterRpcs(engine),
    ...observationRpcs(engine),
    ...policyRpcs(engine),
  ];
}
