/** Reads the operator's file of destinations. No mistake repeats a value, because that might be a secret. */
import { hash } from "node:crypto";
import { z } from "zod";
import { runAtOnce } from "../clinical/steps.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import { type Checked, type Mistake, shapeMistakes, within } from "../policy/mistake.js";
import { readYamlInSteps } from "../policy/yaml.js";
import type { Destination } from "./destination.js";
import type { Environment } from "./kind.js";
import { KINDS } from "./kinds.js";

const MAX_DESTINATIONS = 200;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;
const SELECTION_KEYS = ["wards", "min_severity", "min_level"] as const;
const PAGING_KEYS = ["min_severity", "min_level", "fallback", "fallback_only"] as const;

const FILE = z.strictObject(
  {
    destinations: z.record(
      z.string().regex(NAME, "a name is up to 64 letters, digits, dots, hyphens and underscores"),
      z.looseObject({}, "must hold the destination's keys, such as kind"),
      "must give each destination's name, with its keys under it",
    ),
  },
  'the file must begin with "destinations:"',
);

function oneOf<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> {
  return z.enum(values, `must be one of ${values.join(", ")}`);
}

/** YAML reads the ward 07 as the number 7, so a number is taken only if the text has no other spelling of it. */
function wardsIn(text: string): z.ZodType<string[]> {
  const words = text.match(/[\w.+-]+/g) ?? [];
  const isPlain = (ward: unknown): boolean =>
    Number.isSafeInteger(ward) && words.every((word) => Number(word) !== ward || word === String(ward));
  const ward = z.preprocess(
    (value) => (isPlain(value) ? String(value) : value),
    z
      .string("a ward's id must be text; put it in quotes")
      .trim()
      .min(1, "a ward's id is empty")
      .regex(/^[^,]*$/, "put several wards in brackets, as in [7a, 7b]"),
  );
  return z.preprocess(
    (value) => (Array.isArray(value) ? value : value === null ? [] : [value]),
    z.array(ward).min(1, "names no ward; leave the key out to have every ward"),
  );
}

function sharedKeysIn(text: string) {
  const flag = z.boolean("must be true or false").optional();
  return z.object({
    kind: oneOf(KINDS.map(({ name }) => name)),
    wards: wardsIn(text).optional(),
    min_severity: oneOf(["warning", "critical"]).optional(),
    min_level: oneOf(ESCALATION_LEVELS).optional(),
    fallback: z.coerce.string().optional(),
    fallback_only: flag,
    patient_name: flag,
  });
}

type SharedKeys = ReturnType<typeof sharedKeysIn>;

function fingerprintOf(keys: object): string {
  return hash("sha256", JSON.stringify(Object.entries(keys).sort())).slice(0, 16);
}

function readDestination(
  name: string,
  entry: Record<string, unknown>,
  sharedKeys: SharedKeys,
  environment: Environment,
): Destination | Mistake[] {
  const ownKeys = Object.fromEntries(
    Object.entries(entry).filter(([key]) => !Object.hasOwn(sharedKeys.shape, key)),
  );
  const kind = KINDS.find((candidate) => candidate.name === entry.kind);
  const shared = sharedKeys.safeParse(entry);
  const own = kind?.settings(environment).safeParse(ownKeys);
  if (!shared.success || !kind || !own?.success)
    return shapeMistakes([...(shared.error?.issues ?? []), ...(own?.error?.issues ?? [])]);

  const { wards, min_severity, min_level = "nurse", fallback, fallback_only, patient_name } = shared.data;
  const forbid = (keys: readonly string[], message: string): Mistake[] =>
    keys.filter((key) => key in entry).map((key) => ({ path: [key], message }));
  const mistakes = [
    ...(kind.takes === "scores"
      ? forbid(PAGING_KEYS, `does not apply, because ${kind.name} takes no pages`)
      : []),
    ...(fallback_only
      ? forbid(SELECTION_KEYS, "does not apply to a destination that is only a fallback")
      : []),
  ];
  if (mistakes.length > 0) return mistakes;
  const scope = {
    wardIds: wards && [...new Set(wards)].sort(),
    criticalOnly: min_severity === "critical",
    minLevel: ESCALATION_LEVELS.indexOf(min_level),
  };
  return {
    name,
    kind: kind.name,
    takes: kind.takes,
    scope: fallback_only ? undefined : scope,
    fallback,
    needsPatient: Boolean(kind.needsPatient || patient_name),
    patientName: patient_name ?? false,
    fingerprint: fingerprintOf(entry),
    addressFingerprint: fingerprintOf({ ...ownKeys, kind: kind.name }),
    open: () => own.data(name),
  } as Destination;
}

function fallbackMistakes(destinations: readonly Destination[]): Mistake[] {
  const byName = new Map<string | undefined, Destination>(destinations.map((each) => [each.name, each]));
  return destinations.flatMap(({ name, scope, fallback }): Mistake[] => {
    const at = (key: string, message: string): Mistake[] => [{ path: [name, key], message }];
    if (scope === undefined && !destinations.some((other) => other.fallback === name))
      return at("fallback_only", "no destination has this one as its fallback");
    if (fallback === undefined) return [];
    if (!byName.has(fallback)) return at("fallback", "is not the name of a destination in this file");
    if (byName.get(fallback)?.takes === "scores") return at("fallback", `${fallback} takes no pages`);
    const chain = [name];
    let next: string | undefined = fallback;
    for (; next !== undefined && !chain.includes(next); next = byName.get(next)?.fallback) chain.push(next);
    return next === name ? at("fallback", `goes round in a circle: ${[...chain, name].join(" -> ")}`) : [];
  });
}

export function readDestinations(text: string, environment: Environment): Checked<Destination[]> {
  // Settings that are pasted from a web page bring non-breaking spaces, which YAML does not take for spaces.
  const yaml = runAtOnce(readYamlInSteps(text.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n")));
  if (yaml.mistakes) return yaml;
  const { value, withLines } = yaml.value;
  const file = FILE.safeParse(value);
  if (!file.success) return { mistakes: withLines(shapeMistakes(file.error.issues)) };

  const entries = Object.entries(file.data.destinations);
  const sharedKeys = sharedKeysIn(text);
  const destinations: Destination[] = [];
  const mistakes: Mistake[] = [];
  if (entries.length > MAX_DESTINATIONS)
    mistakes.push({ path: [], message: `has ${entries.length} entries; the limit is ${MAX_DESTINATIONS}` });
  for (const [name, entry] of entries.slice(0, MAX_DESTINATIONS)) {
    const read = readDestination(name, entry, sharedKeys, environment);
    if (Array.isArray(read)) mistakes.push(...within([name], read));
    else destinations.push(read);
  }
  if (mistakes.length === 0) mistakes.push(...fallbackMistakes(destinations));
  return mistakes.length > 0
    ? { mistakes: withLines(within(["destinations"], mistakes)) }
    : { value: destinations };
}
