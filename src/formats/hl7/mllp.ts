const START_BLOCK = 0x0b;
const END_BLOCK = 0x1c;
const CARRIAGE_RETURN = 0x0d;

/** This leaves room for a report with a document embedded in it. */
export const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;
/** This much of an oversize message holds its MSH, so that the refusal can name it. */
const HEAD_BYTES = 4096;

export interface MllpFrame {
  /** If the message is oversize, this is only its head. */
  readonly bytes: Buffer;
  readonly oversize: boolean;
}

/** Gathers the frames of one connection, however its bytes are split or joined. */
export class MllpDecoder {
  #buffer = Buffer.alloc(0);
  /** This counts the bytes of the open frame, and is undefined between frames. */
  #length: number | undefined;

  constructor(private readonly maxBytes: number = MAX_MESSAGE_BYTES) {}

  /** A frame has begun and not ended, so a silent sender is stuck, not idle. */
  get isMidFrame(): boolean {
    return this.#length !== undefined;
  }

  /** The open frame takes up this much memory. */
  get heldBytes(): number {
    return Math.min(this.#length ?? 0, this.maxBytes);
  }

  /** Bytes between frames are dropped, and so is a frame that its sender abandons by starting another. */
  push(chunk: Buffer): MllpFrame[] {
    const frames: MllpFrame[] = [];
    for (let position = 0; position < chunk.length; ) {
      const found = chunk.indexOf(END_BLOCK, position);
      const piece = chunk.subarray(position, found < 0 ? chunk.length : found);
      const start = piece.lastIndexOf(START_BLOCK);
      if (start >= 0) this.#length = 0;
      this.#append(piece.subarray(start + 1));
      if (found < 0) break;
      if (this.#length !== undefined) frames.push(this.#close(this.#length));
      position = found + 1;
    }
    return frames;
  }

  #append(piece: Buffer): void {
    if (this.#length === undefined) return;
    const needed = Math.min(this.#length + piece.length, this.maxBytes);
    if (needed > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.min(Math.max(needed, this.#buffer.length * 2), this.maxBytes));
      this.#buffer.copy(larger);
      this.#buffer = larger;
    }
    if (this.#length < this.maxBytes) piece.copy(this.#buffer, this.#length);
    this.#length += piece.length;
  }

  #close(length: number): MllpFrame {
    const oversize = length > this.maxBytes;
    const bytes = this.#buffer.subarray(0, oversize ? HEAD_BYTES : length);
    this.#buffer = Buffer.alloc(0);
    this.#length = undefined;
    return { bytes, oversize };
  }
}

export function mllpFrame(message: Buffer): Buffer {
  return Buffer.concat([Buffer.of(START_BLOCK), message, Buffer.of(END_BLOCK, CARRIAGE_RETURN)]);
}
