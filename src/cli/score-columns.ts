/** `replay` and the commands that call a service share these columns, so that their output matches. */
import type { Column } from "./output.js";
import type { Style } from "./terminal.js";

const ORGANS = ["respiration", "coagulation", "liver", "cardiovascular", "cns", "renal"] as const;
const RISK_STYLES: Readonly<Record<string, Style>> = {
  "low-medium": "yellow",
  medium: "yellow",
  high: "red",
  emergency: ["red", "bold"],
};

/** The first release gave these scores their own columns and fields. Every other score follows them. */
export const RELEASED_SCORES = ["news2", "qsofa", "gcs", "sofa"] as const;

export function furtherScores(scores: readonly { readonly name: string }[]): string[] {
  const names = new Set(scores.map(({ name }) => name));
  for (const name of RELEASED_SCORES) names.delete(name);
  return [...names];
}

/** The columns need only this of a score, whether it was worked out here or came from a service. */
export interface ShownScore {
  readonly total?: number | undefined;
  readonly decimals?: number | undefined;
  readonly complete: boolean;
  readonly risk?: string | undefined;
  readonly parts: readonly {
    readonly name: string;
    readonly points?: number | undefined;
    readonly status: string | undefined;
  }[];
}

export function riskStyle(risk: string | undefined): Style | undefined {
  return RISK_STYLES[risk ?? ""];
}

export function severityStyle(severity: string | undefined): Style | undefined {
  return severity === "critical" ? ["red", "bold"] : severity === "warning" ? "yellow" : undefined;
}

/** Gives "5", or "5+" if an input is missing, since the true total may then be higher. */
export function showTotal(score: ShownScore | undefined): string {
  return score?.total === undefined
    ? ""
    : `${score.total.toFixed(score.decimals)}${score.complete ? "" : "+"}`;
}

/** An emergency is spelled out, because it must be noticed on a terminal that has no colour. */
function showTotalWithRisk(score: ShownScore | undefined): string {
  return showTotal(score) + (score?.risk === "emergency" ? " emergency" : "");
}

export function scoreColumns<Row>(
  scoreOf: (row: Row, name: string) => ShownScore | undefined,
  further: readonly string[],
): Column<Row>[] {
  const total = (name: string): Column<Row> => ({
    name,
    value: (row) => scoreOf(row, name)?.total,
    show: (row) => showTotal(scoreOf(row, name)),
  });
  const risk = (row: Row): string | undefined => scoreOf(row, "news2")?.risk;
  const points = (row: Row, organ: string): number | undefined => {
    const part = scoreOf(row, "sofa")?.parts.find(({ name }) => name === organ);
    return part?.status === "expired" ? undefined : part?.points;
  };
  return [
    total("news2"),
    { name: "news2_risk", value: risk, style: (row) => riskStyle(risk(row)) },
    { name: "news2_complete", value: (row) => scoreOf(row, "news2")?.complete ?? false, only: "programs" },
    total("qsofa"),
    total("gcs"),
    total("sofa"),
    ...ORGANS.map(
      (organ): Column<Row> => ({
        name: `sofa_${organ}`,
        value: (row) => points(row, organ),
        only: "programs",
      }),
    ),
    {
      name: "sofa_by_organ",
      value: (row) =>
        ORGANS.flatMap((organ) => (points(row, organ) ? `${organ} ${points(row, organ)}` : [])).join(", "),
      only: "people",
    },
    ...further.map(
      (name): Column<Row> => ({
        ...total(name),
        show: (row) => showTotalWithRisk(scoreOf(row, name)),
        style: (row) => riskStyle(scoreOf(row, name)?.risk),
      }),
    ),
  ];
}
