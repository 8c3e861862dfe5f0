/** These parts make a report that is one HTML file, with no script and nothing loaded from outside. */
import { asShown, type Column, forPeople } from "../output.js";
import type { Table } from "../titled-table.js";
import { type Content, html, type Markup } from "./markup.js";
import { PAGE_STYLE } from "./style.js";

const PROSE_COLUMNS = ["rules", "message"];
const WORD_COLUMNS = [
  "rule",
  "top_rule",
  "awaited",
  "input",
  "date",
  "paged_at",
  "alert_id",
  "level",
  "reason",
  "ward_id",
  "encounter_id",
  "patient_id",
  "alerts",
  "policy",
  "score",
  "value",
  "at",
  "severity",
  "setting",
  "before",
  "after",
  "outcome_at",
  "warned",
];

export function page(title: string, content: Content): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${PAGE_STYLE}</style></head>
<body><main><h1>${title}</h1>
${content}
</main></body></html>
`.text;
}

/** Each card is a figure and what it means. */
export function headlineCards(cards: readonly (readonly string[] | undefined)[]): Markup {
  return html`<div class="headlines">${cards.map((card) => card && html`<p><strong>${card[0]}</strong>${card[1]}</p>`)}</div>`;
}

export function pairs(list: readonly [string, string][]): Markup {
  return html`<dl>${list.map(([term, text]) => html`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}

export function folded(summary: string, content: Content): Markup {
  return html`<details><summary>${summary}</summary>${content}</details>`;
}

export function table<Row>({ title, columns, rows }: Table<Row>): Markup {
  const shown = forPeople({ columns });
  const isWords = ({ name, value }: Column<Row>): boolean =>
    WORD_COLUMNS.includes(name) && typeof (rows[0] && value(rows[0])) !== "number";
  const kindOf = (column: Column<Row>): Content =>
    PROSE_COLUMNS.includes(column.name) ? html` class="prose"` : isWords(column) && html` class="words"`;
  const headings = shown.map(
    (column) => html`<th scope="col"${kindOf(column)}>${column.name.replaceAll("_", " ")}</th>`,
  );
  const lines = rows.map(
    (row) =>
      html`<tr>${shown.map((column) => html`<td${kindOf(column)}>${asShown((column.show ?? column.value)(row))}</td>`)}</tr>\n`,
  );
  return html`<div class="scroll" tabindex="0"><table><caption>${title}</caption><thead><tr>${headings}</tr></thead><tbody>${lines}</tbody></table></div>`;
}
