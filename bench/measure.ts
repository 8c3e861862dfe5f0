import { setTimeout as sleep } from "node:timers/promises";

export type Figures = Record<string, number | null>;

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.ceil(share * sorted.length) - 1)] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

/** Works through the items with that many at a time, in order, and gives the seconds taken. */
export async function timeAll<Item>(
  items: readonly Item[],
  inFlight: number,
  work: (item: Item, index: number) => Promise<unknown>,
): Promise<number> {
  let next = 0;
  const start = performance.now();
  const worker = async (): Promise<void> => {
    for (let index = next++; index < items.length; index = next++) await work(items[index] as Item, index);
  };
  await Promise.all(Array.from({ length: inFlight }, worker));
  return (performance.now() - start) / 1000;
}

/** Calls `act` on a fixed schedule, however long earlier calls take, with the time at which each was due. */
export async function pace(
  perSecond: number,
  seconds: number,
  act: (index: number, dueAt: number) => void,
): Promise<void> {
  const start = performance.now();
  for (let index = 0; index < perSecond * seconds; index++) {
    const dueAt = start + (index * 1000) / perSecond;
    if (dueAt > performance.now()) await sleep(dueAt - performance.now());
    act(index, dueAt);
  }
}

export async function waitUntil(isDone: () => boolean, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!isDone() && performance.now() < deadline) await sleep(10);
  return isDone();
}

export function check(what: string, found: number, expected: number): void {
  if (found !== expected) throw new Error(`${what}: found ${found}, expected ${expected}`);
}
