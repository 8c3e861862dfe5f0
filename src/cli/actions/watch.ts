import { Severity } from "../../client/index.js";
import { withClient } from "../connection.js";
import type { ServiceFlags } from "../flags.js";
import { untilInterrupted } from "../terminal.js";
import { feedPrinter } from "../views/alert-feed.js";
import { fromWord } from "../views/words.js";

interface WatchFlags extends ServiceFlags {
  readonly ward?: string[];
  readonly encounter?: string[];
  readonly minSeverity?: string;
  readonly name?: string;
  readonly cursor?: string;
}

export function watch(flags: WatchFlags): Promise<void> {
  const { ward: wardIds, encounter: encounterIds, name, cursor } = flags;
  const minSeverity = fromWord(Severity, flags.minSeverity ?? "unspecified");
  // A terminal that was left open tells nobody.
  const observer = !name;
  const print = feedPrinter(flags.format);
  return withClient(flags, (client) =>
    untilInterrupted(async (signal) => {
      // A named subscription's event is confirmed only once it has been written.
      for await (const update of client.subscribe(
        { wardIds, encounterIds, minSeverity, name, cursor, observer },
        { signal },
      ))
        await print(update);
    }),
  );
}
