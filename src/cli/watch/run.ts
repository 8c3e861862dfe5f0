import { Severity } from "../../client/index.js";
import { enumValue } from "../api-messages.js";
import { withClient } from "../connection.js";
import type { ServiceFlags } from "../flags.js";
import { untilInterrupted } from "../terminal.js";
import { warnOfUnknownWards } from "../wards.js";
import { updatePrinter } from "./view.js";

interface WatchFlags extends ServiceFlags {
  readonly ward?: string[];
  readonly encounter?: string[];
  readonly minSeverity?: string;
  readonly name?: string;
  readonly cursor?: string;
}

export function watch(flags: WatchFlags): Promise<void> {
  const { ward: wardIds, encounter: encounterIds, name, cursor } = flags;
  const minSeverity = enumValue(Severity, flags.minSeverity ?? "unspecified");
  // An unnamed watch does not count as receiving alerts, because nobody may be looking at the terminal.
  const observer = !name;
  const print = updatePrinter(flags.format);
  return withClient(flags, (client) =>
    untilInterrupted(async (signal) => {
      void warnOfUnknownWards(client, wardIds, signal);
      // A named subscription's event is confirmed only once it has been written.
      for await (const update of client.subscribe(
        { wardIds, encounterIds, minSeverity, name, cursor, observer },
        { signal },
      ))
        await print(update);
    }),
  );
}
