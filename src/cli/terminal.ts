/** Everything that the command writes goes through here. Results go to standard output, and notes to standard error. */
import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Whoever was reading standard output has stopped, as `head` does. */
export class ClosedPipe extends Error {}

/** This matches control characters, and the marks that reverse the text after them. */
const ACTIVE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes users' text one line with no control characters, so that it cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(ACTIVE, (character) => (/\s/.test(character) ? " " : "\ufffd"));
}

/** Works as `printable` does, but keeps lines and tabs. */
export function printableLines(text: string): string {
  return text.replace(ACTIVE, (character, index: number) => {
    if (character === "\n" || character === "\t") return character;
    return character === "\r" && text[index + 1] === "\n" ? "" : "\ufffd";
  });
}

/** Writes JSON with control characters escaped, because `JSON.stringify` leaves some of them as they are. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(ACTIVE, (character) =>
    character === "\n" ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function styled(style: Style | undefined, text: string): string {
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  return style === undefined || !hasColour ? text : styleText(style, text);
}

/** Writes text unchanged, and waits until the stream has accepted it. */
export function write(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (!error) resolve();
      else if ((error as NodeJS.ErrnoException).code === "EPIPE") reject(new ClosedPipe());
      else reject(new Error(`cannot write the output: ${error.message}`));
    });
  });
}

export function printLine(text = "", style?: Style): Promise<void> {
  return write(`${styled(style, printable(text))}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Gives a count with its noun, such as "1 stay" or "2,000 stays". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs until Ctrl-C or SIGTERM raises the signal. A repeat is ignored: a terminal and npm may each pass one on. */
export async function untilInterrupted(run: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stopping = new AbortController();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const stop = (): void => stopping.abort();
  for (const signal of signals) process.on(signal, stop);
  try {
    await run(stopping.signal);
  } finally {
    for (const signal of signals) process.off(signal, stop);
  }
}
