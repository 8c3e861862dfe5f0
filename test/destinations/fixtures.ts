import type { ServerResponse } from "node:http";
import { stringify } from "yaml";
import { AlertEventKind, DestinationState, type WardwatchClient } from "../../src/client/index.js";
import { readDestinations } from "../../src/destinations/file.js";
import type { ServiceOptions } from "../../src/service/start.js";
import { readings } from "../support/readings.js";
import { startHospital } from "../support/service.js";
import { startWebhookReceiver, WEBHOOK_SECRET, type WebhookCall } from "../support/webhook-receiver.js";

/** An attempt's limit is left long, so that a busy machine is not taken for a receiver that hangs. */
export const QUICK = {
  firstRetryMs: 30,
  longestRetryMs: 60,
  failingAfterMs: 400,
  tickMs: 20,
  announceMs: 40,
};

/** A number is the status to answer with. A function may answer by itself, and then returns nothing. */
type Behaviour = number | ((call: WebhookCall, response: ServerResponse) => number | undefined);

export function summaryOf({ event: { alert, kind, notify } }: WebhookCall) {
  return `${alert?.encounterId} ${AlertEventKind[kind].toLowerCase()}${notify ? "!" : ""}`;
}

/** One server stands for any number of webhooks, each at the path of its name. */
export async function startWebhooks() {
  const calls: (WebhookCall & { status: number | undefined; atMs: number })[] = [];
  const behaviours = new Map<string, Behaviour>();
  const server = await startWebhookReceiver((call, response) => {
    const behaviour = behaviours.get(call.path) ?? 204;
    const status = typeof behaviour === "number" ? behaviour : (behaviour(call, response) ?? undefined);
    calls.push({ ...call, status, atMs: performance.now() });
    if (status) response.writeHead(status).end();
  });
  const tried = (name: string) => calls.filter(({ path }) => path === name);
  return {
    ...server,
    tried,
    /** What the webhook has taken, with "!" after each page. */
    took: (name: string) => tried(name).flatMap((call) => (call.status === 204 ? summaryOf(call) : [])),
    answer: (name: string, behaviour: Behaviour) => void behaviours.set(name, behaviour),
    destinations(entries: Record<string, object>) {
      const destinations = Object.fromEntries(
        Object.entries(entries).map(([name, keys]) => [
          name,
          { kind: "webhook", url: `${server.url}/${name}`, secret_env: "SECRET", ...keys },
        ]),
      );
      const read = readDestinations(stringify({ destinations }), { SECRET: WEBHOOK_SECRET });
      if (read.mistakes) throw new Error(read.mistakes.join("\n"));
      return read.value;
    },
  };
}

export type Webhooks = Awaited<ReturnType<typeof startWebhooks>>;

export function staffOf(client: WardwatchClient, clock: () => number) {
  let readingCount = 0;
  return {
    /** A potassium of 7 is critical, 5.7 is a warning, and 4 is normal. */
    async report(encounterId: string, wardId: string, potassium = 7) {
      const observations = readings({ encounterId, wardId }, clock() - 1000 + readingCount++, {
        POTASSIUM: potassium,
      });
      await client.scoring.ingest({ observations });
    },
    async acknowledge(encounterId: string) {
      const { alerts } = await client.scoring.listAlerts({ encounterId });
      for (const { id, version } of alerts) await client.scoring.acknowledgeAlert({ alertId: id, version });
    },
    async nobodyReceiving(encounterId: string) {
      return (await client.encounters.getEncounter({ encounterId })).entry?.nobodyReceiving;
    },
    async deliveries(encounterId: string) {
      const { entries } = await client.encounters.getTimeline({ encounterId });
      return entries.flatMap(({ entry }) => {
        if (entry.case !== "delivery") return [];
        const { subscription, destination, cause, refused } = entry.value;
        return `${subscription} -> ${destination}${refused ? ` refused: ${cause}` : ""}`;
      });
    },
    async status(name: string) {
      const { destinations } = await client.destinations.listDestinations({});
      const found = destinations.find((each) => each.name === name);
      return found && { ...found, state: DestinationState[found.state].toLowerCase() };
    },
  };
}

export async function startPagingHospital(
  webhooks: Webhooks,
  entries: Record<string, object>,
  options: Partial<ServiceOptions> = {},
) {
  const destinations = webhooks.destinations(entries);
  const hospital = await startHospital({ destinations, deliveryTimings: QUICK, ...options });
  return { ...hospital, ...staffOf(hospital.client, hospital.clock) };
}
