/** Turns a handler's reply into bytes. A reply with a long list is encoded a part at a time. */
import {
  create,
  type DescField,
  type DescMessage,
  fromBinary,
  type JsonObject,
  type Message,
  toBinary,
  toJson,
  toJsonString,
} from "@bufbuild/protobuf";
import { EmptySchema } from "@bufbuild/protobuf/wkt";
import { mapInSteps, type Steps } from "../../clinical/steps.js";
import { runInSlices } from "../../engine/slices.js";

const ITEMS_PER_PART = 50;

type Fields = Record<string, unknown>;

export function toProtobuf(schema: DescMessage, reply: object): Buffer {
  const bytes = toBinary(schema, create(schema, reply as Message));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Gives a message that serialises to these bytes, because unknown fields are written out as they are. */
export function asUnknownFields(schema: DescMessage, bytes: Uint8Array): Message {
  return { ...create(schema), $unknown: fromBinary(EmptySchema, bytes).$unknown };
}

/** This and `encodeJson` give a promise only if the work takes more than one slice. */
export function encodeProtobuf(schema: DescMessage, reply: object): Buffer | Promise<Buffer> {
  return runInSlices(protobufSteps(schema, reply));
}

export function encodeJson(schema: DescMessage, reply: object): Buffer | Promise<Buffer> {
  return runInSlices(jsonSteps(schema, reply));
}

export function* protobufSteps(schema: DescMessage, reply: object): Steps<Buffer> {
  const lists = longListsOf(schema, reply);
  if (lists.length === 0) return toProtobuf(schema, reply);
  const parts = [toProtobuf(schema, without(schema, reply, lists))];
  for (const list of lists)
    parts.push(...(yield* mapInSteps(partsOf(reply, list), (part) => toProtobuf(schema, part))));
  return Buffer.concat(parts);
}

function* jsonSteps(schema: DescMessage, reply: object): Steps<Buffer> {
  const lists = longListsOf(schema, reply);
  const rest = toJsonString(schema, create(schema, without(schema, reply, lists) as Message));
  const pieces = [Buffer.from(rest.slice(0, -1))];
  for (const list of lists) {
    let before = `${rest === "{}" && pieces.length === 1 ? "" : ","}"${list.jsonName}":[`;
    for (const part of partsOf(reply, list)) {
      const items = (toJson(schema, create(schema, part as Message)) as JsonObject)[list.jsonName];
      pieces.push(Buffer.from(before + JSON.stringify(items).slice(1, -1)));
      before = ",";
      yield;
    }
    pieces.push(Buffer.from("]"));
  }
  return Buffer.concat([...pieces, Buffer.from("}")]);
}

function itemsOf(reply: object, { localName }: DescField): readonly unknown[] {
  return ((reply as Fields)[localName] as unknown[] | undefined) ?? [];
}

function longListsOf(schema: DescMessage, reply: object): DescField[] {
  return schema.fields.filter(
    (field) => field.fieldKind === "list" && itemsOf(reply, field).length > ITEMS_PER_PART,
  );
}

function without(schema: DescMessage, reply: object, lists: readonly DescField[]): object {
  const others = schema.members.filter((member) => !lists.includes(member as DescField));
  return Object.fromEntries(others.map(({ localName }) => [localName, (reply as Fields)[localName]]));
}

/** Each part is a reply that has some of the list's items and nothing else. */
function* partsOf(reply: object, list: DescField): Generator<object> {
  const items = itemsOf(reply, list);
  for (let start = 0; start < items.length; start += ITEMS_PER_PART)
    yield { [list.localName]: items.slice(start, start + ITEMS_PER_PART) };
}
