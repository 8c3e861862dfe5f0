import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { Refusal } from "../../encounter/refusal.js";
import { MAX_DOCUMENT_BYTES, MAX_LISTED_TEXTS, MAX_PAGE_TOKEN_CHARS, MAX_TEXT_CHARS } from "./limits.js";

/** These are not checked here, because their handlers reject them one by one and keep the rest of the request. */
const CHECKED_AS_ITEMS = new Set(["wardwatch.v1.Observation", "wardwatch.v1.SampleSeries"]);
const DOCUMENT_FIELDS = new Set(["yaml", "settings"]);

type Fields = Record<string, unknown>;

const textFields = new WeakMap<DescMessage, DescField[]>();

/** Refuses a request that holds text which is too long, or which PostgreSQL cannot store. */
export function checkText(schema: DescMessage, message: object, prefix = ""): void {
  for (const field of fieldsWithText(schema)) {
    const value = fieldValue(field, message as Fields);
    if (value === undefined) continue;
    const path = prefix + field.name;
    if (field.fieldKind === "list") checkList(field, value as unknown[], path);
    else if (field.fieldKind === "map") checkList(field, Object.entries(value as Fields).flat(), path);
    else checkValue(field, value, path);
  }
}

function fieldsWithText(schema: DescMessage): DescField[] {
  let fields = textFields.get(schema);
  if (!fields) {
    fields = schema.fields.filter((field) =>
      field.message
        ? !CHECKED_AS_ITEMS.has(field.message.typeName)
        : field.scalar === ScalarType.STRING || field.fieldKind === "map",
    );
    textFields.set(schema, fields);
  }
  return fields;
}

function fieldValue(field: DescField, message: Fields): unknown {
  if (!field.oneof) return message[field.localName];
  const chosen = message[field.oneof.localName] as { case?: string; value?: unknown } | undefined;
  return chosen?.case === field.localName ? chosen.value : undefined;
}

function checkList(field: DescField, items: unknown[], path: string): void {
  if (!field.message && items.length > MAX_LISTED_TEXTS)
    throw new Refusal("invalid", `${path} has ${items.length} items; the limit is ${MAX_LISTED_TEXTS}`);
  for (const [index, item] of items.entries()) checkValue(field, item, `${path}[${index}]`);
}

function checkValue(field: DescField, value: unknown, path: string): void {
  if (typeof value !== "string") {
    if (field.message) checkText(field.message, value as object, `${path}.`);
    return;
  }
  if (value.includes("\0")) throw new Refusal("invalid", `${path} holds a NUL character`);
  const [size, limit, unit] = DOCUMENT_FIELDS.has(field.name)
    ? [Buffer.byteLength(value), MAX_DOCUMENT_BYTES, "bytes"]
    : [value.length, field.name === "page_token" ? MAX_PAGE_TOKEN_CHARS : MAX_TEXT_CHARS, "characters"];
  if (size <= limit) return;
  const details = { reason: "too-long", field: path, maxCharacters: limit } as const;
  throw new Refusal("invalid", `${path} has ${size} ${unit}; the limit is ${limit}`, details);
}
