import {
  Composer,
  CST,
  type Document,
  isCollection,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from "yaml";
import { runAtOnce, type Steps } from "../clinical/steps.js";
import { type Checked, type Mistake, showMistake } from "./mistake.js";

export const MAX_POLICY_LENGTH = 256 * 1024;
/** Keys and values both count, and what an alias stands for counts each time. The default policy has about 900. */
const MAX_POLICY_VALUES = 60_000;
/** A value has up to this many marks, spaces and line ends around it. */
const TOKENS_PER_VALUE = 4;
const MAX_ALIASES = 1000;
const MAX_DEPTH = 100;

export interface YamlText {
  readonly value: unknown;
  /** Ends each mistake with its line. A key that is missing gets the line of the section that lacks it. */
  withLines(mistakes: readonly Mistake[]): string[];
}

type ErrorPlace = number | readonly number[] | { readonly offset: number };

class YamlMistake extends Error {
  constructor(
    message: string,
    readonly offset?: number,
  ) {
    super(message);
  }
}

export function readYaml(text: string): Checked<unknown> {
  const read = runAtOnce(readYamlInSteps(text));
  return read.mistakes ? read : { value: read.value.value };
}

export function* readYamlInSteps(text: string, maxValues = MAX_POLICY_VALUES): Steps<Checked<YamlText>> {
  if (text.length > MAX_POLICY_LENGTH)
    return { mistakes: [`the text is longer than ${MAX_POLICY_LENGTH} characters`] };
  const lines = new LineCounter();
  try {
    const document = compose(yield* parse(text, lines, maxValues), text.length);
    yield;
    checkKeys(document);
    yield;
    const value: unknown = document.toJS();
    if (value === null) return { mistakes: ["the text is empty"] };
    checkSize(value, maxValues);
    const withLine = (mistake: Mistake): string =>
      `${showMistake(mistake)} (line ${lines.linePos(offsetOf(document, mistake)).line})`;
    return { value: { value, withLines: (mistakes) => mistakes.map(withLine) } };
  } catch (error) {
    const { message, offset } = error as YamlMistake;
    if (error instanceof YamlMistake && offset === undefined) return { mistakes: [message] };
    const place = offset === undefined ? undefined : lines.linePos(offset);
    const where = place ? ` at line ${place.line}, column ${place.col}` : "";
    const hint = /[{,\n] *>=? *\d/.test(text) ? '; a band that starts with > needs quotes, as in ">40"' : "";
    return { mistakes: [`not valid YAML: ${message.split("\n")[0]}${where}${hint}`] };
  }
}

/** This applies no limit, because the text may have been accepted by a release that had other ones. It throws at a mistake. */
export function* readStoredYaml(text: string): Steps<unknown> {
  const parser = new Parser();
  const parsed: CST.Token[] = [];
  for (const source of new Lexer().lex(text)) {
    parsed.push(...parser.next(source));
    yield;
  }
  const document = compose([...parsed, ...parser.end()], text.length);
  yield;
  return document.toJS();
}

function tooLarge(maxValues: number): YamlMistake {
  return new YamlMistake(`the text has too many keys and values; the limit is ${maxValues}`);
}

/** The library's stages are run one by one, so that the first can pause, and can stop at a limit. */
function* parse(text: string, lines: LineCounter, maxValues: number): Steps<CST.Token[]> {
  const parser = new Parser(lines.addNewLine);
  const parsed: CST.Token[] = [];
  let [tokens, aliases] = [0, 0];
  lines.addNewLine(0);
  for (const source of new Lexer().lex(text)) {
    const type = CST.tokenType(source);
    if (type !== "comment" && type !== "newline" && ++tokens > maxValues * TOKENS_PER_VALUE)
      throw tooLarge(maxValues);
    if (type === "alias" && ++aliases > MAX_ALIASES)
      throw new YamlMistake(`the text has too many aliases; the limit is ${MAX_ALIASES}`);
    for (const token of parser.next(source)) {
      if (token.type === "error") throw new YamlMistake(token.message, token.offset);
      if (token.type === "document" && parsed.some((earlier) => earlier.type === "document"))
        throw new YamlMistake("there is a second document", token.offset);
      parsed.push(token);
    }
    if (parser.stack.length > MAX_DEPTH) throw new YamlMistake(`the text nests deeper than ${MAX_DEPTH}`);
    yield;
  }
  return parsed.concat([...parser.end()]);
}

function compose(tokens: CST.Token[], length: number): Document {
  // The library's own check for repeated keys compares every key with every other.
  const composer = new Composer({ uniqueKeys: false, logLevel: "error" });
  // A text can have a mistake at every character. The library would collect them all, and has no option to stop.
  let first: YamlMistake | undefined;
  function onError(at: ErrorPlace, _code: string, message: string, isWarning?: boolean): void {
    if (isWarning) return;
    // The library catches what is thrown, and reports it again at the enclosing collection.
    first ??= new YamlMistake(message, typeof at === "number" ? at : "offset" in at ? at.offset : at[0]);
    throw first;
  }
  Object.assign(composer, { onError });
  const [document, second] = composer.compose(tokens, true, length);
  const [error] = document?.errors ?? [];
  if (error) throw new YamlMistake(error.message, error.pos[0]);
  if (second) throw new YamlMistake("there is a second document", second.range[0]);
  return document as Document;
}

function checkKeys(document: Document): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (isCollection(key)) throw new YamlMistake("a key must be a name", key.range?.[0] ?? 0);
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) throw new YamlMistake("Map keys must be unique", key.range?.[0] ?? 0);
        seen.add(key.value);
      }
    },
  });
}

function checkSize(value: unknown, maxValues: number): void {
  const toCount = [value];
  for (let count = 1; toCount.length > 0; ) {
    const next = toCount.pop();
    const members = typeof next === "object" && next !== null ? Object.values(next) : [];
    count += members.length * (Array.isArray(next) ? 1 : 2);
    if (count > maxValues) throw tooLarge(maxValues);
    for (const member of members) toCount.push(member);
  }
}

function offsetOf({ contents }: Document, { path }: Mistake): number {
  let [node, offset]: [unknown, number] = [contents, 0];
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === step)
      : undefined;
    if (pair === undefined || !isScalar(pair.key)) break;
    [node, offset] = [pair.value, pair.key.range?.[0] ?? offset];
  }
  return offset;
}
