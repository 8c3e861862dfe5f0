import { actorOf } from "../../client/display/actor.js";
import {
  type ReviewPatientResponse,
  ReviewPatientResponseSchema,
  type WardwatchClient,
} from "../../client/index.js";
import { ALERTS } from "../alerts/view.js";
import { dateOf, jsonOf, requiredField, timestampOf } from "../api-messages.js";
import { collect, paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { ServiceFlags } from "../flags.js";
import { type Listing, printRow, printRows } from "../output.js";
import { changeAndPrintEncounter } from "../stays/run.js";
import { printLine } from "../terminal.js";
import type { SeenAlert } from "./seen.js";

/** Times and durations are in milliseconds. */
interface ReviewFlags extends ServiceFlags {
  readonly note?: string;
  readonly for?: number;
  readonly until?: number;
  readonly seen?: SeenAlert[];
  readonly end?: boolean;
}

function reviewListing(encounterId: string): Listing<ReviewPatientResponse> {
  return {
    columns: [
      { name: "encounter_id", value: () => encounterId },
      {
        name: "reviewed_by",
        value: ({ review }) => review?.set?.actor,
        show: ({ review }) => actorOf(review?.set),
      },
      { name: "until", value: ({ review }) => dateOf(review?.until) },
      { name: "note", value: ({ review }) => review?.set?.reason },
      { name: "rules", value: ({ alerts }) => alerts.map(({ rule }) => rule).join(" "), only: "programs" },
    ],
    json: jsonOf(ReviewPatientResponseSchema),
  };
}

async function openAlertsOf({ scoring }: WardwatchClient, encounterId: string): Promise<SeenAlert[]> {
  const alerts = await collect(
    paged(
      (paging) => scoring.listAlerts({ encounterId, ...paging }),
      (page) => page.alerts,
    ),
  );
  return alerts.map(({ id, version }) => ({ alertId: id, version }));
}

function endReview(encounterId: string, flags: ReviewFlags): Promise<void> {
  return changeAndPrintEncounter(flags, async ({ scoring, encounters }) => {
    await scoring.endReview({ encounterId, reason: flags.note });
    return requiredField((await encounters.getEncounter({ encounterId })).entry);
  });
}

export function review(encounterId: string, flags: ReviewFlags): Promise<void> {
  const { note, format } = flags;
  if (flags.end) return endReview(encounterId, flags);
  if (!note) throw new CommandError("give --note with the plan, or --end", EXIT.usage);
  const until = timestampOf(flags.for === undefined ? flags.until : Date.now() + flags.for);
  return withClient(flags, async (client) => {
    const seen = { alerts: flags.seen ?? (await openAlertsOf(client, encounterId)) };
    const reply = await client.scoring.reviewPatient({ encounterId, note, until, seen });
    await printRow(format, reviewListing(encounterId), reply);
    if (format !== "table") return;
    await printLine();
    await printRows(format, { ...ALERTS, empty: "It covers no alert." }, reply.alerts);
  });
}
