import type { Engine } from "../../../engine/engine.js";
import type { Rpc } from "../../rpc.js";
import { ownShiftRpcs } from "./own-shifts.js";
import { readRotaRpcs } from "./read-rota.js";
import { removeShiftRpcs } from "./remove-shifts.js";
import { setShiftRpcs } from "./set-shifts.js";

export function rotaRpcs(engine: Engine): Rpc[] {
  return [setShiftRpcs, removeShiftRpcs, readRotaRpcs, ownShiftRpcs].flatMap((rpcs) => rpcs(engine));
}
