import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** The public data sets are not in the repository. Tests that read them use `skipIf(!hasSharedData)`. */
export const hasSharedData: boolean = existsSync(root);

export function sharedData(relativePath: string): string {
  return join(root, relativePath);
}
