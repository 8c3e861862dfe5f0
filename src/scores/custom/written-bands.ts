/** Reads one row of a hospital's table, whose bands are written as a chart prints them: "<=40", "41-50", ">38". */

import { ACVPU_LETTERS } from "../../clinical/codes/codes.js";
import type { CodeMeaning } from "../../clinical/codes/vocabulary.js";
import { quote } from "../../clinical/input.js";
import { showValue } from "../../clinical/reading.js";
import { missingPart, timedPart } from "../score.js";
import type { TableRow } from "../table-score.js";
import { type BandedPoints, pointsBy } from "../vital-rows.js";
import { DefinitionError } from "./definition-error.js";
import { describeReadings, inputReader, windowFor } from "./input-reader.js";

const NUMBER = String.raw`-?\d{1,9}(?:\.\d{1,3})?`;
const OPEN_BAND = new RegExp(String.raw`^(<=|>=|<|>|≤|≥)\s*(${NUMBER})$`);
const AND_OVER = new RegExp(String.raw`^(${NUMBER})\s*\+$`);
const CLOSED_BAND = new RegExp(String.raw`^(${NUMBER})(?:\s*(?:-|–|—|to)\s*(${NUMBER}))?$`);

/** An input that states no precision is read to a thousandth. */
const FINEST_STEPS_PER_UNIT = 1000;

interface WrittenBand {
  readonly text: string;
  readonly points: number;
  readonly from: number;
  readonly to: number;
  /** "<" and ">" leave their bound out. */
  readonly strict: boolean;
}

/** This is a band as whole steps of the row's precision, with both ends included. */
interface SteppedBand extends WrittenBand {
  readonly first: number;
  readonly last: number;
}

function readBand(text: string, points: number, { code, definition }: CodeMeaning): WrittenBand {
  const key = text.trim();
  const band = (from: number, to: number, strict = false): WrittenBand => ({
    text,
    points,
    from,
    to,
    strict,
  });
  const { texts = {} } = definition;
  const answer = Object.hasOwn(texts, key.toLowerCase()) ? texts[key.toLowerCase()] : undefined;
  if (answer !== undefined) return band(answer, answer);
  // Systems number ACVPU in several ways, so a number could mean another letter than was intended.
  if (code === "ACVPU") throw new DefinitionError("must be one of A, C, V, P and U", [text]);

  const [, sign, bound] = OPEN_BAND.exec(key) ?? AND_OVER.exec(key)?.toSpliced(1, 0, ">=") ?? [];
  if (sign === "<" || sign === "<=" || sign === "≤") return band(-Infinity, Number(bound), sign === "<");
  if (sign !== undefined) return band(Number(bound), Infinity, sign === ">");
  const [, from, to = from] = CLOSED_BAND.exec(key) ?? [];
  if (from === undefined)
    throw new DefinitionError('is not a band; write one such as "<=40", "41-50", "35.0-38.4" or ">130"', [
      text,
    ]);
  // Some charts print a band from its top, as "110-101".
  return band(Math.min(Number(from), Number(to)), Math.max(Number(from), Number(to)));
}

function inSteps(bands: readonly WrittenBand[], stepsPerUnit: number): SteppedBand[] {
  return bands
    .map((band) => ({
      ...band,
      first: Math.round(band.from * stepsPerUnit) + Number(band.strict),
      last: Math.round(band.to * stepsPerUnit) - Number(band.strict),
    }))
    .sort((a, b) => (a.first === b.first ? 0 : a.first < b.first ? -1 : 1));
}

/** Returns the first gap or overlap, if the bands do not give every possible value exactly one place. */
function findFault(
  bands: readonly SteppedBand[],
  stepsPerUnit: number,
  { code, definition }: CodeMeaning,
): DefinitionError | undefined {
  const [min, max] = definition.range;
  const answerAt = (step: number): string | undefined =>
    code === "ACVPU"
      ? ACVPU_LETTERS[step]
      : Object.entries(definition.texts ?? {}).find(([, value]) => value === step)?.[0];
  const show = (step: number): string => answerAt(step) ?? `${step / stepsPerUnit}`;
  const span = (first: number, last: number): string =>
    first === last ? show(first) : `${show(first)} to ${show(last)}`;
  const [lowest, highest] = [Math.round(min * stepsPerUnit), Math.round(max * stepsPerUnit)];
  let previous: SteppedBand | undefined;
  for (const band of bands) {
    const { text, first, last } = band;
    if (last < lowest || first > highest)
      return new DefinitionError(
        `is outside the range of ${code}, which is ${min} to ${showValue(code, max, definition.unit)}`,
        [text],
      );
    if (previous && first <= previous.last) {
      const shared = span(Math.max(first, lowest), Math.min(last, previous.last, highest));
      return new DefinitionError(`overlaps ${quote(previous.text)}: ${shared} is in both bands`, [text]);
    }
    const next = previous ? previous.last + 1 : lowest;
    if (first > next)
      return new DefinitionError(`leaves a gap: no band has ${span(next, first - 1)}`, [text]);
    previous = band;
  }
  if (previous === undefined) return new DefinitionError("has no bands");
  return previous.last < highest
    ? new DefinitionError(`leaves a gap: no band has ${span(previous.last + 1, highest)}`, [previous.text])
    : undefined;
}

/**
 * Between two bands that are one printed step apart, as "41-50" and "51-100" are, a value is rounded, and halfway it
 * takes the higher points. Bands that meet exactly, as "36-38" and ">38" do, are left alone, so 38.3 is over 38.
 */
function withRounding(bands: readonly SteppedBand[], printedStep: number): SteppedBand[] {
  const lastOf = (lower?: SteppedBand, upper?: SteppedBand): number | undefined => {
    if (!lower || !upper || printedStep === 1 || upper.first - lower.last !== printedStep) return undefined;
    return lower.last + printedStep / 2 - Number(upper.points > lower.points);
  };
  return bands.map((band, index) => ({
    ...band,
    first: (lastOf(bands[index - 1], band) ?? band.first - 1) + 1,
    last: lastOf(band, bands[index + 1]) ?? band.last,
  }));
}

function readBands(row: Readonly<Record<string, number>>, input: CodeMeaning): BandedPoints {
  const bands = Object.entries(row).map(([text, points]) => readBand(text, points, input));
  const decimals = Object.keys(row).flatMap((text) => text.match(/(?<=\.)\d+/g) ?? []);
  const { whole, precision } = input.definition;
  const printed = 10 ** Math.max(0, ...decimals.map(({ length }) => length));
  const stepsPerUnit = Math.max(
    printed,
    whole ? 1 : precision ? Math.round(1 / precision) : FINEST_STEPS_PER_UNIT,
  );

  const stepped = withRounding(inSteps(bands, stepsPerUnit), stepsPerUnit / printed);
  const fault = findFault(stepped, stepsPerUnit, input);
  if (fault) throw fault;
  return pointsBy(
    stepped.map(({ last, points }, index) => [
      index === stepped.length - 1 ? Infinity : last / stepsPerUnit,
      points,
    ]),
    stepsPerUnit,
  );
}

/** Makes one row of a hospital's table. Its part has the input's name. */
export function writtenRow(row: Readonly<Record<string, number>>, input: CodeMeaning): TableRow {
  const points = readBands(row, input);
  const reader = inputReader(input);
  const name = input.code;
  return {
    name,
    inputs: reader.inputs,
    bands: [{ code: input.code, bands: points.bands, stepsPerUnit: points.stepsPerUnit }],
    part(chart, now, windowMs) {
      const found = reader.read(chart, points);
      if (found === undefined) return missingPart(name);
      return timedPart(name, points(found.value), found.readings, found.at, now, windowFor(reader, windowMs));
    },
    describe: ({ readings }) => describeReadings(reader, readings),
  };
}
