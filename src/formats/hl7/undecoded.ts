/** Keeps text that did not decode from being stored as a patient, a visit or a place. */
import { UNDECODED } from "../charset.js";
import { Fault } from "./fault.js";
import type { Message, Segment } from "./message.js";

/** These fields identify a patient or a visit. */
const ID_FIELDS = new Map([
  ["PID", [2, 3, 4, 18]],
  ["PV1", [19]],
  ["MRG", [1, 2, 3, 4, 5]],
]);
const PLACE = 3;

export function undecodedFault(segment: Segment, position: number): Fault {
  const message =
    `${segment.name}-${position} is not ${segment.charset.toUpperCase()} text; name its character set in MSH-18, ` +
    "or set WARDWATCH_CHARSET (--charset for a file)";
  return new Fault(segment, position, "invalid", message);
}

/** Empties each such field, and gives its fault. What is left of the address may still say whose the results are. */
export function clearUndecoded({ segments }: Message): Fault[] {
  const faults: Fault[] = [];
  const clear = (segment: Segment, position: number): boolean => {
    if (!segment.raw(position).includes(UNDECODED)) return false;
    faults.push(undecodedFault(segment, position));
    segment.clear(position);
    return true;
  };
  let hasLostId = false;
  for (const segment of segments) {
    const cleared = ID_FIELDS.get(segment.name)?.filter((position) => clear(segment, position)) ?? [];
    hasLostId = cleared.length > 0 || (hasLostId && segment.name !== "PID");
    if (segment.name !== "PV1") continue;
    clear(segment, PLACE);
    // The bed alone would file the results under whoever is in it, who may not be the patient that was named.
    if (hasLostId && !segment.get(19)) segment.clear(PLACE);
  }
  return faults;
}
