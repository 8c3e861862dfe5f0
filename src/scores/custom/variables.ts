/** A variable is a score or an input that a hospital's expression can name. */

import type { Chart } from "../../clinical/chart/chart.js";
import type { Points } from "../../clinical/chart/newest.js";
import { ACVPU_LETTERS, type Code, type CodeDefinition } from "../../clinical/codes/codes.js";
import type { CodeMeaning } from "../../clinical/codes/vocabulary.js";
import type { ScoreDefinition } from "../definition.js";
import { type AlertOptions, readingsIn } from "../rule.js";
import { findScore, isValid, missingPart, type Part, type Score, timedPart } from "../score.js";
import { headline } from "../score-finding.js";
import { describeReadings, inputReader, type Measurement, windowFor } from "./input-reader.js";

/** An expression is worked out from the chart and the scores at one moment. */
export interface Moment {
  readonly chart: Chart;
  readonly scores: readonly Score[];
  readonly now: number;
  /** A reading of each kind of input is current for this long. */
  readonly vitalMs: number;
  readonly labMs: number;
}

export type Value = number | string;

/** An operand is the value of a variable at one moment. */
export interface Operand {
  /** The value is undefined unless it is current. */
  readonly value: Value | undefined;
  /** There is a second value where readings of one instant, or a nurse and a monitor, disagree. */
  readonly other: Value | undefined;
  /** This is the value if what has expired still counted. */
  readonly withExpired: Value | undefined;
  /** It is an input that has never been measured, so no alert can rest on it. */
  readonly neverMeasured?: true;
}

export interface Variable {
  readonly type: "double" | "string";
  /** Readings of these codes can change its value. */
  readonly inputs: readonly Code[];
  /** An input gives here the values that it can have, in its usual unit. */
  readonly possible?: Pick<CodeDefinition, "range" | "unit">;
  /** This is the score that it stands for, if it is not an input. */
  readonly score?: ScoreDefinition;
  /** This is the name of its part in an explanation. */
  readonly name: string;
  read(moment: Moment): Operand;
  /** Returns its readings and status, as a part with no points. */
  explain(moment: Moment): Part;
  /** Puts that part in words: "lactate 3.1 mmol/L". */
  describe(part: Part): string;
}

const MISSING: Operand = { value: undefined, other: undefined, withExpired: undefined };

const NEVER_MEASURED: Operand = { ...MISSING, neverMeasured: true };

const HIGHEST: Points = (value) => value;
const LOWEST: Points = (value) => -value;

/** ACVPU is its letter. Every other input is a number in its usual unit. */
export function inputVariable(meaning: CodeMeaning): Variable {
  const reader = inputReader(meaning);
  const { code, definition } = meaning;
  const toValue = ({ value }: Measurement): Value =>
    code === "ACVPU" ? (ACVPU_LETTERS[value] as string) : value;
  const windowOf = ({ vitalMs, labMs }: Moment): number =>
    windowFor(reader, definition.kind === "vital" ? vitalMs : labMs);

  function lowerOf({ chart }: Moment, high: Measurement): Measurement | undefined {
    if (chart.charted[code]?.length !== 2 && chart.monitored[code] === undefined) return undefined;
    const low = reader.read(chart, LOWEST);
    return low?.value === high.value ? undefined : low;
  }

  return {
    name: code,
    type: code === "ACVPU" ? "string" : "double",
    inputs: reader.inputs,
    possible: definition,
    read(moment) {
      const high = reader.read(moment.chart, HIGHEST);
      if (high === undefined) return moment.chart.charted[code] ? MISSING : NEVER_MEASURED;
      const low = lowerOf(moment, high);
      const value = toValue(high);
      const isCurrent = moment.now - Math.max(high.at, low?.at ?? high.at) < windowOf(moment);
      return { value: isCurrent ? value : undefined, other: low && toValue(low), withExpired: value };
    },
    explain(moment) {
      const high = reader.read(moment.chart, HIGHEST);
      if (high === undefined) return missingPart(code);
      const low = lowerOf(moment, high);
      const readings = low ? [...low.readings, ...high.readings] : high.readings;
      return timedPart(
        code,
        undefined,
        readings,
        Math.max(high.at, low?.at ?? high.at),
        moment.now,
        windowOf(moment),
      );
    },
    describe: ({ readings }) => describeReadings(reader, readings),
  };
}

export function scoreVariable(definition: ScoreDefinition): Variable {
  const { name, inputs } = definition;

  return {
    name,
    type: "double",
    inputs,
    score: definition,
    read({ scores }) {
      const score = findScore(scores, name);
      if (score?.failed) throw new Error(`${name}, which an expression reads, has failed`);
      return { value: score?.total, other: undefined, withExpired: score?.totalWithExpired };
    },
    explain({ scores }) {
      const score = findScore(scores, name);
      if (score?.totalWithExpired === undefined) return missingPart(name);
      const isCurrent = score.total !== undefined;
      return {
        name,
        status: isCurrent ? "current" : "expired",
        points: undefined,
        readings: readingsIn(isCurrent ? score.parts.filter(isValid) : score.parts),
        expiresAt: undefined,
        note: isCurrent ? headline(score) : undefined,
        lowerBound: score.complete ? undefined : true,
      };
    },
    describe: ({ note = "" }) => note,
  };
}

/** Writes the values that a message lists: "NEWS2 6, lactate 3.1 mmol/L". */
export function describeOperands(variables: readonly Variable[], parts: readonly Part[]): string {
  return parts.flatMap((part, index) => (isValid(part) && variables[index]?.describe(part)) || []).join(", ");
}

/** A rule or formula must wait for whatever the scores that it reads wait for. */
export function waitsForOf(variables: readonly Variable[]): AlertOptions["waitsFor"] {
  return [...new Set(variables.flatMap(({ score }) => score?.alert?.waitsFor ?? []))];
}

/** Remembers the last operand, because many rules read the same variable at the same moment. */
export function readOnce(variable: Variable): Variable {
  let lastMoment: Moment | undefined;
  let operand = MISSING;
  return {
    ...variable,
    read(moment) {
      if (moment !== lastMoment) operand = variable.read(moment);
      lastMoment = moment;
      return operand;
    },
  };
}
