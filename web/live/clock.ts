import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { computed, signal } from "@preact/signals";
import { SECOND_MS } from "../../src/clinical/time.js";

/** Ages are shown in minutes, so there is no need to redraw them every second. */
const AGE_STEP_MS = 5 * SECOND_MS;

// A tablet's own clock may be wrong, or be put right at any moment, so only its stopwatch is used.
let offsetMs = Date.now() - performance.now();

/** The service's time, in Unix milliseconds. */
export function serviceNow(): number {
  return Math.round(performance.now() + offsetMs);
}

const ticking = signal(serviceNow());
setInterval(() => {
  ticking.value = serviceNow();
}, SECOND_MS);

/** `serviceNow` for whatever must be redrawn as time passes. */
export const now = computed(() => Math.floor(ticking.value / AGE_STEP_MS) * AGE_STEP_MS);

export function setServiceClock(at: Timestamp): void {
  offsetMs = timestampMs(at) - performance.now();
  ticking.value = serviceNow();
}
