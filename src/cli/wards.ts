/** The service takes any ward in a filter, so a mistyped one would look like a ward where all is well. */
import { setTimeout as sleep } from "node:timers/promises";
import type { WardwatchClient } from "../client/index.js";
import { quote } from "../clinical/input.js";
import { spellWard } from "../rota/check-shift.js";
import { collect, paged } from "./connection.js";
import { note } from "./terminal.js";

const MAX_NAMED_WARDS = 20;
const RETRY_MS = 2000;

/** Returns undefined if all of the wards exist. */
export async function describeUnknownWards(
  { encounters }: WardwatchClient,
  wardIds: readonly string[] = [],
): Promise<string | undefined> {
  if (wardIds.length === 0) return undefined;
  const known = await collect(paged(encounters.listWards, ({ wards }) => wards.map(({ wardId }) => wardId)));
  const unknown = wardIds.filter((wardId) => !known.includes(wardId));
  if (unknown.length === 0) return undefined;
  const likely = unknown.map((wardId) => spellWard(wardId, new Set(known)));
  const advice = likely.every((wardId) => known.includes(wardId))
    ? `did you mean ${likely.map(quote).join(", ")}?`
    : `the wards are ${known.slice(0, MAX_NAMED_WARDS).join(", ")}${known.length > MAX_NAMED_WARDS ? " and more" : ""}`;
  return `no such ward: ${unknown.map(quote).join(", ")}; ${advice}`;
}

/** A stream goes on after the warning, because a pager may be started before its ward's first patient. */
export async function warnOfUnknownWards(
  client: WardwatchClient,
  wardIds: readonly string[] | undefined,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const unknown = await describeUnknownWards(client, wardIds);
      return unknown === undefined ? undefined : note(`warning: ${unknown}`);
    } catch {
      // The stream reports the failure, and either outlasts it or ends the command.
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
