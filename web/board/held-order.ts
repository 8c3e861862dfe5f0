import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { findPatient } from "../live/ward.js";

/** A mouse left lying on a wall screen must not keep a sick patient at the bottom. */
const HOLD_MS = 10 * SECOND_MS;

export interface HeldOrder {
  /** A patient who leaves the list during the hold keeps their place until it ends. */
  readonly rows: readonly BoardEntry[];
  readonly isHeld: boolean;
  /** The rows are not in their order just now. */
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

  const kept = held.value ? shown.current.map((entry) => findPatient(entry.encounterId) ?? entry) : [];
  const rows = [...new Set([...kept, ...sorted])];
  shown.current = rows;

  function release(): void {
    held.value = false;
  }
  return {
    rows,
    isHeld: held.value,
    isOutOfOrder: rows.some((entry, index) => entry !== sorted[index]),
    hold() {
      held.value = true;
      clearTimeout(timer.current);
      timer.current = setTimeout(release, HOLD_MS);
    },
    release,
  };
}
