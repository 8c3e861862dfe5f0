import { Problem } from "../../clinical/input.js";

const MAX_JSON_DEPTH = 100;
/** This counts objects, lists and their members. JSON.parse takes up to 60 bytes for each, however short its text. */
const MAX_JSON_VALUES = 15_000_000;

export interface JsonDocument {
  readonly json: unknown;
  /** Each member of a top-level list, or each entry of a Bundle, begins this many lines down. */
  readonly memberLines: readonly number[];
}

/** Parses JSON within limits of depth and size, and adds the line numbers that JSON.parse does not give. */
export function parseJson(text: string): JsonDocument | Problem {
  const memberLines = surveyJson(text);
  if (memberLines instanceof Problem) return memberLines;
  try {
    return { json: JSON.parse(text), memberLines };
  } catch (error) {
    // The parser's own message quotes the text, which may hold patient data.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const lines =
      position && text.includes("\n") ? text.slice(0, Number(position)).split("\n").length : undefined;
    const place = lines ? ` at line ${lines}` : position ? ` at character ${Number(position) + 1}` : "";
    return new Problem("json", "invalid", `the JSON is malformed or cut short${place}`);
  }
}

function surveyJson(text: string): number[] | Problem {
  const memberLines: number[] = [];
  const isList = /^\s*\[/.test(text);
  let inMembers = isList;
  let [depth, values, line] = [0, 0, 0];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') {
      if (depth === 1 && !isList) inMembers = text.startsWith('"entry"', index);
      for (index++; index < text.length && text[index] !== '"'; index++) if (text[index] === "\\") index++;
    } else if (character === "{" || character === "[") {
      if (inMembers && depth === (isList ? 1 : 2)) memberLines.push(line);
      if (++depth > MAX_JSON_DEPTH)
        return new Problem("json", "invalid", `the JSON nests deeper than ${MAX_JSON_DEPTH}`);
      values++;
    } else if (character === "}" || character === "]") depth--;
    else if (character === ",") values++;
    else if (character === "\n") line++;
    if (values > MAX_JSON_VALUES) {
      return new Problem("json", "invalid", `the JSON has more than ${MAX_JSON_VALUES} values; use NDJSON`);
    }
  }
  return memberLines;
}
