import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { RowAnchor } from "./row-anchor.js";
import { fitToScreen, restoreTextSize } from "./wall-fit.js";

const scrollerOf = (rows: HTMLElement): HTMLElement => rows.closest("main") as HTMLElement;

/** Calls back when the rows or the room for them change size. Returns a function that stops it. */
function onResize(rows: HTMLElement, callback: () => void): () => void {
  const observer = new ResizeObserver(callback);
  for (const element of [rows, scrollerOf(rows)]) observer.observe(element, { box: "border-box" });
  return () => observer.disconnect();
}

/** Returns a function that names the row to keep still until the hold ends. */
export function useRowAnchor(rows: RefObject<HTMLElement | null>, isHeld: boolean): (row: Element) => void {
  const anchor = useRef<RowAnchor | undefined>(undefined);
  useLayoutEffect(() => {
    const element = rows.current as HTMLElement;
    anchor.current = new RowAnchor(element, scrollerOf(element));
    return onResize(element, () => anchor.current?.correct());
  }, []);
  useLayoutEffect(() => (isHeld ? anchor.current?.correct() : anchor.current?.release()));
  return (row) => anchor.current?.hold(row);
}

/** Sizes a wall screen's text to its patients, except under a pointer. Returns whether they all fit. */
export function useWallFit(rows: RefObject<HTMLElement | null>, isWall: boolean, isHeld: boolean): boolean {
  const fits = useSignal(true);
  useLayoutEffect(() => (isWall ? restoreTextSize : undefined), [isWall]);
  useLayoutEffect(() => {
    if (!isWall || isHeld) return undefined;
    const element = rows.current as HTMLElement;
    const refit = (): void => {
      fits.value = fitToScreen(scrollerOf(element));
    };
    let frame = 0;
    refit();
    // An observer must not resize what it observes, so the fitting waits for the next frame.
    const stop = onResize(element, () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(refit);
    });
    return () => {
      stop();
      cancelAnimationFrame(frame);
    };
  }, [isWall, isHeld]);
  return fits.value || !isWall;
}
