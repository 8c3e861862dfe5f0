import type { z } from "zod";

/**
 * A mistake is something that is wrong with a policy. `path` leads from the top of the document to the key at
 * fault.
 */
export interface Mistake {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Each mistake reads "path: what is wrong", and ends with its line if it was found in a text. */
export type Checked<Value> =
  { readonly value: Value; readonly mistakes?: undefined } | { readonly mistakes: readonly string[] };

export function showMistake({ path, message }: Mistake): string {
  return `${path.join(".") || "(top)"}: ${message}`;
}

export function within(parent: readonly PropertyKey[], mistakes: readonly Mistake[]): Mistake[] {
  return mistakes.map(({ path, message }) => ({ path: [...parent, ...path], message }));
}

export function shapeMistakes(issues: readonly z.core.$ZodIssue[]): Mistake[] {
  return issues.flatMap((issue): Mistake | Mistake[] => {
    const { path } = issue;
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => ({ path: [...path, key], message: "is not a known key" }));
    if (issue.code === "invalid_key") return within(path, shapeMistakes(issue.issues));
    // Of a setting's several forms, the one whose mistakes lie inside it is the one that was meant.
    const meant =
      issue.code === "invalid_union" &&
      issue.errors.find((form) =>
        form.some((inner) => inner.code === "unrecognized_keys" || inner.path.length > 0),
      );
    return meant ? within(path, shapeMistakes(meant)) : { path, message: issue.message };
  });
}

export function checkShape<Value>(schema: z.ZodType<Value>, candidate: unknown): Checked<Value> {
  const result = schema.safeParse(candidate);
  return result.success
    ? { value: result.data }
    : { mistakes: shapeMistakes(result.error.issues).map(showMistake) };
}
