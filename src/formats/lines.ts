export interface Line {
  readonly content: string;
  /** The first line is 1. */
  readonly line: number;
  readonly offset: number;
}

/** Yields the lines that are not blank, whether CR, LF or CRLF ends them. */
export function* linesOf(text: string): Generator<Line> {
  let line = 1;
  let end = 0;
  for (const { 0: content, index: offset } of text.matchAll(/[^\r\n]+/g)) {
    for (; end < offset; end++) if (text[end] === "\n" || text[end + 1] !== "\n") line++;
    end += content.length;
    if (content.trim() !== "") yield { content, line, offset };
  }
}
