import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";
import type { Rpc } from "../rpc.js";
import { alertRpcs } from "./alerts.js";
import { encounterRpcs } from "./encounters.js";
import { ingestRpcs } from "./ingest.js";
import { movementRpcs } from "./movements.js";
import { observationRpcs } from "./observations.js";
import { policyRpcs } from "./policy.js";
import { rejectionRpcs } from "./rejections.js";
import { reviewRpcs } from "./reviews.js";
import { rotaRpcs } from "./rota/rota.js";
import { sampleRpcs } from "./samples.js";
import { scoreRpcs } from "./scores.js";
import { stayRpcs } from "./stays.js";
import { timelineRpcs } from "./timeline.js";

export function allRpcs(engine: Engine, history: History): Rpc[] {
  return [
    ...ingestRpcs(engine),
    ...scoreRpcs(engine, history),
    ...sampleRpcs(engine, history),
    ...rejectionRpcs(engine, history),
    ...alertRpcs(engine, history),
    ...reviewRpcs(engine, history),
    ...timelineRpcs(history),
    ...encounterRpcs(engine),
    ...stayRpcs(engine, history),
    ...movementRpcs(engine),
    ...observationRpcs(engine, history),
    ...policyRpcs(engine, history),
    ...rotaRpcs(engine),
  ];
}
