import { DefinitionError } from "../scores/custom/definition-error.js";
import type { ScoreEntry } from "./custom-schema.js";

/** Checks what the schema cannot: which keys go together, and that the alert can be reached and can end. */
export function checkScoreEntry({ parts, formula, decimals, worse, alert }: ScoreEntry): void {
  const rows = Object.values(parts ?? {});
  if (rows.length > 0 === (formula !== undefined))
    throw new DefinitionError("needs either parts or a formula");
  if (formula === undefined && (decimals || worse === "lower"))
    throw new DefinitionError("goes only with a formula", [decimals ? "decimals" : "worse"]);
  if (alert === undefined) return;

  const { warning, critical, any_part } = alert;
  if ((warning ?? critical ?? any_part) === undefined)
    throw new DefinitionError("needs warning or critical", ["alert"]);
  if (formula !== undefined && any_part !== undefined)
    throw new DefinitionError("goes only with parts", ["alert", "any_part"]);
  if (
    warning !== undefined &&
    critical !== undefined &&
    (worse === "lower" ? warning <= critical : warning >= critical)
  ) {
    const relation = worse === "lower" ? "above" : "below";
    throw new DefinitionError(`${warning} must be ${relation} critical, which is ${critical}`, [
      "alert",
      "warning",
    ]);
  }
  if (formula !== undefined) return;
  const mostOfEach = rows.map((bands) => Math.max(0, ...Object.values(bands)));
  const mostInAll = mostOfEach.reduce((sum, points) => sum + points, 0);
  for (const [key, most] of [
    ["warning", mostInAll],
    ["critical", mostInAll],
    ["any_part", Math.max(...mostOfEach)],
  ] as const) {
    const limit = alert[key];
    if (limit !== undefined && !(limit > 0 && limit <= most))
      throw new DefinitionError(
        `${limit} must be above 0 and at most ${most}, which is the most that can be scored`,
        ["alert", key],
      );
  }
}
