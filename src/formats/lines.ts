export interface Line {
  readonly content: string;
  /** From 1. */
  readonly line: number;
  readonly offset: number;
}

/** The lines that are not blank, one at a time, whichever of CR, LF and CRLF ends them. */
export function* linesOf(text: string): Generator<Line> {
  let line = 1;
  let end = 0;
  for (const { 0: content, index: offset } of text.matchAll(/[^\r\n]+/g)) {
    for (; end < offset; end++) if (text[end] === "\n" || text[end + 1] !== "\n") line++;
    end += content.length;
    if (content.trim() !== "") yield { content, line, offset };
  }
}
