/** A database may hand JSON back with its keys in another order. */
function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The hash is 64-bit FNV-1a. Records store it, so it must give the same result in every release. */
export function fingerprintOf(value: unknown): string {
  const text = JSON.stringify(value, withSortedKeys);
  let hash = 0xcbf29ce484222325n;
  for (const character of text)
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.charCodeAt(0))) * 0x100000001b3n);
  return hash.toString(36);
}
