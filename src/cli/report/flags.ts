import type { ConnectionFlags, Format, PeriodFlags } from "../flags.js";

export const TABLE_NAMES = [
  "wards",
  "sets",
  "missing",
  "responses",
  "reach",
  "people",
  "rules",
  "reasons",
  "unanswered",
  "patients",
  "silent",
  "days",
] as const;
export type TableName = (typeof TABLE_NAMES)[number];

export interface ReportFlags extends ConnectionFlags, PeriodFlags {
  readonly month?: PeriodFlags;
  readonly ward?: string[];
  readonly limit?: number;
  readonly format: Format | "html";
  readonly table?: TableName;
}
