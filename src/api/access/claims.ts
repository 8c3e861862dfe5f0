/** These read the claims of an identity provider's token. */

export type Claims = Readonly<Record<string, unknown>>;

export const PRINTABLE_NAME = /^\P{Cc}{1,255}$/u;
export const ALL_WARDS = "*";

/** The whole name is tried first, because claims are often named by a URL, dots and all. */
export function claim(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split(".").reduce<unknown>((value, part) => (value as Claims | undefined)?.[part], claims);
}

/** A claim is a list of names or one name. A name is never split, because "parking admin" is not "admin". */
export function namesIn(value: unknown): string[] {
  return [value]
    .flat()
    .filter((item): item is string => typeof item === "string" && PRINTABLE_NAME.test(item));
}
