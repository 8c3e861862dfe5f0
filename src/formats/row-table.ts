import type { ObservationInput } from "../clinical/input.js";
import { IndexColumn, NumberColumn, RepeatingColumn, TextColumn } from "./columns.js";

export interface FileRow {
  readonly line: number;
  readonly input: ObservationInput;
}

type Field = Exclude<keyof ObservationInput, "enteredBy">;

function repeating<Name extends Exclude<Field, "value" | "observedAt">>(): RepeatingColumn<
  NonNullable<ObservationInput[Name]>
> {
  return new RepeatingColumn();
}

/**
 * Holds a file's observations in about 30 bytes each, where an object takes ten times that. Each field is named in
 * `add` and `at`, because a loop over the names is several times slower.
 */
export class RowTable implements Iterable<FileRow> {
  #length = 0;
  readonly #lines = new IndexColumn();
  readonly #columns = {
    encounterId: repeating<"encounterId">(),
    patientId: repeating<"patientId">(),
    wardId: repeating<"wardId">(),
    bed: repeating<"bed">(),
    patientIds: repeating<"patientIds">(),
    visitIds: repeating<"visitIds">(),
    site: repeating<"site">(),
    patientClass: repeating<"patientClass">(),
    patientName: repeating<"patientName">(),
    code: repeating<"code">(),
    value: new NumberColumn(),
    text: repeating<"text">(),
    absentReason: repeating<"absentReason">(),
    unit: repeating<"unit">(),
    observedAt: new NumberColumn(),
    id: new TextColumn(),
    source: repeating<"source">(),
    correction: repeating<"correction">(),
    provenance: repeating<"provenance">(),
    details: repeating<"details">(),
    malformed: repeating<"malformed">(),
  } satisfies Record<Field, unknown>;

  get length(): number {
    return this.#length;
  }

  add(line: number, input: ObservationInput): void {
    const row = this.#length++;
    const columns = this.#columns;
    this.#lines.set(row, line);
    columns.encounterId.set(row, input.encounterId);
    columns.patientId.set(row, input.patientId);
    columns.wardId.set(row, input.wardId);
    columns.bed.set(row, input.bed);
    columns.patientIds.set(row, input.patientIds);
    columns.visitIds.set(row, input.visitIds);
    columns.site.set(row, input.site);
    columns.patientClass.set(row, input.patientClass);
    columns.patientName.set(row, input.patientName);
    columns.code.set(row, input.code);
    columns.value.set(row, input.value);
    columns.text.set(row, input.text);
    columns.absentReason.set(row, input.absentReason);
    columns.unit.set(row, input.unit);
    columns.observedAt.set(row, input.observedAt);
    columns.id.set(row, input.id);
    columns.source.set(row, input.source);
    columns.correction.set(row, input.correction);
    columns.provenance.set(row, input.provenance);
    columns.details.set(row, input.details);
    columns.malformed.set(row, input.malformed);
  }

  at(row: number): FileRow {
    const columns = this.#columns;
    const input = {
      encounterId: columns.encounterId.get(row),
      patientId: columns.patientId.get(row),
      wardId: columns.wardId.get(row),
      bed: columns.bed.get(row),
      patientIds: columns.patientIds.get(row),
      visitIds: columns.visitIds.get(row),
      site: columns.site.get(row),
      patientClass: columns.patientClass.get(row),
      patientName: columns.patientName.get(row),
      code: columns.code.get(row) ?? "",
      value: columns.value.get(row),
      text: columns.text.get(row),
      absentReason: columns.absentReason.get(row),
      unit: columns.unit.get(row),
      observedAt: columns.observedAt.get(row),
      id: columns.id.get(row),
      source: columns.source.get(row),
      correction: columns.correction.get(row),
      provenance: columns.provenance.get(row),
      details: columns.details.get(row),
      malformed: columns.malformed.get(row),
    } satisfies Record<Field, unknown>;
    return { line: this.#lines.get(row), input };
  }

  /** The time is cut to milliseconds, as a checked observation's is. It is 0 for a row that has none. */
  timeAt(row: number): number {
    return Math.floor(this.#columns.observedAt.get(row) ?? 0);
  }

  encounterIdAt(row: number): string | undefined {
    return this.#columns.encounterId.get(row);
  }

  *[Symbol.iterator](): Iterator<FileRow> {
    for (let row = 0; row < this.#length; row++) yield this.at(row);
  }
}
