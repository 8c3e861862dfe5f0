import type { Attribution } from "../../../gen/ts/wardwatch/v1/observation_pb.js";

/** Returns a person's name or else the actor's id, with the paging system that acted for them. */
export function actorOf(by: Attribution | undefined): string {
  if (by === undefined) return "";
  const name = by.actorName || by.actor;
  return by.via ? `${name} through ${by.via}` : name;
}
