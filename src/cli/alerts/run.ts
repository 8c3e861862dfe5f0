import { type Alert, durationFromMs, type WardwatchClient } from "../../client/index.js";
import { periodOf, requiredField } from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { PeriodFlags, ReasonFlags, ServiceFlags } from "../flags.js";
import { printRow, printRows } from "../output.js";
import { describeUnknownWards } from "../wards.js";
import { ALERTS, ALERTS_WITH_SILENT } from "./view.js";

interface ListFlags extends ServiceFlags, PeriodFlags {
  readonly rule?: string[];
  readonly ward?: string[];
  readonly all?: boolean;
  readonly silent?: boolean;
  readonly limit?: number;
}

export function listAlerts(encounterId: string | undefined, flags: ListFlags): Promise<void> {
  const filter = {
    encounterId,
    wardIds: flags.ward,
    rules: flags.rule,
    ...periodOf(flags),
    includeClosed: flags.all || (flags.since ?? flags.until) !== undefined,
    includeSilent: flags.silent,
  };
  return withClient(flags, async (client) => {
    await printRows(
      flags.format,
      flags.silent ? ALERTS_WITH_SILENT : ALERTS,
      paged(
        (paging) => client.scoring.listAlerts({ ...filter, ...paging }),
        ({ alerts }) => alerts,
        flags.limit,
      ),
    );
    const unknown = await describeUnknownWards(client, flags.ward);
    if (unknown) throw new CommandError(unknown);
  });
}

interface AnswerFlags extends ServiceFlags {
  readonly versionSeen?: number;
  readonly onBehalfOf?: string;
}

interface Answer {
  readonly alertId: string;
  readonly version: number;
  readonly companions: { alertId: string; version: number }[];
  readonly onBehalfOf: string | undefined;
}

async function answer(
  [alertId, ...others]: [string, ...string[]],
  flags: AnswerFlags,
  send: (
    scoring: WardwatchClient["scoring"],
    answer: Answer,
  ) => Promise<{ alert?: Alert; companions: Alert[] }>,
): Promise<void> {
  if (flags.versionSeen && others.length > 0)
    throw new CommandError("--version-seen is for one alert at a time", EXIT.usage);
  await withClient(flags, async ({ scoring }) => {
    const versionOf = async (id: string): Promise<number> =>
      requiredField((await scoring.getAlert({ alertId: id })).alert).version;
    const { alert, companions } = await send(scoring, {
      alertId,
      version: flags.versionSeen ?? (await versionOf(alertId)),
      companions: await Promise.all(
        others.map(async (id) => ({ alertId: id, version: await versionOf(id) })),
      ),
      onBehalfOf: flags.onBehalfOf,
    });
    await printRows(flags.format, ALERTS, [requiredField(alert), ...companions]);
  });
}

/** `suppressFor` is in milliseconds. */
export function acknowledge(
  alertId: string,
  others: string[],
  flags: AnswerFlags & { note?: string; suppressFor?: number },
): Promise<void> {
  const suppressFor = flags.suppressFor === undefined ? undefined : durationFromMs(flags.suppressFor);
  return answer([alertId, ...others], flags, (scoring, seen) =>
    scoring.acknowledgeAlert({ ...seen, note: flags.note, suppressFor }),
  );
}

export function accept(alertId: string, others: string[], flags: AnswerFlags): Promise<void> {
  return answer([alertId, ...others], flags, (scoring, seen) => scoring.acceptAlert(seen));
}

export function decline(alertId: string, others: string[], flags: AnswerFlags & ReasonFlags): Promise<void> {
  return answer([alertId, ...others], flags, (scoring, seen) =>
    scoring.declineAlert({ ...seen, reason: flags.reason }),
  );
}

function printAlert({ format }: ServiceFlags, { alert }: { alert?: Alert }): Promise<void> {
  return printRow(format, ALERTS, requiredField(alert));
}

export function closeAlert(alertId: string, flags: ReasonFlags & { versionSeen?: number }): Promise<void> {
  const request = { alertId, reason: flags.reason, version: flags.versionSeen };
  return withClient(flags, async ({ scoring }) => printAlert(flags, await scoring.closeAlert(request)));
}

export function unsuppress(alertId: string, flags: ReasonFlags): Promise<void> {
  const request = { alertId, reason: flags.reason };
  return withClient(flags, async ({ scoring }) => printAlert(flags, await scoring.liftSuppression(request)));
}
