/**
 * Sends rows as one array parameter for each column. The arrays are in PostgreSQL's binary
 * format, which spares both ends the quoting and parsing that would be most of a commit's work.
 */

const POSTGRES_EPOCH_MS = Date.UTC(2000, 0);
const TWO_TO_32 = 2 ** 32;
const HEADER_BYTES = 20;
const NULL_LENGTH = -1;

interface ValueOf {
  text: string;
  json: string;
  bytea: Uint8Array;
  boolean: boolean;
  integer: number;
  bigint: number;
  float8: number;
  /** A time is in Unix milliseconds, or is an infinity. */
  timestamptz: number;
}

/** PostgreSQL has no arrays of arrays, so each of these is sent as text. */
const LIST_TYPES = ["text[]", "float8[]", "boolean[]"] as const;
type ListType = (typeof LIST_TYPES)[number];

type Type = keyof ValueOf;

const OIDS: Record<Type, number> = {
  text: 25,
  json: 114,
  bytea: 17,
  boolean: 16,
  integer: 23,
  bigint: 20,
  float8: 701,
  timestamptz: 1184,
};

/** This maps each column's name to its type and to its value in a row. An undefined value is written as NULL. */
export type Columns<Row> = Readonly<
  Record<
    string,
    | { [T in Type]: readonly [T, (row: Row) => ValueOf[T] | undefined] }[Type]
    | readonly [ListType, (row: Row) => readonly unknown[] | undefined]
  >
>;

function isList(type: Type | ListType): type is ListType {
  return LIST_TYPES.includes(type as ListType);
}

/** The names in these lists have no control characters, so JSON quotes them as PostgreSQL does. */
function listLiteral(list: unknown): string | undefined {
  return list === undefined ? undefined : `{${JSON.stringify(list).slice(1, -1)}}`;
}

/** The subquery hides the array's length. If the planner saw a short one, it would plan the statement again every time. */
export function unnest(parameter: number, type: Type): string {
  return `unnest((SELECT $${parameter}::${type}[]))`;
}

/** Returns a SELECT of the rows. `unnest` is in the select list, where it streams; in FROM it would store every row first. */
export function selectRows(columns: Columns<never>, firstParameter = 1): string {
  const list = Object.entries(columns).map(
    ([name, [type]], index) =>
      `${unnest(firstParameter + index, isList(type) ? "text" : type)}::${type} AS ${name}`,
  );
  return `SELECT ${list.join(", ")}`;
}

export function namesOf(columns: Columns<never>): string {
  return Object.keys(columns).join(", ");
}

export function arraysOf<Row>(columns: Columns<Row>, rows: readonly Row[]): (Buffer | null)[] {
  return Object.values(columns).map(([type, valueIn]) => {
    const values = rows.map<unknown>(valueIn);
    return isList(type) ? encodeArray("text", values.map(listLiteral)) : encodeArray(type, values);
  });
}

/** A column of nothing but NULLs is itself NULL: `unnest` pads it to the length of the others. */
function encodeArray(type: Type, values: readonly unknown[]): Buffer | null {
  if (values.every((value) => value === undefined)) return null;
  const buffer = Buffer.allocUnsafe(HEADER_BYTES + mostBytes(type, values));
  const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  // The header gives one dimension, a flag that allows NULLs, the element type, the length and the first index.
  [1, 1, OIDS[type], values.length, 1].forEach((word, index) => {
    view.setInt32(index * 4, word);
  });
  let offset = HEADER_BYTES;
  // The arrays are of many kinds, so V8 would give `for … of` an object for every element.
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    const length = value === undefined ? NULL_LENGTH : writeValue(type, value, buffer, view, offset + 4);
    view.setInt32(offset, length);
    offset += 4 + Math.max(length, 0);
  }
  return buffer.subarray(0, offset);
}

function mostBytes(type: Type, values: readonly unknown[]): number {
  if (type !== "text" && type !== "json" && type !== "bytea") return values.length * 12;
  let length = 0;
  for (let index = 0; index < values.length; index++)
    length += (values[index] as string | Uint8Array | undefined)?.length ?? 0;
  return values.length * 4 + length * (type === "bytea" ? 1 : 3);
}

/** Returns the number of bytes written. */
function writeValue(type: Type, value: unknown, buffer: Buffer, view: DataView, offset: number): number {
  switch (type) {
    case "text":
    case "json":
      return writeText(value as string, buffer, offset);
    case "bytea":
      buffer.set(value as Uint8Array, offset);
      return (value as Uint8Array).length;
    case "boolean":
      view.setUint8(offset, value ? 1 : 0);
      return 1;
    case "integer":
      view.setInt32(offset, value as number);
      return 4;
    case "float8":
      view.setFloat64(offset, value as number);
      return 8;
    case "bigint":
      return writeInt64(value as number, view, offset);
    case "timestamptz":
      if (Number.isFinite(value))
        return writeInt64(((value as number) - POSTGRES_EPOCH_MS) * 1000, view, offset);
      view.setBigInt64(offset, (value as number) > 0 ? 2n ** 63n - 1n : -(2n ** 63n));
      return 8;
  }
}

function writeInt64(value: number, view: DataView, offset: number): number {
  const high = Math.floor(value / TWO_TO_32);
  view.setInt32(offset, high);
  view.setUint32(offset + 4, value - high * TWO_TO_32);
  return 8;
}

/** For a short ASCII text, a loop is several times faster than the call into `Buffer.write`. */
function writeText(text: string, buffer: Buffer, offset: number): number {
  if (text.length > 40) return buffer.write(text, offset);
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit > 127) return buffer.write(text, offset);
    buffer[offset + index] = unit;
  }
  return text.length;
}

/** Returns SQL for a timestamp column as Unix milliseconds. Infinities stay infinite. */
export function asMs(column: string): string {
  return `round(date_part('epoch', ${column}) * 1000)`;
}

/** Returns SQL for a parameter in Unix milliseconds as a timestamp. */
export function fromMs(parameter: string): string {
  return `to_timestamp(${parameter}::float8 / 1000)`;
}
