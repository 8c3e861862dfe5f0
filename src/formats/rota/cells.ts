/** Reads the ways in which a rota names a level, a ward, and a shift that nobody fills. */

import { plainName } from "../../clinical/codes/chart-names.js";
import { Problem, quote } from "../../clinical/input.js";
import { EVERY_WARD } from "../../rota/shift.js";
import { cleanCell } from "../csv/header.js";

export const NOT_PAGED = "none";
export type RoleLevel = "nurse" | "nurse-in-charge" | "doctor" | "rapid-response" | typeof NOT_PAGED;

/** The first that fits is taken, so a student nurse is not a nurse, and an outreach sister is not in charge. */
const ROLES: readonly (readonly [RoleLevel, RegExp])[] = [
  [
    NOT_PAGED,
    /\b(hca|hcsw|csw|cna|(care|nursing) assistant|support worker|student|clerk|housekeeper|porter)\b/,
  ],
  ["rapid-response", /\b(rapid ?response|outreach|cco|ccot|rrt|met|medical emergency|crash team)\b/],
  [
    "doctor",
    /^(?!.*\b(nurse|sister|midwife|associate|assistant)\b).*\b(doctor|dr|sho|fy? ?[12]|(ct|st|imt) ?\d|spr|registrar|reg|consultant|resident|intern|hospitalist|attending|physician|md|rmo|(house|medical) officer)\b/,
  ],
  [
    "nurse-in-charge",
    /\b(in ?charge|nurseincharge|nic|sister|charge (nurse|rn)|ward manager|co ?ordinator|(shift|team) lead(er)?)\b/,
  ],
  ["nurse", /\b(nurse|rn|rgn|rmn|sn|s n|lpn|midwife|rm)\b/],
];

/** `own` has the hospital's own names for roles, by their `plainName`. */
export function readLevel(text: string, own: ReadonlyMap<string, RoleLevel>): RoleLevel | Problem {
  if (text === "") return new Problem("level", "missing", "the row has no role; add one, or give --level");
  const words = text
    .toLowerCase()
    .replaceAll(".", "")
    .replace(/[^a-z\d]+/g, " ");
  return (
    own.get(plainName(text)) ??
    ROLES.find(([, pattern]) => pattern.test(words))?.[0] ??
    new Problem("level", "invalid", `the role ${quote(text)} is not known; give its level with --role`)
  );
}

export function readWards(text: string): string[] {
  if (/^(?:all|every)(?: wards?)?$|^(?:whole )?hospital(?:[ -]wide)?$/i.test(text)) return [EVERY_WARD];
  return text.split(/\s*[,;|]\s*/).filter(Boolean);
}

/** A spreadsheet marks a phone number as text with an apostrophe, and a script may write the id 417 as 417.0. */
export function tidyCell(raw: string): string {
  return cleanCell(raw)
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .replace(/^'(?=[=+\-@\d])/, "")
    .replace(/^(\d+)\.0$/, "$1")
    .replace(/^(\d)\.(\d+)e\+?(\d+)$/i, (text, first, rest, power) =>
      rest.length === Number(power) ? first + rest : text,
    );
}

/** A page to a phone number that a spreadsheet has rounded would reach nobody. */
export function checkDigits(field: string, text: string): Problem | undefined {
  if (!/^\d[.,]\d+e[+-]?\d+$/i.test(text)) return undefined;
  return new Problem(
    field,
    "invalid",
    `the ${field} ${quote(text)} has lost digits; save its column as text`,
  );
}

export function isYes(text: string): boolean {
  return /^(?:y|yes|true|1|x|✓|✔)$/i.test(text);
}

const NOBODY =
  "vacant|vacancy|unfilled|unassigned|uncovered|nocover|tbc|tba|tbd|gap|needed|required|requested";
const TEMPORARY = "bank|agency|locum";
const POST = `(?:${TEMPORARY}|shift|post|staff|nurse|rn|doctor|dr|sho|reg)*`;
const UNFILLED = new RegExp(`^(?:${POST}(?:${NOBODY})+${POST}|na|none|)$`);
const UNNAMED = new RegExp(`^(?:${TEMPORARY})${POST}\\d*$`);

/** "Locum" with a bleep can be paged. With none it would hide a gap, and its pages would reach nobody. */
export function isUnfilled(person: string, hasContact: boolean): boolean {
  const plain = plainName(person);
  return UNFILLED.test(plain) || (!hasContact && UNNAMED.test(plain));
}

const AWAY =
  "o x do off dayoff rd rest restday al leave annualleave holiday sick sickleave sl study studyday studyleave " +
  "ml matleave maternityleave toil cancelled canceled absent na";

export function isAway(text: string): boolean {
  return /^\p{Pd}+$/u.test(text) || AWAY.split(" ").includes(plainName(text));
}
