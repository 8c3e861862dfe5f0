import { signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { count, moment } from "../show/words.js";
import { type PlotSize, type PlotSpec, type Point, plotData, plotOptions } from "./plot-options.js";

// A canvas does not follow the style sheet by itself.
const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(darkQuery.matches);
darkQuery.addEventListener("change", () => {
  isDark.value = darkQuery.matches;
});

/** A printer has far more dots than a screen, so a chart for paper is drawn large and scaled down. */
const PAPER_SIZE: PlotSize = { width: 1000, height: 380, remPx: 40 };

function figureOf(value: number, { decimals, levels }: PlotSpec): string {
  return (
    levels?.[value] ?? (decimals === undefined ? `${Math.round(value * 10) / 10}` : value.toFixed(decimals))
  );
}

function drawOnScreen(
  spec: PlotSpec,
  host: HTMLElement,
  point: (at: number | undefined) => void,
): () => void {
  const size = (): Omit<PlotSize, "remPx"> => ({ width: host.clientWidth, height: host.clientHeight });
  const remPx = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  const plot = new uPlot(plotOptions(spec, host, { ...size(), remPx }, point), plotData(spec), host);
  // The screen has no size while the page is being printed.
  const observer = new ResizeObserver(() => host.clientWidth > 0 && plot.setSize(size()));
  observer.observe(host);
  return () => {
    observer.disconnect();
    plot.destroy();
  };
}

/** The browser does not wait for a printout to be drawn, and `batch` makes uPlot draw at once. */
function drawOnPaper(spec: PlotSpec, host: HTMLElement): () => void {
  const plot = new uPlot(
    plotOptions(spec, host, PAPER_SIZE, () => {}),
    plotData(spec),
  );
  plot.batch(() => {});
  host.replaceChildren(plot.ctx.canvas);
  return () => plot.destroy();
}

export function Plot({ spec, onPaper }: { spec: PlotSpec; onPaper: boolean }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const pointedAt = useSignal<number | undefined>(undefined);
  useLayoutEffect(() => {
    const element = host.current as HTMLDivElement;
    if (onPaper) return drawOnPaper(spec, element);
    return drawOnScreen(spec, element, (at) => {
      pointedAt.value = at;
    });
  }, [spec, isDark.value]);

  const points = spec.traces.flatMap((trace) => trace.points);
  const shown = nearest(points, pointedAt.value ?? Number.MAX_SAFE_INTEGER);
  return (
    <figure class="plot">
      <figcaption>
        <b>{spec.title}</b> <span class="hint">{spec.unit}</span>
        <span class="reading">
          {shown && <b>{figureOf(shown[1], spec)}</b>}{" "}
          <span class="hint">{shown ? `at ${moment(shown[0], spec.until)}` : "none in this period"}</span>
        </span>
      </figcaption>
      <div ref={host} class="canvas" role="img" aria-label={describe(spec, points)} />
    </figure>
  );
}

function nearest(points: readonly Point[], at: number): Point | undefined {
  const closer = (best: Point, point: Point): Point =>
    Math.abs(point[0] - at) <= Math.abs(best[0] - at) ? point : best;
  return points.length > 0 ? points.reduce(closer) : undefined;
}

function describe(spec: PlotSpec, points: readonly Point[]): string {
  if (points.length === 0) return `${spec.title}: nothing to chart`;
  const values = points.map(([, value]) => value);
  const [lowest, highest] = [Math.min(...values), Math.max(...values)].map((value) => figureOf(value, spec));
  return `${spec.title} chart: lowest ${lowest}, highest ${highest}, ${count(spec.marks.length, "alert")} marked`;
}
