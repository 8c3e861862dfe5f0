import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { serviceNow } from "../live/clock.js";
import { day, span, timeOfDay } from "../show/words.js";
import { momentsAt, obviousMoment, sideOfClockChange } from "./taken-at.js";

const MINUTES_AGO = [5, 10, 15, 30, 60];
const EXACT = "exact";

/** When the set was taken, or why that is not clear. "Just now" and "5 min ago" count back from `savedAt`. */
export function readTakenAt(fields: FormData, savedAt: number): number | { field: string; words: string } {
  if (fields.get("ago") !== EXACT) return savedAt - Number(fields.get("ago")) * MINUTE_MS;
  const now = serviceNow();
  const moments = momentsAt(String(fields.get("time")), now);
  if (!moments) return { field: "time", words: "Give the time on the 24-hour clock, such as 14:30." };
  const chosen = moments.find((at) => at === Number(fields.get("day"))) ?? obviousMoment(moments, now);
  if (chosen !== undefined) return chosen;
  if (moments[0] !== undefined && sideOfClockChange(moments[0], moments))
    return { field: "day", words: "That time came twice, because the clocks went back. Choose which." };
  const words = `It is ${timeOfDay(now)} now, so that time is in the future or long ago. Correct it, or choose its day.`;
  return { field: "time", words };
}

export function TakenField(): JSX.Element {
  const isExact = useSignal(false);
  return (
    <>
      <label class="field">
        Taken
        <select
          name="ago"
          onInput={(event) => {
            isExact.value = event.currentTarget.value === EXACT;
          }}
        >
          <option value="0">just now</option>
          {MINUTES_AGO.map((minutes) => (
            <option key={minutes} value={minutes}>
              {minutes} min ago
            </option>
          ))}
          <option value={EXACT}>at a time…</option>
        </select>
      </label>
      {isExact.value && <ExactTime />}
    </>
  );
}

function ExactTime(): JSX.Element {
  const moments = useSignal<readonly number[]>([]);
  const now = serviceNow();
  const obvious = obviousMoment(moments.value, now);
  return (
    <>
      <label class="field">
        <span>
          Time <small>24-hour</small>
        </span>
        <input
          name="time"
          inputMode="numeric"
          enterKeyHint="next"
          placeholder="hhmm"
          onInput={(event) => {
            moments.value = momentsAt(event.currentTarget.value, serviceNow()) ?? [];
          }}
        />
      </label>
      <label class="field wide">
        Day
        <select key={moments.value.join()} name="day">
          {obvious === undefined && <option value="">{moments.value.length > 0 ? "Choose…" : "–"}</option>}
          {moments.value.map((at) => {
            const side = sideOfClockChange(at, moments.value);
            return (
              <option key={at} value={at}>
                {side ? `${day(at)}, ${side} the clocks went back` : `${day(at)}, ${span(now - at)} ago`}
              </option>
            );
          })}
        </select>
      </label>
    </>
  );
}
