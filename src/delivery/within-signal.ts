/** Runs the work with a signal that is aborted when the outer one is, and also when the work ends. */
export async function withinSignal<Result>(
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const inner = new AbortController();
  if (outer.aborted) inner.abort();
  outer.addEventListener("abort", () => inner.abort(), { signal: inner.signal });
  try {
    return await work(inner.signal);
  } finally {
    inner.abort();
  }
}
