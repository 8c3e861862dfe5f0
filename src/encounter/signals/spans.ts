/**
 * Stretches of time, oldest first, each as three numbers: its start, its end, and the length of all
 * before it. The running length makes a window's total one search, however often a signal flaps.
 */
export type Spans = number[];

const STRIDE = 3;

export function extend(spans: Spans, from: number, to: number): void {
  const last = spans.length - STRIDE;
  if (last < 0) spans.push(from, to, 0);
  else if ((spans[last + 1] as number) >= from) spans[last + 1] = to;
  else spans.push(from, to, lengthBefore(spans, Infinity));
}

/** The index of the last span that starts at or before a time, or -STRIDE. */
function indexAt(spans: Spans, at: number): number {
  let low = 0;
  let high = spans.length / STRIDE;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle * STRIDE] as number) <= at) low = middle + 1;
    else high = middle;
  }
  return (low - 1) * STRIDE;
}

function lengthBefore(spans: Spans, at: number): number {
  const index = indexAt(spans, at);
  if (index < 0) return 0;
  return (spans[index + 2] as number) + Math.min(at, spans[index + 1] as number) - (spans[index] as number);
}

export function lengthSince(spans: Spans, at: number): number {
  return lengthBefore(spans, Infinity) - lengthBefore(spans, at);
}

/** The end of the last span that had begun by a time. */
export function lastEndBy(spans: Spans, at = Infinity): number {
  const index = indexAt(spans, at);
  return index < 0 ? -Infinity : (spans[index + 1] as number);
}

/** A copy that holds only what lies after a time. */
export function spansSince(spans: Spans, at: number): Spans {
  const kept: Spans = [];
  for (let index = 0; index < spans.length; index += STRIDE) {
    const to = spans[index + 1] as number;
    if (to > at) extend(kept, Math.max(at, spans[index] as number), to);
  }
  return kept;
}
