import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { now } from "../live/clock.js";
import { definitions } from "../live/definitions.js";
import { dayAndTime } from "../print/printout.js";
import { moment } from "../show/words.js";
import type { History } from "./history.js";
import { timelineLines } from "./timeline-lines.js";

const LINES_AT_A_TIME = 25;

/** Newest first. Paper has every line, each with its day. */
export function Timeline({ history, onPaper = false }: { history: History; onPaper?: boolean }): JSX.Element {
  const limit = useSignal(onPaper ? Infinity : LINES_AT_A_TIME);
  const lines = useMemo(() => timelineLines(history).reverse(), [history, definitions.value]);
  if (lines.length === 0) return <p class="hint">Nothing happened in this period.</p>;
  return (
    <>
      <ol class="timeline">
        {lines.slice(0, limit.value).map((line, index) => (
          <li key={lines.length - index}>
            <time class="hint">{onPaper ? dayAndTime(line.at) : moment(line.at, now.value)}</time>
            <span class={`tag ${line.tone ?? "plain"}`}>{line.heading}</span>
            <span>
              {line.text} {line.note && <q>{line.note}</q>}
              {line.remark && <span class="hint remark">{line.remark}</span>}
            </span>
          </li>
        ))}
      </ol>
      {lines.length > limit.value && (
        <button
          type="button"
          onClick={() => {
            limit.value += LINES_AT_A_TIME;
          }}
        >
          Show earlier
        </button>
      )}
    </>
  );
}
