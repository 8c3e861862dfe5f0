/** Lays what was typed in the form of limits over a patient's own settings, and keeps all that the form does not show. */

export const LEVELS = {
  critical_low: "Critical below",
  warning_low: "Warning below",
  warning_high: "Warning above",
  critical_high: "Critical above",
} as const;
export type Level = keyof typeof LEVELS;
export const LEVEL_KEYS = Object.keys(LEVELS) as Level[];

/** Null removes a limit that the ward has. */
type Limits = Partial<Record<Level, number | null>>;

/** The settings of `SetPatientPolicy`. */
export interface OwnSettings {
  readonly limits?: Readonly<Record<string, Limits | undefined>>;
  readonly [other: string]: unknown;
}

export interface LimitRow {
  readonly name: string;
  readonly label: string;
  readonly unit: string;
  readonly range: readonly [number, number];
  readonly ward: Limits;
}

/** The text of each box that was edited, by the row's name. */
export type Edits = Readonly<Record<string, Partial<Record<Level, string>> | undefined>>;

const NONE = "none";

export const readSettings = (json = ""): OwnSettings => JSON.parse(json || "{}");
export const hasOwnLimits = ({ limits = {} }: OwnSettings): boolean => Object.keys(limits).length > 0;
export const showLimit = (limit: number | null | undefined): string =>
  limit === null ? NONE : `${limit ?? ""}`;

/** Returns "" if no setting is left, which is how the service is told to remove them. */
export function writeSettings({ limits, ...others }: OwnSettings): string {
  const settings = hasOwnLimits({ limits }) ? { ...others, limits } : others;
  return Object.keys(settings).length > 0 ? JSON.stringify(settings) : "";
}

/** Some tablets' number pads have only a comma. */
function readLimit(typed: string): number | null | undefined {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/^(\d+),(\d{1,2})$/, "$1.$2");
  if (text === "") return undefined;
  if (text === NONE) return null;
  return /^-?\d*\.?\d+$/.test(text) ? Number(text) : Number.NaN;
}

function problemsOf({ label, unit, range: [min, max], ward }: LimitRow, own: Limits): string[] {
  const words = (level: Level): string => `“${LEVELS[level].toLowerCase()}”`;
  const set = LEVEL_KEYS.flatMap((level) => {
    const value = own[level] === undefined ? ward[level] : own[level];
    return typeof value === "number"
      ? { level, value, whose: own[level] === undefined ? "the ward's " : "" }
      : [];
  });
  const impossible = set.filter(({ value }) => !(value >= min && value <= max));
  if (impossible.length > 0)
    return impossible.map(({ level }) =>
      `${label}: ${words(level)} must be a number from ${min} to ${max} ${unit}`.trim(),
    );
  return set.flatMap((lower, index) => {
    const upper = set[index + 1];
    if (!upper || lower.value < upper.value || (lower.whose && upper.whose)) return [];
    const [first, second] = [lower, upper].map(
      ({ level, value, whose }) => `${whose}${words(level)} (${value})`,
    );
    return `${label}: ${first} must be less than ${second}`;
  });
}

export function applyEdits(
  settings: OwnSettings,
  rows: readonly LimitRow[],
  edits: Edits,
): { settings: OwnSettings; problems: string[] } {
  const limits = { ...settings.limits };
  const problems = rows.flatMap((row) => {
    const typed = Object.entries(edits[row.name] ?? {}).map(([level, text]) => [level, readLimit(text)]);
    if (typed.length === 0) return [];
    const kept = Object.entries({ ...limits[row.name], ...Object.fromEntries(typed) }).filter(
      ([, limit]) => limit !== undefined,
    );
    if (kept.length > 0) limits[row.name] = Object.fromEntries(kept);
    else delete limits[row.name];
    return problemsOf(row, limits[row.name] ?? {});
  });
  return { settings: { ...settings, limits }, problems };
}
