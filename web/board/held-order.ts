import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";

/** A mouse left lying on a wall screen must not keep a sick patient at the bottom. */
const HOLD_MS = 10 * SECOND_MS;

export interface HeldOrder {
  readonly rows: readonly BoardEntry[];
  /** Patients who left the board during the hold, and whose rows keep their place until it ends. */
  readonly gone: ReadonlySet<string>;
  /** The rows are not worst first just now. */
  readonly isOutOfOrder: boolean;
  hold(): void;
  release(): void;
}

/** Keeps rows in their places while someone is pointing at them. Their contents still change. */
export function useHeldOrder(sorted: readonly BoardEntry[]): HeldOrder {
  const held = useSignal(false);
  const shown = useRef(sorted);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  const current = new Map(sorted.map((entry) => [entry.encounterId, entry]));
  const kept = held.value ? shown.current.map((entry) => current.get(entry.encounterId) ?? entry) : [];
  const rows = [...new Set([...kept, ...sorted])];
  shown.current = rows;

  function release(): void {
    held.value = false;
  }
  return {
    rows,
    gone: new Set(rows.map((entry) => entry.encounterId).filter((id) => !current.has(id))),
    isOutOfOrder: rows.some((entry, index) => entry !== sorted[index]),
    hold() {
      held.value = true;
      clearTimeout(timer.current);
      timer.current = setTimeout(release, HOLD_MS);
    },
    release,
  };
}
