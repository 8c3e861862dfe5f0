import { computed, signal } from "@preact/signals";
import { type GetCallerResponse, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";

/** Who the service takes us for. Undefined until it has said. */
export const caller = signal<GetCallerResponse | undefined>(undefined);
export const needsSignIn = signal(false);

const has = (role: Role): boolean => caller.value?.roles.includes(role) ?? false;

// These only decide which buttons to offer. The service checks every call.
export const mayChart = computed(() => has(Role.INGEST));
export const mayAct = computed(() => has(Role.CLINICIAN));
