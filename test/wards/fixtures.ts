import { randomUUID } from "node:crypto";
import { ConnectError } from "@connectrpc/connect";
import { Redis } from "ioredis";
import pg from "pg";
import { onTestFinished } from "vitest";
import {
  type BoardChange,
  type BoardEntry,
  connect,
  type Heartbeat,
  type Role,
  type WardwatchClient,
} from "../../src/client/index.js";
import type { ServiceOptions } from "../../src/service/start.js";
import { eventually } from "../support/listener.js";
import { normalSet, readings } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";

export const ADMIN_KEY = "a-test-key-of-at-least-32-characters";

/** A hospital that is stopped when the test ends. */
export async function openHospital(options: Partial<ServiceOptions> = {}) {
  const hospital = await startHospital({ heartbeatMs: 100, ...options });
  onTestFinished(hospital.stop);
  const { client, clock } = hospital;
  return {
    ...hospital,
    async admit(encounterId: string, wardId: string, changes: Record<string, number | string> = {}) {
      await client.encounters.admitEncounter({ encounterId, wardId });
      await client.scoring.ingest({ observations: normalSet(encounterId, clock(), changes) });
    },
    /** Raises one alert, which is critical unless the potassium is given as under 6. */
    async alarm(encounterId: string, wardId: string, potassium = 7) {
      const observations = readings({ encounterId, wardId }, clock(), { POTASSIUM: potassium });
      await client.scoring.ingest({ observations });
    },
  };
}

export async function signIn(
  replica: Replica,
  role: Role,
  wardIds: string[] = [],
  name: string = randomUUID(),
) {
  const { secret } = await replica.client.access.createKey({ name, roles: [role], wardIds });
  const client = connect({ address: replica.address, token: secret });
  onTestFinished(client.close);
  return client;
}

export async function sql({ stores }: Hospital, text: string) {
  const client = new pg.Client({ connectionString: stores.databaseUrl });
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

export function redisOf({ stores }: Hospital) {
  const redis = new Redis(stores.redisUrl);
  onTestFinished(() => redis.disconnect());
  return redis;
}

export const idsOf = (entries: readonly BoardEntry[]) => entries.map(({ encounterId }) => encounterId);

export const refusalOf = (call: Promise<unknown>) => call.then(() => undefined, ConnectError.from);

/** Follows one WatchBoard stream, with no retries. Resolves on its first message, or its failure. */
export async function watch(client: WardwatchClient, wardIds: string[] = []) {
  const screen = {
    entries: new Map<string, BoardEntry>(),
    changes: [] as BoardChange[],
    heartbeats: [] as Heartbeat[],
    error: undefined as ConnectError | undefined,
    ids: () => [...screen.entries.keys()].sort(),
  };
  void (async () => {
    for await (const { message } of client.encounters.watchBoard({ wardIds })) {
      if (message.case === "heartbeat") screen.heartbeats.push(message.value);
      if (message.case !== "change") continue;
      screen.changes.push(message.value);
      if (message.value.reset) screen.entries.clear();
      for (const id of message.value.removedEncounterIds) screen.entries.delete(id);
      for (const entry of message.value.entries) screen.entries.set(entry.encounterId, entry);
    }
  })().catch((error) => {
    screen.error = ConnectError.from(error);
  });
  await eventually(() => screen.changes.length + screen.heartbeats.length > 0 || !!screen.error).toBe(true);
  return screen;
}
