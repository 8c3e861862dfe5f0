import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { DestinationService, DestinationState } from "../../../gen/ts/wardwatch/v1/destination_service_pb.js";
import type { Destinations } from "../../destinations/destinations.js";
import { toTimestamp } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { requiredName } from "./requests.js";

const STATES = {
  working: DestinationState.WORKING,
  failing: DestinationState.FAILING,
  unattended: DestinationState.UNATTENDED,
};

export function destinationRpcs(destinations: Destinations): Rpc[] {
  return implement(DestinationService, {
    listDestinations: {
      role: "read",
      allWards: true,
      handle: async () => ({
        destinations: destinations.statuses().map((status) => ({
          name: status.name,
          kind: status.kind,
          wardIds: [...(status.wardIds ?? [])],
          fallback: status.fallback,
          fallbackOnly: status.fallbackOnly,
          state: STATES[status.state],
          failingSince: toTimestamp(status.failing?.since),
          cause: status.failing?.cause,
          waiting: status.waiting,
          longestWait: durationFromMs(status.longestWaitMs),
          lastDeliveredAt: toTimestamp(status.lastDeliveredAt),
          filesDiffer: status.filesDiffer,
        })),
      }),
    },

    testDestination: {
      role: "admin",
      allWards: true,
      async handle({ name }, { caller }) {
        const { outcome, paged } = await destinations.test(
          requiredName("name", name),
          caller.personName ?? caller.name,
        );
        return "cause" in outcome ? { passed: false, cause: outcome.cause, paged } : { passed: true, paged };
      },
    },
  });
}
