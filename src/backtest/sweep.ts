/** A sweep runs the backtest once for each of several values of one setting. */
import { SECOND_MS } from "../clinical/time.js";
import { checkPolicy } from "../policy/check-policy.js";
import { parseDuration } from "../policy/duration.js";
import { amendPolicy } from "../policy/layers.js";
import type { Checked } from "../policy/mistake.js";
import { Policy } from "../policy/policy.js";
import { layerSchema, type PolicyDocument, policySchema } from "../policy/schema.js";
import { readYaml } from "../policy/yaml.js";

/** The count is limited because each value costs a whole run over the history. */
const MAX_SWEEP_VALUES = 25;

const FORM =
  "give SETTING=VALUES, such as limits.HEART_RATE.warning_high=110,120,130 or signals.warning=10s..60s:10s";
const RANGE = /^(.+?)\.\.([^:]+)(?::(.+))?$/;
/** A ward's name may hold dots, so it runs up to the name of a section. */
const OF_WARD = new RegExp(`^wards\\.(.+)\\.((?:${Object.keys(layerSchema.shape).join("|")})\\..+)$`);
const DURATION_UNITS = [
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

export type SweptValue = number | string | boolean | null;

export interface Sweep {
  readonly setting: string;
  readonly points: readonly { readonly value: SweptValue; readonly policy: Policy }[];
}

/** `text` is SETTING=A,B,C or SETTING=FROM..TO:STEP. A setting is the hospital's unless it starts at the top of the policy. */
export function readSweep(text: string, base: PolicyDocument): Checked<Sweep> {
  const [, setting, listed] = /^\s*(.+?)\s*=\s*([^=]+?)\s*$/.exec(text) ?? [];
  if (setting === undefined || listed === undefined) return { mistakes: [FORM] };
  const values = valuesOf(listed);
  if (values.mistakes) return values;
  if (values.value.length > MAX_SWEEP_VALUES)
    return { mistakes: [`there are more than ${MAX_SWEEP_VALUES} values`] };

  const path = pathOf(setting);
  const points: Sweep["points"][number][] = [];
  const mistakes = new Set<string>();
  for (const value of values.value) {
    const fragment = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
    const checked = checkPolicy(amendPolicy(base, fragment as PolicyDocument));
    if (checked.mistakes) for (const mistake of checked.mistakes) mistakes.add(mistake);
    else points.push({ value, policy: new Policy(1, checked.value) });
  }
  return mistakes.size > 0 ? { mistakes: [...mistakes] } : { value: { setting: path.join("."), points } };
}

function pathOf(setting: string): string[] {
  const [, ward, rest] = OF_WARD.exec(setting) ?? [];
  if (ward && rest) return ["wards", ward, ...rest.split(".")];
  const keys = setting.split(".");
  return Object.hasOwn(policySchema.shape, keys[0] ?? "") ? keys : ["hospital", ...keys];
}

function valuesOf(text: string): Checked<SweptValue[]> {
  const [, from, to, step] = RANGE.exec(text) ?? [];
  if (from && to) return rangeOf(from.trim(), to.trim(), step?.trim());
  const list = readYaml(`[${text}]`);
  const isPlain = (value: unknown): boolean => value === null || typeof value !== "object";
  if (list.mistakes || !Array.isArray(list.value) || !list.value.every(isPlain)) return { mistakes: [FORM] };
  return { value: [...new Set<SweptValue>(list.value)] };
}

function rangeOf(from: string, to: string, step: string | undefined): Checked<SweptValue[]> {
  const isOfDurations = Number.isNaN(Number(to));
  const read = isOfDurations ? (text: string): number => parseDuration(text) / SECOND_MS : Number;
  const [first, last, stride] = [read(from), read(to), read(step ?? "")];
  if (!(first <= last && stride > 0))
    return { mistakes: ["a range is FROM..TO:STEP, rising, such as 110..140:10 or 10s..60s:10s"] };
  // The margin and the rounding keep 38..39:0.1 from losing its end, or giving 38.300000000000004.
  const length = Math.min(Math.floor((last - first) / stride + 1e-9) + 1, MAX_SWEEP_VALUES + 1);
  const numbers = Array.from({ length }, (_, index) => Number((first + index * stride).toPrecision(12)));
  return { value: isOfDurations ? numbers.map(asDuration) : numbers };
}

function asDuration(seconds: number): string {
  const [unit, length] = DURATION_UNITS.find(([, length]) => seconds >= length && seconds % length === 0) ?? [
    "s",
    1,
  ];
  return `${seconds / length}${unit}`;
}
