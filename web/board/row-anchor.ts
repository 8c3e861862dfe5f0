/**
 * Keeps one row still on the screen while the rows and notices above it grow and shrink. The browser's own scroll
 * anchoring cannot be told which row, and does nothing on a page that is too short to scroll.
 */
export class RowAnchor {
  #row: Element | undefined;
  #top = 0;
  /** How far the page has been scrolled, and how far the rows have been pushed down, to keep the row still. */
  #scrolled = 0;
  #pushed = 0;

  /** `rows` gets the margins that make room. */
  constructor(
    private readonly rows: HTMLElement,
    private readonly scroller: HTMLElement,
  ) {}

  hold(row: Element): void {
    if (row === this.#row) return;
    this.correct();
    this.#row = row;
    this.#top = this.#topOf(row);
  }

  /** Call this after a change of layout, before it is painted. */
  correct(): void {
    if (!this.#row?.isConnected) return;
    const moved = Math.round(this.#topOf(this.#row) - this.#top);
    if (moved === 0) return;
    const scrollTop = this.scroller.scrollTop + moved;
    const step = Math.max(scrollTop, 0) - this.scroller.scrollTop;
    this.#scrolled += step;
    this.#pushed += step - moved;
    this.rows.style.margin = `${this.#pushed}px 0 100dvh`;
    this.scroller.scrollTop = scrollTop;
    this.#top = this.#topOf(this.#row);
  }

  release(): void {
    if (this.#scrolled !== 0) this.scroller.scrollTop -= this.#scrolled;
    this.rows.style.margin = "";
    this.#row = undefined;
    this.#scrolled = 0;
    this.#pushed = 0;
  }

  /** Scrolling by hand does not change this. */
  #topOf(row: Element): number {
    return row.getBoundingClientRect().top + this.scroller.scrollTop;
  }
}
