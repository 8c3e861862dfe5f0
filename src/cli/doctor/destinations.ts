import type { Destination } from "../../destinations/destination.js";
import { TIMINGS } from "../../destinations/timings.js";
import { type Finding, fail, ok } from "../../engine/findings.js";
import { readDestinationsFile } from "../destinations/file.js";
import { CommandError } from "../errors.js";

async function examine({ name, takes, open }: Destination): Promise<Finding> {
  const check = `destination ${name}`;
  const sender = open();
  const outcome = await sender.check(AbortSignal.timeout(TIMINGS.attemptMs)).finally(() => sender.close());
  if ("cause" in outcome) {
    const change = "Check its address, that it is running, and that this machine trusts its certificate.";
    return { check, ...fail(outcome.cause, change) };
  }
  const rest = takes === "alerts" ? `; "wardwatch destinations test ${name}" sends it a page` : "";
  return { check, ...ok(`it can be reached${rest}`) };
}

/** Reads the file as the service would, and connects to each receiver from this machine. It pages nobody. */
export async function examineDestinations(path: string | undefined): Promise<Finding[]> {
  try {
    return await Promise.all((await readDestinationsFile(path)).map(examine));
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    const change =
      "Put the file right, and give the doctor the service's environment. A replica would not start.";
    const faults = error.details.length > 0 ? error.details : [error.message];
    return faults.map((found) => ({ check: "destinations", ...fail(found, change) }));
  }
}
