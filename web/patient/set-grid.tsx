import "./set-grid.css";
import { useSignal } from "@preact/signals";
import type { JSX, TargetedEvent, TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { mayAct } from "../live/session.js";
import { CorrectReadingDialog } from "../sets/correct-reading-dialog.js";
import { count } from "../show/words.js";
import type { Grid, GridReading } from "./grid-columns.js";
import { GridTable } from "./grid-table.js";

const COLUMNS_AT_A_TIME = 100;
/** A phone stops a little short of the end, and that still counts as looking at the newest set. */
const NEAR_END_PX = 24;

interface Props {
  readonly entry: BoardEntry;
  readonly grid: Grid;
  readonly label: string;
}

/** A grid that scrolls sideways. It keeps the newest set in view, unless the reader has scrolled back. */
export function SetGrid({ entry, grid, label }: Props): JSX.Element {
  const limit = useSignal(COLUMNS_AT_A_TIME);
  const scroller = useRef<HTMLElement>(null);
  const fromEndPx = useRef(0);
  const isCorrectable = mayAct(entry);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const keepPlace = (): void => {
      element.scrollLeft = element.scrollWidth - element.clientWidth - fromEndPx.current;
    };
    keepPlace();
    // Turning a tablet upright leaves room for fewer columns, and those must be the newest.
    const observer = new ResizeObserver(keepPlace);
    observer.observe(element);
    return () => observer.disconnect();
  }, [grid, limit.value]);

  function onScroll({ currentTarget }: TargetedEvent<HTMLElement>): void {
    const left = currentTarget.scrollWidth - currentTarget.clientWidth - currentTarget.scrollLeft;
    fromEndPx.current = left < NEAR_END_PX ? 0 : left;
  }
  const open = (readings: readonly GridReading[]): void =>
    openDialog(<CorrectReadingDialog entry={entry} observations={readings.map(({ stored }) => stored)} />);
  const hidden = grid.columns.length - limit.value;
  return (
    <>
      <section
        ref={scroller}
        class="set-scroller"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={moveFocus}
      >
        <GridTable
          grid={{ ...grid, columns: grid.columns.slice(-limit.value) }}
          label={label}
          open={isCorrectable ? open : undefined}
        />
      </section>
      {hidden > 0 && (
        <button
          type="button"
          onClick={() => {
            limit.value += COLUMNS_AT_A_TIME;
          }}
        >
          Add {count(Math.min(hidden, COLUMNS_AT_A_TIME), "earlier column")}
        </button>
      )}
    </>
  );
}

const STEPS: Record<string, readonly [down: number, right: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** A grid has too many buttons to tab through. It is one stop, and the arrow keys move within it. */
function moveFocus(event: TargetedKeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  const rows = event.currentTarget.querySelector("table")?.rows;
  if (!step || !rows || event.altKey || !event.currentTarget.querySelector("button")) return;
  event.preventDefault();
  const cell = (event.target as HTMLElement).closest("td");
  // From the grid itself, any arrow goes to the top of the newest set that has a reading.
  const newest = Math.max(...[...event.currentTarget.querySelectorAll("td:has(button)")].map(indexOfCell));
  const [down, right] = cell ? step : [1, 0];
  let [row, column] = cell
    ? [(cell.parentElement as HTMLTableRowElement).rowIndex, cell.cellIndex]
    : [0, newest];
  for (;;) {
    [row, column] = [row + down, column + right];
    const next = rows[row]?.cells[column];
    const button = next?.querySelector("button");
    button?.focus();
    if (button || !next) return;
  }
}

const indexOfCell = (cell: Element): number => (cell as HTMLTableCellElement).cellIndex;
