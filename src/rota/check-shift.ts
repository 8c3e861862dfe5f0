import { checkName, checkTime } from "../clinical/codes/check-input.js";
import { Problem, quote } from "../clinical/input.js";
import { DAY_MS, describeDuration } from "../clinical/time.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import { comparableBed, EVERY_WARD, type Shift } from "./shift.js";

export const MAX_BEDS_OF_SHIFT = 200;
const MAX_WARDS_OF_SHIFT = 100;
/** A team's bleep may be entered once for a year. */
const MAX_SHIFT_MS = 366 * DAY_MS;
/** A shift that is further from today than this has a mistyped year. */
const MAX_DISTANCE_MS = 2 * 366 * DAY_MS;

/** This is a shift as a caller gives it. An empty text is one that was left out. */
export interface ShiftInput {
  readonly id: string;
  readonly personId: string;
  readonly name: string;
  readonly contact: string;
  readonly level: number;
  readonly wardIds: readonly string[];
  readonly beds: readonly string[];
  readonly from: number | undefined;
  readonly until: number | undefined;
  readonly isShared: boolean;
}

/** Gives a shift for each ward. Its id is empty unless the caller gave one. */
export function checkShift(input: ShiftInput, now: number): Shift[] | Problem {
  const wardIds = input.wardIds.includes(EVERY_WARD) ? [EVERY_WARD] : [...new Set(input.wardIds)];
  const problem = checkPerson(input) ?? checkPlace(input, wardIds);
  if (problem) return problem;
  const from = checkNear("starts_at", input.from, now);
  if (from instanceof Problem) return from;
  const until = checkNear("ends_at", input.until, now);
  if (until instanceof Problem) return until;
  if (until <= from) return new Problem("ends_at", "invalid", "ends_at must be after the shift's start");
  if (until - from > MAX_SHIFT_MS)
    return new Problem("ends_at", "out-of-range", "ends_at is more than a year after the shift's start");
  const beds = [...new Map(input.beds.map((bed) => [comparableBed(bed), bed.trim()])).values()];
  return wardIds.map((wardId) => ({
    id: input.id,
    personId: input.personId.trim(),
    name: input.name.trim() || input.personId.trim(),
    contact: input.contact.trim() || undefined,
    level: input.level,
    wardId,
    beds: beds.length > 0 ? beds : undefined,
    from,
    until,
    isShared: input.isShared || wardIds.length > 1 || wardId === EVERY_WARD,
  }));
}

function checkPerson({ id, personId, name, contact, level }: ShiftInput): Problem | undefined {
  if (personId === "") return new Problem("person_id", "missing", "person_id is required");
  if (ESCALATION_LEVELS[level] === undefined)
    return new Problem("level", "invalid", `level must be one of ${ESCALATION_LEVELS.join(", ")}`);
  return (
    checkName("id", id) ??
    checkName("person_id", personId) ??
    checkName("name", name) ??
    checkName("contact", contact)
  );
}

function checkPlace({ id, beds }: ShiftInput, wardIds: readonly string[]): Problem | undefined {
  if (wardIds.length === 0)
    return new Problem("ward_ids", "missing", `ward_ids is required; ${quote(EVERY_WARD)} is every ward`);
  if (id !== "" && wardIds.length > 1)
    return new Problem(
      "id",
      "invalid",
      "id names one ward's shift; give a shift for each ward, and set shared",
    );
  if (beds.length > 0 && (wardIds.length > 1 || wardIds[0] === EVERY_WARD))
    return new Problem("beds", "invalid", "beds can be listed only for a shift on one ward");
  return checkList("ward_ids", wardIds, MAX_WARDS_OF_SHIFT) ?? checkList("beds", beds, MAX_BEDS_OF_SHIFT);
}

function checkList(field: string, names: readonly string[], limit: number): Problem | undefined {
  if (names.length > limit)
    return new Problem(field, "invalid", `${field} has ${names.length} names; the limit is ${limit}`);
  if (names.includes("")) return new Problem(field, "invalid", `${field} has an empty name`);
  return names.map((name) => checkName(field, name)).find(Boolean);
}

function checkNear(field: string, given: number | undefined, now: number): number | Problem {
  const at = checkTime(field, given, undefined);
  if (at instanceof Problem || Math.abs(at - now) <= MAX_DISTANCE_MS) return at;
  const distance = describeDuration(Math.abs(at - now));
  return new Problem(field, "out-of-range", `${field} is ${distance} from now; the limit is two years`);
}

/** A rota says "Ward 7B" where the record system says 7b. A name that fits no known ward, or several, is kept. */
export function spellWard(given: string, known: ReadonlySet<string>): string {
  if (known.has(given)) return given;
  const plain = (wardId: string): string => wardId.toUpperCase().replace(/^\s*WARD\b|\s+/g, "");
  const [only, second] = [...known].filter((wardId) => plain(wardId) === plain(given));
  return only !== undefined && second === undefined ? only : given;
}
