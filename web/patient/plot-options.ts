import uPlot from "uplot";
import { DAY_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { day, timeOfDay } from "../show/words.js";
import { BUCKETS_PER_CHART } from "./history.js";

export type Point = readonly [at: number, value: number];

export interface Trace {
  readonly style: "charted" | "dots" | "monitor" | "steps" | "hollow";
  readonly points: readonly Point[];
}

export interface Band {
  readonly from: number;
  readonly to: number;
  /** 0 to 3, as on a paper chart. */
  readonly tone: number;
  readonly label: string;
}

export interface Mark {
  readonly at: number;
  readonly kind: "warning" | "critical";
}

export interface PlotSpec {
  readonly title: string;
  readonly unit: string;
  /** Undefined for a reading, which is shown to a tenth. */
  readonly decimals?: number;
  /** For a coded reading, the name of each value in turn. */
  readonly levels?: readonly string[];
  readonly since: number;
  readonly until: number;
  /** Always in view. It widens to take in every reading. */
  readonly range: readonly [low: number, high: number];
  readonly bands: readonly Band[];
  readonly traces: readonly Trace[];
  readonly marks: readonly Mark[];
  /** The lowest and highest of a monitor's samples. */
  readonly spread: readonly (readonly [at: number, min: number, max: number])[];
}

/** A line across a longer silence would show a monitor that was not there. */
const MONITOR_GAP_MS = 3 * MINUTE_MS;
/** With more readings than this, dots merge into a smear. */
const MAX_DOTS = 100;
const MARGIN = 0.06;
const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

interface Theme {
  colour(name: string): string;
  readonly font: string;
  readonly remPx: number;
}

/** All in CSS pixels. */
export interface PlotSize {
  readonly width: number;
  readonly height: number;
  readonly remPx: number;
}

export function plotData({ traces }: PlotSpec): uPlot.AlignedData {
  const tables = traces.map(({ style, points }): uPlot.AlignedData => {
    const broken = points.flatMap(([at, value], index): [number, number | null][] => {
      const isGap = style === "monitor" && at - (points[index - 1]?.[0] ?? at) > MONITOR_GAP_MS;
      return [...(isGap ? [[at - 1, null] as [number, null]] : []), [at, value]];
    });
    // A series holds one value an instant. Moving a second reading by a millisecond keeps both in view.
    let last = -Infinity;
    const times = broken.map(([at]) => {
      last = Math.max(at, last + 1);
      return last;
    });
    return [times, broken.map(([, value]) => value)];
  });
  return uPlot.join(tables);
}

function seriesOf({ style, points }: Trace, { colour, remPx }: Theme): uPlot.Series {
  const ink = colour(style === "monitor" ? "accent" : "ink");
  const show = style !== "monitor" && points.length <= MAX_DOTS;
  const dots = { show, size: remPx * 0.42, fill: ink, width: remPx * 0.1 };
  if (style === "dots") return { stroke: ink, paths: () => null, points: { ...dots, show: true } };
  if (style === "hollow")
    return { stroke: ink, paths: () => null, points: { ...dots, fill: colour("surface") } };
  const paths = style === "steps" ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.();
  return { stroke: ink, width: remPx * (style === "monitor" ? 0.085 : 0.135), paths, points: dots };
}

function yRange({ range, traces, spread }: PlotSpec): [number, number] {
  const values = [...range, ...traces.flatMap(({ points }) => points.map(([, value]) => value))];
  values.push(...spread.flatMap(([, min, max]) => [min, max]));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - (high - low) * MARGIN, high + (high - low) * MARGIN];
}

/** Midnight goes by the name of its day or, where names could repeat, by its date. */
function timeLabel(at: number, { since, until }: PlotSpec): string {
  if (timeOfDay(at) !== "00:00") return timeOfDay(at);
  const [weekday = "", ...date] = day(at).split(/,? /);
  return until - since > 6 * DAY_MS ? date.join(" ") : weekday;
}

export function plotOptions(
  spec: PlotSpec,
  host: HTMLElement,
  { width, height, remPx }: PlotSize,
  point: (at: number | undefined) => void,
): uPlot.Options {
  const style = getComputedStyle(host);
  const theme: Theme = {
    colour: (name) => style.getPropertyValue(`--${name}`),
    font: style.fontFamily,
    remPx,
  };
  const axis = {
    stroke: theme.colour("muted"),
    font: `${Math.round(remPx * 0.72)}px ${theme.font}`,
    grid: { stroke: theme.colour("grid"), width: 1 },
    ticks: { show: false },
  };
  const { levels } = spec;
  const figures = levels ?? yRange(spec).map((end) => end.toFixed(spec.decimals));
  const widestFigure = Math.max(...figures.map(({ length }) => length));
  return {
    width,
    height,
    ms: 1,
    padding: [remPx * 0.8, remPx * 1.1, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, sync: { key: "patient" } },
    scales: {
      x: { range: [spec.since, spec.until + (spec.until - spec.since) / 80] },
      y: { range: yRange(spec) },
    },
    axes: [
      {
        ...axis,
        size: remPx * 1.4,
        space: remPx * 3.6,
        values: (_, splits) => splits.map((at) => timeLabel(at, spec)),
      },
      {
        ...axis,
        size: remPx * Math.max(2.1, 0.9 + 0.5 * widestFigure),
        space: remPx * 1.2,
        incrs: spec.decimals ? undefined : WHOLE_STEPS,
        ...(levels && { splits: [...levels.keys()], values: [...levels] }),
      },
    ],
    series: [{}, ...spec.traces.map((trace) => seriesOf(trace, theme))],
    hooks: {
      drawClear: [(plot) => drawBands(plot, spec.bands, theme), (plot) => drawSpread(plot, spec, theme)],
      drawAxes: [(plot) => drawMarks(plot, spec.marks, theme)],
      setCursor: [
        (plot) => point((plot.cursor.left ?? -1) < 0 ? undefined : plot.posToVal(plot.cursor.left ?? 0, "x")),
      ],
    },
  };
}

function drawBands(plot: uPlot, bands: readonly Band[], { colour, font, remPx }: Theme): void {
  const { ctx, bbox, scales } = plot;
  const { min = 0, max = 0 } = scales.y ?? {};
  const y = (value: number): number => plot.valToPos(Math.min(max, Math.max(min, value)), "y", true);
  const textPx = remPx * 0.62 * uPlot.pxRatio;
  ctx.save();
  Object.assign(ctx, { font: `600 ${textPx}px ${font}`, textAlign: "left", textBaseline: "middle" });
  for (const { from, to, tone, label } of bands.filter((band) => band.tone > 0)) {
    const height = y(from) - y(to);
    ctx.fillStyle = colour(`band-${tone}`);
    ctx.fillRect(bbox.left, y(to), bbox.width, height);
    ctx.fillStyle = colour("muted");
    if (height >= textPx * 0.7) ctx.fillText(label, bbox.left + bbox.width + textPx / 2, y(to) + height / 2);
  }
  ctx.restore();
}

function drawSpread(plot: uPlot, { spread }: PlotSpec, { colour }: Theme): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = colour("spread");
  for (const [at, min, max] of spread) {
    const top = plot.valToPos(max, "y", true);
    ctx.fillRect(
      plot.valToPos(at, "x", true),
      top,
      bbox.width / BUCKETS_PER_CHART,
      plot.valToPos(min, "y", true) - top,
    );
  }
  ctx.restore();
}

/** A triangle for a warning and a diamond for a critical alert, so that colour is not all that differs. */
function drawMarks(plot: uPlot, marks: readonly Mark[], { colour, remPx }: Theme): void {
  const { ctx, bbox } = plot;
  const r = remPx * 0.36 * uPlot.pxRatio;
  ctx.save();
  // Where marks overlap, the critical one must be on top.
  for (const { at, kind } of marks.toSorted(
    (a, b) => Number(a.kind === "critical") - Number(b.kind === "critical"),
  )) {
    const x = plot.valToPos(at, "x", true);
    const shape = kind === "critical" ? `l${r} ${r} l${-r} ${r} l${-r} ${-r}` : `l${r} ${2 * r} h${-2 * r}`;
    ctx.fillStyle = colour(`${kind}-ink`);
    ctx.fill(new Path2D(`M${x} ${bbox.top - 2 * r} ${shape} z`));
    ctx.fillRect(x - uPlot.pxRatio / 2, bbox.top, uPlot.pxRatio, bbox.height);
  }
  ctx.restore();
}
