import type { Policy } from "./policy.js";

/** Returns every ward that the policy names, for any purpose. A ward may be there more than once. */
export function wardsNamedBy({ document, definitions, feeds }: Policy): string[] {
  const { wards = {}, beds = {} } = document.places ?? {};
  return [
    ...Object.keys(document.wards ?? {}),
    ...[...definitions.scores, ...definitions.rules].flatMap(({ appliesTo }) => appliesTo?.wardIds ?? []),
    ...[...feeds.values()].flatMap(({ wardIds = [] }) => wardIds),
    ...Object.values(wards).map(String),
    ...Object.values(beds).map(({ ward }) => String(ward)),
  ];
}
