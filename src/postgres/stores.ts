import type { Logger } from "pino";
import type { Stores } from "../engine/engine.js";
import { PostgresAddresses } from "./addresses.js";
import { Database } from "./database.js";
import { PostgresEncounters } from "./encounters.js";
import { PostgresEventLog } from "./event-log.js";
import { PostgresHousekeeping } from "./housekeeping.js";
import { Partitions } from "./partitions.js";
import { PostgresPolicies } from "./policies.js";
import { PostgresQueries } from "./queries.js";
import { PostgresRejections } from "./rejections.js";

/** Separate pools, so that no number of readers can keep a commit or an alert waiting for a connection. */
const CONNECTIONS = { commits: 2, following: 2, states: 5, callers: 5 };

export interface Postgres {
  readonly stores: Stores;
  /** The pool for reads that callers ask for. */
  readonly database: Database;
  close(): Promise<void>;
}

export function openPostgres(url: string, log: Logger): Postgres {
  const commits = new Database(url, log, CONNECTIONS.commits);
  const following = new Database(url, log, CONNECTIONS.following);
  const states = new Database(url, log, CONNECTIONS.states);
  const callers = new Database(url, log, CONNECTIONS.callers);
  const partitions = new Partitions(states);
  return {
    database: callers,
    stores: {
      encounters: new PostgresEncounters(states, commits, partitions),
      log: new PostgresEventLog(following),
      policies: new PostgresPolicies(following),
      addresses: new PostgresAddresses(states),
      rejections: new PostgresRejections(callers),
      housekeeping: new PostgresHousekeeping(callers, partitions),
      queries: new PostgresQueries(callers),
      history: new PostgresEncounters(callers, commits, partitions),
      backlog: new PostgresEventLog(callers),
    },
    async close() {
      await Promise.all([commits, following, states, callers].map((pool) => pool.close()));
    },
  };
}
