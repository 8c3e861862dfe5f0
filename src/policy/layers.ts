import { parse } from "yaml";
import { DEFAULT_POLICY_YAML } from "./default-policy.js";
import { type Layer, type PolicyDocument, policySchema, SCALE_2_LIMITS } from "./schema.js";

type Filled<Section> = Required<NonNullable<Section>>;

/** These layers have been merged over the defaults, so every duration is present. */
export type Merged = Pick<Layer, "primary" | "assume"> & {
  [Key in "alerts" | "limits" | "child_limits" | "trends"]: NonNullable<Layer[Key]>;
} & {
  [Key in
    | "windows"
    | "signals"
    | "suppression"
    | "levels"
    | "escalation"
    | "early"
    | "recheck"
    | "review"
    | "overdue"
    | "schedule"]: Filled<Layer[Key]>;
};

const DEFAULTS = policySchema.parse(parse(DEFAULT_POLICY_YAML)).hospital as Merged;

export function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function overlay(base: unknown, layer: unknown): unknown {
  if (layer === undefined) return base;
  if (!isSection(base) || !isSection(layer)) return layer;
  const merged = { ...base };
  for (const [key, value] of Object.entries(layer)) merged[key] = overlay(base[key], value);
  return merged;
}

export function mergeLayers(layers: readonly (Layer | undefined)[], base: Merged = DEFAULTS): Merged {
  return layers.reduce<unknown>(overlay, base) as Merged;
}

/** Returns an earlier release's defaults. Today's supply only the durations that it lacked, and add no limit or trend. */
export function asDefaults(stored: Layer | undefined): Merged {
  if (stored === undefined) return DEFAULTS;
  return mergeLayers([stored], {
    ...DEFAULTS,
    primary: undefined,
    alerts: {},
    limits: {},
    child_limits: {},
    trends: {},
  });
}

/** A limit on SpO2 that was chosen for one patient holds on either scale, unless they have both. */
export function asPatientLayer(layer: Layer): Layer {
  return layer.limits?.SPO2
    ? { ...layer, limits: { [SCALE_2_LIMITS]: layer.limits.SPO2, ...layer.limits } }
    : layer;
}

/** Lays a fragment over a policy. The result has not been checked. */
export function amendPolicy(base: PolicyDocument, fragment: PolicyDocument): PolicyDocument {
  return overlay(base, fragment) as PolicyDocument;
}
