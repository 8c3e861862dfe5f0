import { signal } from "@preact/signals";
import { type GetCallerResponse, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";

/** Who the service takes us for. Undefined until it has said. */
export const caller = signal<GetCallerResponse | undefined>(undefined);
export const needsSignIn = signal(false);

/** A person's roles can differ from ward to ward. */
export function hasRoleOn(role: Role, wardId = ""): boolean {
  const wardIds = caller.value?.grants.find((grant) => grant.role === role)?.wardIds;
  return wardIds !== undefined && (wardIds.length === 0 || wardIds.includes(wardId));
}

// These only decide which buttons to offer. The service checks every call.
export const mayChart = ({ encounter }: BoardEntry): boolean => hasRoleOn(Role.INGEST, encounter?.wardId);
export const mayAct = ({ encounter }: BoardEntry): boolean => hasRoleOn(Role.CLINICIAN, encounter?.wardId);
