import {
  type AddressInput,
  type Correction,
  type ObservationInput,
  type PatientDetails,
  Problem,
  quote,
  type SeriesInput,
} from "../input.js";
import { NO_READING, soundDetails } from "../patient-details.js";
import { type EnteredBy, type Provenance, soundProvenance } from "../provenance.js";
import type { Result } from "../reading.js";
import { DAY_MS, describeDuration, MINUTE_MS } from "../time.js";
import { checkResult, checkUnit, isInRange, outOfRange } from "./check-result.js";
import { type Code, unitsOf } from "./codes.js";
import type { Unit } from "./units.js";
import { type CodeMeaning, findCode, type Vocabulary } from "./vocabulary.js";

export const MAX_NAME_LENGTH = 200;
export const MAX_CLOCK_SKEW_MS = 5 * MINUTE_MS;
const MAX_SERIES_AGE_MS = 30 * DAY_MS;
export const MAX_PERIOD_MS = MINUTE_MS;
const MIN_PERIOD_MS = 1;

/** Earlier times are a sender's unset clock, or seconds taken for milliseconds. */
const EARLIEST_LIVE_TIME = Date.UTC(1971, 0);

export interface Observation extends Result {
  readonly code: Code;
  readonly at: number;
  /** The sender gave no time, so `at` is the time of arrival. */
  readonly timeAssumed: boolean;
  readonly source: string;
  /** This is the sender's own id for the observation, or "" if it gave none. */
  readonly senderId: string;
  readonly correction: Correction | undefined;
  readonly provenance?: Provenance | undefined;
  readonly details?: PatientDetails | undefined;
  /** A monitor's median has none, and nor has a reading that release 0.1.0 stored. */
  readonly enteredBy?: EnteredBy | undefined;
}

export interface Series {
  readonly code: Code;
  readonly source: string;
  readonly unit: Unit;
  readonly start: number;
  readonly periodMs: number;
  /** The values are in `unit`, and NaN marks an unusable sample. */
  readonly values: readonly number[];
}

export interface CheckContext {
  /**
   * This is undefined for a file's history, where every item needs a time and none counts as being in the
   * future.
   */
  readonly now: number | undefined;
  readonly vocabulary: Vocabulary;
  readonly enteredBy?: EnteredBy | undefined;
}

const NO_RESULT: Result = { value: undefined, unit: "", text: "", absent: undefined };

export function checkObservation(input: ObservationInput, context: CheckContext): Observation | Problem {
  const problem =
    input.malformed ??
    checkAddress(input) ??
    checkName("source", input.source) ??
    checkName("id", input.id) ??
    checkName("text", input.text) ??
    checkName("unit", input.unit);
  if (problem) return problem;
  if (input.details && input.code === NO_READING) return checkDetailsAlone(input, context);
  const meaning = checkCode(input.code, context.vocabulary);
  if (meaning instanceof Problem) return meaning;
  const result =
    input.correction === "retracted" ? NO_RESULT : checkResult(input, meaning, context.vocabulary);
  if (result instanceof Problem) return result;
  if (input.correction && !input.id && input.observedAt === undefined) {
    return new Problem(
      "observed_at",
      "missing",
      "a correction needs the id or the time of the observation that it corrects",
    );
  }
  const at = checkTime("observed_at", input.observedAt ?? context.now, context.now);
  if (at instanceof Problem) return at;
  return {
    code: meaning.code,
    at,
    timeAssumed: input.observedAt === undefined,
    value: result.value,
    unit: result.unit,
    text: result.text,
    absent: result.absent,
    source: input.source ?? "",
    senderId: input.id ?? "",
    correction: input.correction,
    provenance:
      input.provenance && soundProvenance(input.provenance, (context.now ?? Infinity) + MAX_CLOCK_SKEW_MS),
    details: input.details && soundDetails(input.details, at),
    enteredBy: context.enteredBy,
  };
}

function checkDetailsAlone(
  { details = {}, observedAt, source = "" }: ObservationInput,
  { now }: CheckContext,
): Observation | Problem {
  const at = checkTime("observed_at", observedAt ?? now, now);
  if (at instanceof Problem) return at;
  return {
    ...NO_RESULT,
    code: NO_READING as Code,
    at,
    timeAssumed: observedAt === undefined,
    source,
    senderId: "",
    correction: undefined,
    details: soundDetails(details, at),
  };
}

export interface CheckedSeries {
  readonly series: Series;
  /** This describes the first impossible sample. Every impossible sample has become a gap. */
  readonly flaw: Problem | undefined;
}

export function checkSeries(input: SeriesInput, context: CheckContext): CheckedSeries | Problem {
  const problem =
    input.malformed ??
    checkAddress(input) ??
    checkName("source", input.source) ??
    checkName("unit", input.unit);
  if (problem) return problem;
  const meaning = checkCode(input.code, context.vocabulary);
  if (meaning instanceof Problem) return meaning;
  const { code, definition } = meaning;
  if (!definition.continuous) {
    return new Problem("code", "invalid", `${code} is not a monitor signal; send it as an observation`);
  }
  const timing = checkTiming(input, context.now);
  if (timing instanceof Problem) return timing;

  const values = input.values.slice();
  for (const index of input.unusable ?? []) {
    if (!(index in values))
      return new Problem(
        "unusable",
        "invalid",
        `index ${index} is not that of one of the ${values.length} values`,
      );
    values[index] = Number.NaN;
  }
  const units = unitsOf(definition);
  const possible = values.find((value) => units.some((unit) => isInRange(definition, value, unit)));
  const unit = checkUnit(input.unit, meaning, possible ?? 0, context.vocabulary);
  if (unit instanceof Problem) return unit;
  let flaw: Problem | undefined;
  const [min, max] = unit === definition.unit ? definition.range : [Infinity, -Infinity];
  values.forEach((value, index) => {
    if ((value >= min && value <= max) || Number.isNaN(value) || isInRange(definition, value, unit)) return;
    flaw ??= outOfRange(meaning, value, unit, `values[${index}]`);
    values[index] = Number.NaN;
  });
  return {
    series: {
      code,
      source: input.source ?? "",
      unit,
      start: timing.start,
      periodMs: timing.periodMs,
      values,
    },
    flaw,
  };
}

function checkTiming(
  input: SeriesInput,
  now: number | undefined,
): { start: number; periodMs: number } | Problem {
  const { periodMs, values } = input;
  if (values.length === 0) return new Problem("values", "missing", "a series needs at least one value");
  if (periodMs === undefined)
    return new Problem("period", "missing", "a series needs the time between its samples");
  if (!(periodMs >= MIN_PERIOD_MS && periodMs <= MAX_PERIOD_MS)) {
    return new Problem("period", "out-of-range", `period is ${periodMs} ms; it must be from 1 ms to 60 s`);
  }
  const start = checkTime("start", input.start, now);
  if (start instanceof Problem) return start;
  const last = checkTime("values", start + (values.length - 1) * periodMs, now);
  if (last instanceof Problem) return last;
  if (now !== undefined && now - start > MAX_SERIES_AGE_MS) {
    return new Problem("start", "out-of-range", "start is more than 30 days ago");
  }
  return { start, periodMs };
}

function checkCode(name: string, vocabulary: Vocabulary): CodeMeaning | Problem {
  if (name === "") return new Problem("code", "missing", "code is required");
  return (
    findCode(name, vocabulary) ??
    new Problem("code", "unknown-code", `${quote(name)} is not a known name or LOINC code; see ListCodes`)
  );
}

/** Times are cut to milliseconds here, so that cached and rebuilt state agree. */
export function checkTime(field: string, at: number | undefined, now: number | undefined): number | Problem {
  if (at === undefined) return new Problem(field, "missing", `${field} is required`);
  if (!Number.isFinite(at)) return new Problem(field, "invalid", `${field} is not a valid time`);
  if (now !== undefined && at > now + MAX_CLOCK_SKEW_MS) {
    return new Problem(
      field,
      "in-future",
      `${field} is ${describeDuration(at - now)} ahead of the service's clock; the limit is 5 min`,
    );
  }
  if (now !== undefined && at < EARLIEST_LIVE_TIME) {
    return new Problem(
      field,
      "out-of-range",
      `${field} is before 1971; the sender's clock is probably unset`,
    );
  }
  return Math.floor(at);
}

function checkAddress({ encounterId, patientId, wardId, bed, site }: AddressInput): Problem | undefined {
  if (!encounterId && !patientId && !(wardId && bed)) {
    return bed
      ? new Problem("ward_id", "missing", "a bed needs its ward_id")
      : new Problem(
          "encounter_id",
          "missing",
          "encounter_id is required, or else ward_id and bed, or patient_id",
        );
  }
  return (
    checkName("encounter_id", encounterId) ??
    checkName("patient_id", patientId) ??
    checkName("ward_id", wardId) ??
    checkName("bed", bed) ??
    checkName("site", site)
  );
}

/**
 * PostgreSQL or a terminal would act on a control character, and half of a surrogate pair cannot be
 * encoded.
 */
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

export function checkName(field: string, text: string | undefined): Problem | undefined {
  if (!text) return undefined;
  if (text.length > MAX_NAME_LENGTH) {
    return new Problem(
      field,
      "invalid",
      `${field} has ${text.length} characters; the limit is ${MAX_NAME_LENGTH}`,
      MAX_NAME_LENGTH,
    );
  }
  if (UNPRINTABLE.test(text)) return new Problem(field, "invalid", `${field} holds a control character`);
  return text.trim() === "" ? new Problem(field, "invalid", `${field} is blank`) : undefined;
}
