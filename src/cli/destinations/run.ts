import { durationMs } from "@bufbuild/protobuf/wkt";
import {
  type Destination,
  DestinationSchema,
  DestinationState,
  TestDestinationResponseSchema,
} from "../../client/index.js";
import { SECOND_MS } from "../../clinical/time.js";
import { dateOf, enumName, jsonOf } from "../api-messages.js";
import { withClient } from "../connection.js";
import { CommandError } from "../errors.js";
import type { ServiceFlags } from "../flags.js";
import { type Listing, printJson, printRows } from "../output.js";
import { note, printLine } from "../terminal.js";

const DESTINATIONS: Listing<Destination> = {
  columns: [
    { name: "name", value: ({ name }) => name },
    { name: "kind", value: ({ kind }) => kind },
    {
      name: "wards",
      value: ({ wardIds }) => wardIds.join(","),
      show: ({ wardIds, fallbackOnly }) =>
        wardIds.join(", ") || (fallbackOnly ? "only as a fallback" : "all"),
    },
    { name: "fallback", value: ({ fallback }) => fallback },
    {
      name: "state",
      value: ({ state }) => enumName(DestinationState, state),
      style: ({ state }) => (state === DestinationState.WORKING ? "green" : "red"),
    },
    { name: "waiting", value: ({ waiting }) => waiting },
    {
      name: "longest_wait_seconds",
      value: ({ longestWait }) => longestWait && durationMs(longestWait) / SECOND_MS,
      only: "programs",
    },
    { name: "last_delivered_at", value: ({ lastDeliveredAt }) => dateOf(lastDeliveredAt) },
    { name: "failing_since", value: ({ failingSince }) => dateOf(failingSince) },
    { name: "cause", value: ({ cause }) => cause },
    { name: "files_differ", value: ({ filesDiffer }) => filesDiffer, only: "programs" },
  ],
  json: jsonOf(DestinationSchema),
  empty: "No destinations. Start the service with --destinations, or set WARDWATCH_DESTINATIONS.",
};

export function listDestinations(flags: ServiceFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const { destinations } = await client.destinations.listDestinations({});
    await printRows(flags.format, DESTINATIONS, destinations);
    const differing = destinations.filter(({ filesDiffer }) => filesDiffer).map(({ name }) => name);
    if (differing.length > 0)
      note(`The replicas' files differ on: ${differing.join(", ")}. Give them all the same file.`);
  });
}

export function testDestination(name: string, flags: ServiceFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const reply = await client.destinations.testDestination({ name });
    const { passed, paged, cause } = reply;
    if (flags.format === "json") await printJson(jsonOf(TestDestinationResponseSchema)(reply));
    else if (passed)
      await printLine(
        paged
          ? `${name} took the test page.`
          : `${name} can be reached. It takes scores, so nothing was sent.`,
      );
    if (!passed)
      throw new CommandError(
        `${name} ${paged ? "did not take the test page" : "cannot be reached"}: ${cause}`,
      );
  });
}
