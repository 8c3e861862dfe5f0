/**
 * A screen scrolls, and is drawn for its own size and colours. So a page that prints draws itself again for paper,
 * at the moment when the browser is asked to print, and the style sheet prints that in place of the screen.
 */

import "./print.css";
import { type ComponentChildren, type JSX, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { serviceNow } from "../live/clock.js";
import { silentFeeds } from "../live/ward.js";
import { lastLiveAt, status } from "../live/watch.js";
import { day, timeOfDay } from "../show/words.js";

const PRINTED_AT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Paper may be read on another day, so it never leaves the day out. */
export const dayAndTime = (at: number): string => `${day(at)} ${timeOfDay(at)}`;

/** While the calling component is on show, printing gives what `draw` returns. */
export function usePrintout(draw: () => JSX.Element): void {
  const latest = useRef(draw);
  latest.current = draw;
  useEffect(() => {
    const paper = Object.assign(document.createElement("div"), { className: "paper" });
    const show = (): void => {
      document.body.append(paper);
      render(latest.current(), paper);
    };
    const remove = (): void => {
      render(null, paper);
      paper.remove();
    };
    addEventListener("beforeprint", show);
    addEventListener("afterprint", remove);
    return () => {
      removeEventListener("beforeprint", show);
      removeEventListener("afterprint", remove);
      remove();
    };
  }, []);
}

export function PrintButton({ disabled = false }: { disabled?: boolean }): JSX.Element {
  return (
    <button type="button" disabled={disabled} onClick={() => print()}>
      Print
    </button>
  );
}

function boardWarning(): string | undefined {
  if (status.value !== "live") {
    const age = lastLiveAt.value ? ` It was last right at ${dayAndTime(lastLiveAt.value)}.` : "";
    return `NOT LIVE: the board was out of date when this was printed.${age} Check patients at the bedside.`;
  }
  if (silentFeeds.value.length === 0) return undefined;
  return `Nothing was arriving from ${silentFeeds.value.join(", ")}, so scores and alerts may be out of date.`;
}

interface Props {
  /** These three, and the time, head every page. */
  readonly title: string;
  readonly details: string;
  readonly warning?: string | false;
  readonly children: ComponentChildren;
}

/** It is a table because browsers repeat a table's head on every page, at whatever height the head needs. */
export function Paper({ title, details, warning, children }: Props): JSX.Element {
  const warnings = [boardWarning(), warning].flatMap((words) => words || []);
  return (
    <table class="sheets">
      <thead>
        <tr>
          <td>
            <div class="sheet-head">
              <h1>{title}</h1>
              <p class="printed">Printed {PRINTED_AT.format(serviceNow())}</p>
              <p>{details}</p>
              {warnings.map((words) => (
                <p key={words} class="sheet-warning">
                  {words}
                </p>
              ))}
            </div>
          </td>
        </tr>
      </thead>
      <tbody>
        <tr>
          <td>{children}</td>
        </tr>
      </tbody>
    </table>
  );
}
