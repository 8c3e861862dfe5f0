import type { Vocabulary } from "../clinical/codes/vocabulary.js";
import { type ObservationInput, Problem } from "../clinical/input.js";
import { type PassedOver, PassedOverCounts } from "../clinical/passed-over.js";
import type { Movement } from "../hospital/movement.js";
import { RowTable } from "./row-table.js";

/** This counts observations, movements and unreadable rows together. It bounds memory where cells are tiny. */
export const MAX_FILE_ITEMS = 5_000_000;
const MAX_UNREADABLE_ROWS = 250_000;
const MAX_PASSED_OVER_NAMES = 1000;
const MAX_PASSED_OVER_NAME_LENGTH = 100;

export type FileFormat = "csv-long" | "csv-wide" | "fhir" | "hl7";
export type DateOrder = "dmy" | "mdy";

export interface ReadOptions {
  /** The zone of times that have no offset: an IANA name or "UTC". Without it they are refused. */
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
  /** An HL7 message's own MSH-18 comes before it. Default: UTF-8. */
  readonly charset?: string;
  /** Without it, HL7 messages for training or debugging are refused. */
  readonly acceptTestMessages?: boolean;
  /** These say whose a CSV file is, where it has no column for that. */
  readonly encounterId?: string;
  readonly patientId?: string;
  readonly vocabulary: Vocabulary;
}

/** The file as a whole cannot be read. The message names the cause. */
export class UnreadableFile extends Error {
  override readonly name = "UnreadableFile";
}

/** What a file holds, in the file's order. Lines count from 1. */
export class ObservationFile {
  readonly rows = new RowTable();
  readonly unreadable: { line: number; problem: Problem }[] = [];
  /** Columns, codes and resources that are not scored, each with a count. Names are safe to print. */
  readonly passedOver = new Map<string, number>();
  readonly unmapped = new PassedOverCounts();
  readonly movements: { line: number; movement: Movement }[] = [];

  constructor(readonly format: FileFormat) {}

  add(line: number, item: ObservationInput | Movement | Problem): void {
    if (item instanceof Problem) this.unreadable.push({ line, problem: item });
    else if ("kind" in item) this.movements.push({ line, movement: item });
    else this.rows.add(line, item);
    const first = this.unreadable[0];
    if (first && this.unreadable.length > MAX_UNREADABLE_ROWS) {
      throw new UnreadableFile(
        `more than ${MAX_UNREADABLE_ROWS} rows cannot be read; the first is line ${first.line}: ${first.problem.message}`,
      );
    }
    if (this.rows.length + this.unreadable.length + this.movements.length > MAX_FILE_ITEMS) {
      throw new UnreadableFile(
        `the file has more than ${MAX_FILE_ITEMS} observations; split it by encounter`,
      );
    }
  }

  passOver(item: PassedOver, count = 1): void {
    if (item.reason === "unmapped") this.unmapped.add(item, count);
    let key = item.name.slice(0, MAX_PASSED_OVER_NAME_LENGTH).replace(/[\p{Cc}\p{Cs}]/gu, " ");
    if (this.passedOver.size >= MAX_PASSED_OVER_NAMES && !this.passedOver.has(key)) key = "others";
    this.passedOver.set(key, (this.passedOver.get(key) ?? 0) + count);
  }
}
