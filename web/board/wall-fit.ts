/** The sizes of text, in pixels, between which a wall screen chooses. */
const LARGEST = 18;
const SMALLEST = 11;
const STEP = 0.5;
/** The wall's columns need the screen to be this many times as wide as the text is high. */
const WIDTH_IN_REM = 106;
/** A narrower screen keeps its usual rows, as in wall.css. */
const WALL_SCREEN = "(width >= 1100px)";

/** Sets the largest text at which the page needs no scrolling. Returns false if even the smallest does. */
export function fitToScreen(scroller: HTMLElement): boolean {
  if (!matchMedia(WALL_SCREEN).matches) {
    restoreTextSize();
    return true;
  }
  const largest = Math.max(SMALLEST, Math.min(LARGEST, Math.floor(innerWidth / WIDTH_IN_REM)));
  for (let size = largest; size >= SMALLEST; size -= STEP) {
    document.documentElement.style.fontSize = `${size}px`;
    if (scroller.scrollHeight <= scroller.clientHeight) return true;
  }
  return false;
}

export function restoreTextSize(): void {
  document.documentElement.style.fontSize = "";
}
