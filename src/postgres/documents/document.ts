/** This is the one way in which a JSON document is written to PostgreSQL and read back. */
import type { z } from "zod";

/**
 * This release writes this format. Release 0.1.0 wrote format 1, and did not mark it.
 * A new optional field needs no new format, because every release keeps the fields that it does not know.
 */
export const FORMAT = 2;

export type Fields = Record<string, unknown>;

export interface DocumentDefinition {
  readonly name: string;
  /** This is what this release relies on finding. It is checked on reads only, and its output is not used. */
  readonly shape: z.ZodType;
  /**
   * This gives the step from each older format to the next. A format with no step had the same shape.
   * A step may change its argument, must keep the fields that it does not know, and may throw on nonsense.
   */
  readonly upgradeFrom?: Readonly<Record<number, (old: Fields) => Fields>>;
}

/** The message names a field and never a value, so it may be logged. */
export class UnreadableDocument extends Error {}

/** A later release wrote the document. It is sound, and must be left as it is. */
export class NewerDocument extends Error {}

export class DocumentType<Value extends object> {
  constructor(private readonly definition: DocumentDefinition) {}

  /** The format is spliced into the text, because a commit has no time to copy the value. */
  readonly encode = (value: Value): string => `{"format":${FORMAT},${JSON.stringify(value).slice(1)}`;

  /** Takes parsed JSON of this or any earlier format. Fields that this release does not know stay in the result. */
  readonly decode = (stored: unknown): Value => {
    const { name, shape } = this.definition;
    if (typeof stored !== "object" || stored === null || Array.isArray(stored))
      throw new UnreadableDocument(`the ${name} is not a JSON object`);
    const { format = 1, ...fields } = stored as Fields;
    if (typeof format !== "number" || !Number.isInteger(format) || format < 1)
      throw new UnreadableDocument(`the ${name} has no valid format`);
    if (format > FORMAT)
      throw new NewerDocument(
        `a stored ${name} has format ${format}, and this release reads up to ${FORMAT}`,
      );
    const value = this.#upgrade(fields, format);
    const issue = shape.safeParse(value).error?.issues[0];
    if (issue) throw new UnreadableDocument(`the ${name} has no valid ${issue.path.join(".") || "shape"}`);
    return value as Value;
  };

  #upgrade(fields: Fields, format: number): Fields {
    const { name, upgradeFrom } = this.definition;
    let value = fields;
    try {
      for (let from = format; from < FORMAT; from++) value = upgradeFrom?.[from]?.(value) ?? value;
    } catch {
      throw new UnreadableDocument(`the ${name} does not have the shape of format ${format}`);
    }
    return value;
  }
}
