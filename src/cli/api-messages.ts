/** Converts the API's enums, times and messages to and from the forms that the command shows. */

import { type DescMessage, type JsonValue, type MessageShape, toJson } from "@bufbuild/protobuf";
import { type Timestamp, timestampDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { actorOf } from "../client/display/actor.js";
import type { Attribution } from "../client/index.js";
import type { PeriodFlags } from "./flags.js";

/**
 * Gives an enum value's name as the command shows it: LOW_MEDIUM is "low-medium". An unspecified value has no
 * name.
 */
export function enumName(
  names: Readonly<Record<number, string>>,
  value: number | undefined,
): string | undefined {
  return value ? (names[value] ?? String(value)).toLowerCase().replaceAll("_", "-") : undefined;
}

export function enumValue<Values extends object>(values: Values, word: string): Values[keyof Values] {
  return values[word.toUpperCase().replaceAll("-", "_") as keyof Values];
}

export function dateOf(timestamp: Timestamp | undefined): Date | undefined {
  return timestamp && timestampDate(timestamp);
}

export function timestampOf(at: number | undefined): Timestamp | undefined {
  return at === undefined ? undefined : timestampFromMs(at);
}

export function periodOf({ since, until }: PeriodFlags): { since?: Timestamp; until?: Timestamp } {
  return { since: timestampOf(since), until: timestampOf(until) };
}

/** Returns a function that gives a message's JSON, with its fields named as in the protos and the CSV. */
export function jsonOf<Schema extends DescMessage>(
  schema: Schema,
): (message: MessageShape<Schema>) => JsonValue {
  return (message) =>
    toJson(schema, message, { useProtoFieldName: true, alwaysEmitImplicit: true }) as JsonValue;
}

/** Gives a place as "7b/12", or as the ward alone. */
export function placeOf({ wardId, bed }: { wardId: string; bed: string }): string {
  return bed ? `${wardId}/${bed}` : wardId;
}

export function showAttribution(by: Attribution): string {
  return by.reason ? `by ${actorOf(by)}: ${by.reason}` : `by ${actorOf(by)}`;
}

/** Joins the parts that are not empty, false or undefined. */
export function joinPresent(parts: readonly (string | false | undefined)[], separator = ", "): string {
  return parts.filter(Boolean).join(separator);
}

/** Unwraps a field that the API always sets, although its generated type is optional. */
export function requiredField<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("the service's reply is incomplete");
  return value;
}
