/** Draws plots as inline SVG. Colours come from the page's classes, and no series is told apart by colour alone. */
import { html, type Markup } from "./markup.js";

const FRAME = { width: 480, height: 360, left: 58, right: 28, top: 18, bottom: 48 };
const BARS = { width: 960, labels: 230, figures: 50, thickness: 11, gap: 10 };
const TICKS = 5;
const LABEL_ROOM = { x: 30, y: 14 };

export interface Axis {
  readonly title: string;
  readonly ticks: readonly { readonly at: number; readonly label: string }[];
}

export interface Line {
  readonly name: string;
  readonly points: readonly { readonly x: number; readonly y: number; readonly label?: string }[];
}

/** Makes an axis whose ticks are round numbers and cover the values. */
export function axisOver(
  title: string,
  values: readonly number[],
  label = String as (at: number) => string,
): Axis {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough * 0.999) ?? 10);
  const first = Math.floor(least / step);
  const length = Math.max(Math.ceil(most / step) - first, 1) + 1;
  const places = Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
  return { title, ticks: places.map((at) => ({ at, label: label(at) })) };
}

function scaleOf({ ticks }: Axis, from: number, to: number): (value: number) => number {
  const [least = 0, most = 1] = [ticks[0]?.at, ticks.at(-1)?.at];
  return (value) => Math.round(10 * (from + ((value - least) / (most - least || 1)) * (to - from))) / 10;
}

export function linePlot(
  caption: string,
  across: Axis,
  up: Axis,
  lines: readonly Line[],
  hasDiagonal = false,
): Markup {
  const { width, height, left, top } = FRAME;
  const [right, bottom] = [width - FRAME.right, height - FRAME.bottom];
  const [x, y] = [scaleOf(across, left, right), scaleOf(up, bottom, top)];
  const labelled: { x: number; y: number }[] = [];
  // A label that would lie on another is left to the point's tooltip, and to the table.
  const hasRoom = (point: { x: number; y: number }): boolean =>
    labelled.every(
      (other) => Math.abs(other.x - point.x) > LABEL_ROOM.x || Math.abs(other.y - point.y) > LABEL_ROOM.y,
    ) && labelled.push(point) > 0;
  const drawn = lines.map(({ points }, index) => {
    const placed = points.map((point) => ({ ...point, x: x(point.x), y: y(point.y) }));
    const dots = placed.map(
      (point) =>
        point.label !== undefined &&
        html`<circle cx="${point.x}" cy="${point.y}" r="3.5"><title>${point.label}</title></circle>${
          hasRoom(point) &&
          html`<text class="point" x="${point.x - 3}" y="${point.y - 8}">${point.label}</text>`
        }`,
    );
    return html`<g class="series-${index}"><polyline points="${placed.map((point) => `${point.x},${point.y}`).join(" ")}"/>${dots}</g>`;
  });
  return html`<figure><figcaption>${caption}</figcaption>
<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${caption}">
${across.ticks.map(({ at, label }) => html`<path class="grid" d="M${x(at)} ${top}V${bottom}"/><text x="${x(at)}" y="${bottom + 18}">${label}</text>`)}
${up.ticks.map(({ at, label }) => html`<path class="grid" d="M${left} ${y(at)}H${right}"/><text class="end" x="${left - 8}" y="${y(at) + 4}">${label}</text>`)}
${hasDiagonal && html`<path class="chance" d="M${left} ${bottom}L${right} ${top}"/>`}
<text x="${(left + right) / 2}" y="${height - 8}">${across.title}</text>
<text transform="translate(13 ${(top + bottom) / 2}) rotate(-90)">${up.title}</text>
${drawn}</svg>
<p class="legend">${lines.map(
    ({ name }, index) =>
      html`<span><svg class="series-${index}" viewBox="0 0 28 8" aria-hidden="true"><polyline points="0,4 28,4"/></svg>${name}</span>`,
  )}</p></figure>`;
}

export interface BarGroup {
  readonly name: string;
  readonly bars: readonly { readonly length: number; readonly label: string; readonly isGrey?: boolean }[];
}

/** Draws a group of horizontal bars beside each name. The full width stands for `longest`, or else for the longest bar. */
export function barPlot(caption: string, groups: readonly BarGroup[], longest?: number): Markup {
  const { width, labels, figures, thickness, gap } = BARS;
  const lengths = groups.flatMap(({ bars }) => bars.map(({ length }) => length));
  const scale = (width - labels - figures) / (longest ?? (Math.max(...lengths) || 1));
  const pitch = (groups[0]?.bars.length ?? 0) * (thickness + 2) + gap;
  const drawn = groups.map(({ name, bars }, place) => {
    const each = bars.map(({ length, label, isGrey }, index) => {
      const [pixels, y] = [Math.round(length * scale), place * pitch + 2 + index * (thickness + 2)];
      return html`<rect class="${isGrey ? "before" : "after"}" x="${labels}" y="${y}" width="${pixels}" height="${thickness}" rx="2"/><text class="start" x="${labels + pixels + 6}" y="${y + thickness - 1}">${label}</text>`;
    });
    return html`<text class="end name" x="${labels - 10}" y="${place * pitch + (pitch - gap) / 2 + 5}">${name}</text>${each}`;
  });
  return html`<figure><figcaption>${caption}</figcaption><svg viewBox="0 0 ${width} ${groups.length * pitch}" role="img" aria-label="${caption}">${drawn}</svg></figure>`;
}
