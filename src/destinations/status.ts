import type { DestinationReport } from "../delivery/destination-store.js";

export interface DestinationStatus
  extends Omit<DestinationReport, "fingerprint" | "holdsLease" | "testPassedAt"> {
  readonly state: "working" | "failing" | "unattended";
  readonly filesDiffer: boolean;
}

/** Joins what each live replica reports. The settings shown are those of the replica that delivers. */
export function statusesOf(byReplica: readonly (readonly DestinationReport[])[]): DestinationStatus[] {
  const byName = new Map<string, [DestinationReport, ...DestinationReport[]]>();
  for (const report of byReplica.flat())
    byName.set(report.name, [report, ...(byName.get(report.name) ?? [])]);
  const statuses = [...byName.values()].map((reports): DestinationStatus => {
    const { name, kind, wardIds, fallback, fallbackOnly, fingerprint, holdsLease } =
      reports.find((each) => each.holdsLease) ?? reports[0];
    const failing = reports.find((each) => each.failing)?.failing;
    return {
      name,
      kind,
      wardIds,
      fallback,
      fallbackOnly,
      state: failing ? "failing" : holdsLease ? "working" : "unattended",
      failing,
      waiting: reports.reduce((sum, { waiting }) => sum + waiting, 0),
      longestWaitMs: Math.max(...reports.map(({ longestWaitMs }) => longestWaitMs)),
      lastDeliveredAt: Math.max(...reports.map(({ lastDeliveredAt = 0 }) => lastDeliveredAt)) || undefined,
      filesDiffer:
        reports.length < byReplica.length || reports.some((each) => each.fingerprint !== fingerprint),
    };
  });
  return statuses.sort((a, b) => a.name.localeCompare(b.name, "en"));
}
