import { ConnectError } from "@connectrpc/connect";
import { backOff, isTransient } from "./faults.js";

const RETRY_FOR_MS = 60_000;

export interface RetryOptions {
  signal?: AbortSignal;
  /** How long to go on retrying one request before throwing its last error. Default: 60 s. */
  retryForMs?: number;
  /** Called before each retry. */
  onRetry?: (error: ConnectError) => void;
}

export async function retrying<Result>(
  attempt: () => Promise<Result>,
  closed: AbortSignal,
  { signal, retryForMs = RETRY_FOR_MS, onRetry }: RetryOptions,
): Promise<Result> {
  const giveUpAt = performance.now() + retryForMs;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (reason) {
      const error = ConnectError.from(reason);
      if (!isTransient(error) || performance.now() >= giveUpAt) throw error;
      onRetry?.(error);
      await backOff(failures, AbortSignal.any(signal ? [closed, signal] : [closed]));
    }
  }
}
