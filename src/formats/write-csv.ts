import { stringify } from "csv-stringify/sync";

/** Undefined is an empty cell. */
export type CsvCell = string | number | boolean | undefined;

/**
 * A spreadsheet would run a cell that starts like this as a formula (OWASP, "CSV Injection"). Full-width
 * signs count too.
 */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Where the list separator is a semicolon or a tab, an unquoted one would start a new cell. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Writes rows as CSV. Each ends in a newline, so that the output of several calls can be joined. */
export function writeCsv(rows: readonly (readonly CsvCell[])[]): string {
  let text = "";
  for (const row of rows) {
    const cells = row.map(asText);
    const isPlain = row.every((cell) => typeof cell !== "string" || !NEEDS_QUOTES.test(cell));
    text += isPlain ? `${cells.join(",")}\n` : stringify([cells], { quoted_match: NEEDS_QUOTES });
  }
  return text;
}

function asText(cell: CsvCell): string {
  if (typeof cell !== "string") return cell === undefined ? "" : String(cell);
  return FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : cell;
}
