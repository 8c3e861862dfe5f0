import type { Destination } from "../../destinations/destination.js";
import { readDestinations } from "../../destinations/file.js";
import { CommandError, EXIT } from "../errors.js";
import { readTextFile } from "../text-file.js";

/** With no file there are no destinations. Secrets are read from this process's environment. */
export async function readDestinationsFile(path: string | undefined): Promise<Destination[]> {
  if (!path) return [];
  const read = readDestinations(await readTextFile(path), process.env);
  if (read.mistakes) throw new CommandError(`${path} cannot be used`, EXIT.failed, read.mistakes);
  return read.value;
}
