import { totalmem } from "node:os";

/** Gives a share of the memory of the machine or container, kept within bounds. */
export function memoryShareMb(share: number, minMb: number, maxMb: number): number {
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(minMb, Math.min(maxMb, Math.floor((bytes * share) / 2 ** 20)));
}
