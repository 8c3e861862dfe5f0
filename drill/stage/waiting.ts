import { setTimeout as sleep } from "node:timers/promises";

/** Only ends a drill that is stuck. A sentinel that was starved of the processor sulks for 30 s. */
const GIVE_UP_MS = 120_000;
const POLL_MS = 50;

/** Whether the condition came to hold in time. A condition that throws does not hold. */
export async function cameTrue(condition: () => unknown, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  const holds = async (): Promise<unknown> => condition();
  while (!(await holds().catch(() => false))) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

export async function until(what: string, condition: () => unknown): Promise<void> {
  if (!(await cameTrue(condition, GIVE_UP_MS))) throw new Error(`gave up waiting until ${what}`);
}
