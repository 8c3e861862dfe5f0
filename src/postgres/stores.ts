import type { Logger } from "pino";
import type { AccessLogStore } from "../engine/access-store.js";
import type { Stores } from "../engine/stores.js";
import type { HistoryStores } from "../history/history.js";
import type { ReportStore } from "../report/report.js";
import { PostgresAccessLog } from "./access-log.js";
import { PostgresAddresses } from "./addresses.js";
import { readDecidedAfter } from "./clock.js";
import { PostgresCompatibility } from "./compatibility.js";
import type { PostgresHosts } from "./connect.js";
import { createPool, Database } from "./database.js";
import { RowDecoder } from "./decoding/row-decoder.js";
import { PostgresEncounters } from "./encounters.js";
import { PostgresEventLog } from "./event-log.js";
import { PostgresFeedAlerts } from "./feeds/feed-alerts.js";
import { PostgresFeedCounts } from "./feeds/feed-counts.js";
import { PostgresKeptMessages } from "./feeds/kept-messages.js";
import { PostgresRejections } from "./feeds/rejections.js";
import { PostgresHeldMovements } from "./held-movements.js";
import { PostgresQueries } from "./history/queries.js";
import { PostgresTimeline } from "./history/timeline.js";
import { PostgresHousekeeping } from "./housekeeping.js";
import { migrate } from "./migrate.js";
import { PostgresObservations } from "./observations.js";
import { Partitions } from "./partitions.js";
import { PostgresPolicies } from "./policies.js";
import type { Quota } from "./pool.js";
import { PostgresReports } from "./report/reports.js";
import { PostgresRota } from "./rota.js";

/**
 * Each kind of work has its own quota, so that no number of readers can keep a commit or an alert waiting for a
 * connection. If the server gives fewer, the first here are served first.
 */
const QUOTAS = {
  commits: { connections: 2, urgent: true },
  following: { connections: 2, urgent: true },
  leases: { connections: 1, urgent: true },
  states: { connections: 5, urgent: true },
  partitions: { connections: 1, urgent: true },
  accessLog: { connections: 1, urgent: true },
  callers: { connections: 4, urgent: false },
  reports: { connections: 1, urgent: false },
} satisfies Record<string, Quota>;

export const CONNECTIONS_PER_REPLICA = Object.values(QUOTAS).reduce(
  (sum, quota) => sum + quota.connections,
  0,
);

export interface Postgres {
  readonly stores: Stores;
  readonly historyStores: HistoryStores;
  readonly reports: ReportStore;
  /** This quota serves the reads that callers ask for. */
  readonly database: Database;
  /** On this quota the replica says who is subscribed, and renews its workers' leases. */
  readonly leases: Database;
  readonly accessLog: AccessLogStore;
  readonly decoder: RowDecoder;
  close(): Promise<void>;
}

/** Brings the schema up to date, and opens the stores. While `isDegraded`, only commits and probes will write. */
export async function openPostgres(
  hosts: PostgresHosts,
  log: Logger,
  isDegraded: () => boolean,
): Promise<Postgres> {
  await migrate(hosts, log);
  const pool = createPool(hosts, log);
  const commits = new Database(pool, QUOTAS.commits);
  const following = new Database(pool, QUOTAS.following, isDegraded);
  const leases = new Database(pool, QUOTAS.leases, isDegraded);
  const states = new Database(pool, QUOTAS.states, isDegraded);
  const partitioning = new Database(pool, QUOTAS.partitions, isDegraded);
  const auditing = new Database(pool, QUOTAS.accessLog, isDegraded);
  const callers = new Database(pool, QUOTAS.callers, isDegraded);
  const reporting = new Database(pool, QUOTAS.reports, isDegraded);
  const partitions = new Partitions(partitioning);
  const decoder = new RowDecoder(following, log);
  return {
    decoder,
    database: callers,
    leases,
    accessLog: new PostgresAccessLog(callers, auditing),
    reports: new PostgresReports(reporting),
    historyStores: {
      encounters: new PostgresEncounters(callers, commits, partitions, decoder),
      observations: new PostgresObservations(callers, decoder),
      queries: new PostgresQueries(callers, decoder),
      timeline: new PostgresTimeline(callers, decoder),
      policies: new PostgresPolicies(callers),
      rejections: new PostgresRejections(callers, decoder),
    },
    stores: {
      encounters: new PostgresEncounters(states, commits, partitions, decoder),
      observations: new PostgresObservations(states, decoder),
      log: new PostgresEventLog(following, decoder),
      policies: new PostgresPolicies(following),
      rota: { following: new PostgresRota(states), callers: new PostgresRota(callers) },
      accessLog: new PostgresAccessLog(states),
      addresses: new PostgresAddresses(states, decoder),
      heldMovements: new PostgresHeldMovements(states, decoder),
      rejections: new PostgresRejections(callers, decoder),
      feeds: {
        counts: new PostgresFeedCounts(states),
        messages: new PostgresKeptMessages(states),
        alerts: new PostgresFeedAlerts(states),
      },
      housekeeping: new PostgresHousekeeping(callers, partitions),
      backlog: new PostgresEventLog(callers, decoder),
      unreadableRows: decoder,
      compatibility: new PostgresCompatibility(following, decoder, () => migrate(hosts, log)),
      decidedAfter: (at) => readDecidedAfter(callers, at),
      connections: pool,
    },
    close: () => pool.close(),
  };
}
