import { UnreadableDocument } from "../documents/document.js";

/**
 * `samples.packed` holds a format byte and then the values, little-endian. Monitors nearly
 * always send whole numbers or tenths, which take 2 bytes. Anything else takes 8, so nothing is lost.
 */
const TENTHS = 1;
const DOUBLES = 2;
const UNUSABLE_TENTHS = -0x8000;

function fitsTenths(value: number): boolean {
  return Number.isNaN(value) || (Math.abs(value) < 3000 && Math.round(value * 10) / 10 === value);
}

export function packSamples(values: readonly number[]): Buffer {
  const format = values.every(fitsTenths) ? TENTHS : DOUBLES;
  const packed = Buffer.allocUnsafe(1 + values.length * (format === TENTHS ? 2 : 8));
  let offset = packed.writeUInt8(format);
  for (const value of values) {
    if (format === DOUBLES) offset = packed.writeDoubleLE(value, offset);
    else offset = packed.writeInt16LE(Number.isNaN(value) ? UNUSABLE_TENTHS : Math.round(value * 10), offset);
  }
  return packed;
}

export function unpackSamples(packed: Buffer): number[] {
  const values: number[] = [];
  if (packed[0] === DOUBLES && packed.length % 8 === 1) {
    for (let offset = 1; offset < packed.length; offset += 8) values.push(packed.readDoubleLE(offset));
  } else if (packed[0] === TENTHS && packed.length % 2 === 1) {
    for (let offset = 1; offset < packed.length; offset += 2) {
      const tenths = packed.readInt16LE(offset);
      values.push(tenths === UNUSABLE_TENTHS ? Number.NaN : tenths / 10);
    }
  } else throw new UnreadableDocument("the samples are not packed in a known format");
  return values;
}
