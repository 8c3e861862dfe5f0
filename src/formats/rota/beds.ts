import { Problem, quote } from "../../clinical/input.js";
import { MAX_BEDS_OF_SHIFT } from "../../rota/check-shift.js";

const BED_RANGE = /^([a-z]*) ?(\d+)-(?:\1 ?)?(\d+)$/i;
const DATE =
  /^\d+-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|^[a-z]{3}-\d\d$|^\d+[-/.]\d+[-/.]\d{2,4}\b/i;

/** An empty list is the whole ward. A range that runs backwards, such as 12-1, is the name of one bed. */
export function readBeds(text: string): string[] | Problem {
  if (/^(?:all(?: beds)?|whole ward|n\/?a|[-–*])?$/i.test(text)) return [];
  const refuse = (cause: string): Problem =>
    new Problem("beds", "invalid", `the beds ${quote(text)} ${cause}`);
  if (DATE.test(text)) return refuse('look like a date, which a spreadsheet makes of 1-6; write "1 to 6"');
  const parts = text
    .replace(/\bbeds?\s*(?=\d|[a-z]\d)/gi, "")
    .replace(/\s*(?:\p{Pd}|\bto\b)\s*/giu, "-")
    .split(/\s*(?:[,;|&+]|\band\b)\s*|(?<=\d)\s+(?=[a-z]*\d)/i);
  const beds: string[] = [];
  for (const part of parts.filter(Boolean)) {
    const [, prefix, first, last] = BED_RANGE.exec(part) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (count > MAX_BEDS_OF_SHIFT) return refuse(`are more than ${MAX_BEDS_OF_SHIFT}`);
    if (count > 0) beds.push(...Array.from({ length: count }, (_, at) => `${prefix}${Number(first) + at}`));
    else beds.push(part);
  }
  return beds;
}
