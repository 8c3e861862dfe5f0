import type { Coding } from "../../clinical/codes/coding.js";
import { mapInSteps, type Steps } from "../../clinical/steps.js";
import { DEFAULT_CHARSET, decode, findHl7Charset } from "../charset.js";
import { linesOf } from "../lines.js";
import { Fault, type Place } from "./fault.js";

export const MAX_SEGMENTS = 20_000;
/** No field that is read lies beyond these. */
const MAX_FIELDS = 50;
const MAX_PARTS = 50;
/** Longer fields are documents and waveforms. What is cut is still too long to pass for a name or a number. */
const MAX_FIELD_LENGTH = 10_000;
/** A field sent as two quotes says "delete what you hold". */
const NULL = '""';

/** These say only that the text is English so far, so they leave the choice to the setting. */
const ASCII_NAMES = /^(?:(?:US-)?ASCII|ISO IR6)$/i;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

interface Delimiters {
  readonly field: string;
  readonly component: string;
  readonly repetition: string;
  readonly escape: string | undefined;
  readonly subcomponent: string | undefined;
}

export class Segment implements Place {
  readonly #fields: string[];
  /** An OBR's fields are asked for again by each of its results. */
  readonly #parsed: string[][][] = [];

  constructor(
    readonly name: string,
    readonly sequence: number,
    readonly line: number,
    content: string,
    private readonly delimiters: Delimiters,
    readonly charset: string,
  ) {
    this.#fields = content
      .split(delimiters.field, MAX_FIELDS)
      .map((field) => field.slice(0, MAX_FIELD_LENGTH));
    // The field separator is itself MSH-1.
    if (name === "MSH") this.#fields.splice(1, 0, delimiters.field);
  }

  /** Gives the field as it was sent, with its delimiters and escapes. */
  raw(position: number): string {
    return this.#fields[position] ?? "";
  }

  /** A field of nothing but delimiters is as empty as one that was left out. */
  has(position: number): boolean {
    return this.repetitions(position).some((parts) => parts.some((part) => part !== ""));
  }

  clear(position: number): void {
    this.#fields[position] = "";
    this.#parsed[position] = [];
  }

  /** Gives each repetition's components. Only the first subcomponent of each is kept. */
  repetitions(position: number): string[][] {
    this.#parsed[position] ??= this.#parse(position);
    return this.#parsed[position];
  }

  #parse(position: number): string[][] {
    const { repetition, component, subcomponent } = this.delimiters;
    const field = this.#fields[position];
    if (!field) return [];
    return field
      .split(repetition, MAX_PARTS)
      .map((each) =>
        each
          .split(component, MAX_PARTS)
          .map((part) => this.#unescape((subcomponent ? part.split(subcomponent, 1)[0] : part) ?? "")),
      );
  }

  /** Gives the subcomponents of one component. Repetitions count from 0. */
  subcomponents(position: number, component: number, repetition = 0): string[] {
    const { delimiters } = this;
    const repeat = this.#fields[position]?.split(delimiters.repetition, MAX_PARTS)[repetition];
    const text = repeat?.split(delimiters.component, MAX_PARTS)[component - 1] ?? "";
    const parts = delimiters.subcomponent ? text.split(delimiters.subcomponent, MAX_PARTS) : [text];
    return parts.map((part) => this.#unescape(part));
  }

  components(position: number): string[] {
    return this.repetitions(position)[0] ?? [];
  }

  /** Returns "" if there is no such component. */
  get(position: number, component = 1): string {
    return this.components(position)[component - 1] ?? "";
  }

  /** Gives a coded element's identifier and its alternate. */
  codings(position: number): Coding[] {
    const parts = this.components(position).map((part) => part || undefined);
    return [0, 3]
      .map((at) => ({ code: parts[at], display: parts[at + 1], system: parts[at + 2] }))
      .filter(({ code, display }) => code || display);
  }

  #unescape(raw: string): string {
    const text = raw.trim();
    const { escape: mark } = this.delimiters;
    if (text === NULL) return "";
    if (mark === undefined || !text.includes(mark)) return text;
    const pieces = text.split(mark);
    return pieces
      .map((piece, index) =>
        index % 2 === 0 ? piece : index === pieces.length - 1 ? mark + piece : this.#escaped(piece, mark),
      )
      .join("");
  }

  #escaped(sequence: string, mark: string): string {
    const { field, component, repetition, subcomponent } = this.delimiters;
    const plain = new Map(
      Object.entries({
        F: field,
        S: component,
        R: repetition,
        T: subcomponent,
        E: mark,
        H: "",
        N: "",
        ".br": " ",
      }),
    );
    if (/^X(?:[\dA-Fa-f]{2})+$/.test(sequence))
      return decode(Buffer.from(sequence.slice(1), "hex"), this.charset);
    return plain.get(sequence) ?? mark + sequence + mark;
  }
}

export interface Message {
  readonly header: Segment;
  /** This includes the header. Reading stops one past `MAX_SEGMENTS`, which shows that the message is too long. */
  readonly segments: readonly Segment[];
}

/** `defaultCharset` is for a message whose MSH-18 names none that can be read. */
export function* parseMessage(content: Buffer, defaultCharset = DEFAULT_CHARSET): Steps<Message | Fault> {
  const bytes = content.subarray(0, 3).equals(BYTE_ORDER_MARK) ? content.subarray(3) : content;
  const [first] = linesOf(bytes.toString("latin1", 0, MAX_FIELD_LENGTH));
  const start = first?.content.trimStart() ?? "";
  const delimiters = delimitersOf(start);
  if (delimiters === undefined) {
    const message = "a message must begin with MSH and its delimiters, such as MSH|^~\\&|";
    return new Fault(undefined, undefined, "invalid", message, 100);
  }
  const named = new Segment("MSH", 1, 1, start, delimiters, defaultCharset).get(18);
  const charset = (named && !ASCII_NAMES.test(named) && findHl7Charset(named)) || defaultCharset;
  const counts = new Map<string, number>();
  const lines = yield* segmentLines(decode(bytes, charset), delimiters.field);
  const segments = yield* mapInSteps(lines, ({ text, line }) => {
    const name = text.slice(0, 3).toUpperCase();
    const sequence = (counts.get(name) ?? 0) + 1;
    counts.set(name, sequence);
    return new Segment(name, sequence, line, text, delimiters, charset);
  });
  return { header: segments[0] as Segment, segments };
}

/** A line break inside a field must not end its segment, or a pulse of 160 could be read as 16. */
function* segmentLines(message: string, separator: string): Steps<{ text: string; line: number }[]> {
  const segments: { text: string; line: number }[] = [];
  for (const { content, line } of linesOf(message)) {
    const text = content.trimStart();
    const last = segments.at(-1);
    const isSegment = /^[a-z][a-z\d]{2}/i.test(text) && (text.length === 3 || text[3] === separator);
    if (last && !isSegment && text.includes(separator)) last.text += `\n${content}`;
    else if ((isSegment || !last) && segments.push({ text, line }) > MAX_SEGMENTS) break;
    yield;
  }
  return segments;
}

function delimitersOf(header: string): Delimiters | undefined {
  const [, field, marks = ""] = /^[Mm][Ss][Hh]([!-/:-@[-`{-~])([!-/:-@[-`{-~]{2,5}?)\1/.exec(header) ?? [];
  const [component, repetition, mark, subcomponent] = marks;
  if (!field || !component || !repetition || new Set(field + marks).size !== marks.length + 1)
    return undefined;
  return { field, component, repetition, escape: mark, subcomponent };
}
