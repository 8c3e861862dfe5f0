/** The backtest uses these to show what a policy's silent rules would have done. */
import type { Layer, PolicyDocument } from "./schema.js";

export function hasSilentRules({ hospital, wards = {} }: PolicyDocument): boolean {
  return [hospital, ...Object.values(wards)].some((layer) =>
    Object.values(layer?.alerts ?? {}).includes("silent"),
  );
}

/** Returns the same policy with each silent rule turned on. */
export function withSilentRulesOn(document: PolicyDocument): PolicyDocument {
  const turnOn = (layer: Layer = {}): Layer => ({
    ...layer,
    alerts: Object.fromEntries(
      Object.entries(layer.alerts ?? {}).map(([rule, state]) => [rule, state !== false]),
    ),
  });
  const wards = Object.entries(document.wards ?? {}).map(([ward, layer]) => [ward, turnOn(layer)]);
  return { ...document, hospital: turnOn(document.hospital), wards: Object.fromEntries(wards) };
}
