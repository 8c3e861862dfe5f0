/** Reads the result of one Observation or component. */
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { Problem } from "../../clinical/input.js";
import { type PassedOver, passOver } from "../../clinical/passed-over.js";
import { sentCode } from "../terminology/codings.js";
import {
  isPlaceholderResult,
  type NamedResult,
  nameResult,
  type SentResult,
} from "../terminology/results.js";
import type { Part } from "./parts.js";
import { isWaveform, readSamples } from "./sampled-data.js";
import { propertyOf } from "./schema.js";
import { parseResult, readValue } from "./value.js";

/** A `valueSampledData` gives many readings, each some time after the first. */
export type TimedResult = NamedResult & { readonly offsetMs?: number };

export interface PartResults {
  readonly results: TimedResult[];
  readonly problems: Problem[];
  readonly passedOver: PassedOver[];
}

/** All three lists are empty for the head of a panel that has no value of its own. */
export function readPart(part: Part, isAlone: boolean, vocabulary: Vocabulary): PartResults {
  const { path, json, scored, codings } = part;
  const read: PartResults = { results: [], problems: [], passedOver: [] };
  const add = (value: SentResult | undefined, offsetMs?: number): void => {
    const named = value && !isPlaceholderResult(value, scored, vocabulary) && nameResult(scored, value);
    if (!named) read.passedOver.push(passOver("no-result", "placeholders", sentCode(codings)));
    else if (named instanceof Problem)
      read.problems.push(new Problem(`${path}.value`, named.reason, named.message));
    else
      read.results.push(
        ...named.map((result) => (offsetMs === undefined ? result : { ...result, offsetMs })),
      );
  };

  const parsed = parseResult(json, scored, path);
  if (parsed instanceof Problem) return { ...read, problems: [parsed] };
  const { valueSampledData: sampled } = parsed;
  if (sampled && (scored.pair || isWaveform(sampled)))
    return { ...read, passedOver: [passOver("not-read", "waveforms", sentCode(codings))] };
  if (sampled) {
    for (const sample of readSamples(sampled, scored, path, vocabulary)) {
      if (sample instanceof Problem) read.problems.push(sample);
      else add(sample.result, sample.offsetMs);
    }
    return read;
  }
  const value = readValue(parsed, scored, vocabulary);
  if (Object.keys(value).length > 0 || scored.finding) add(value);
  else if (isAlone || !propertyOf(json, "component"))
    read.problems.push(
      new Problem(`${path}.value`, "missing", `${path} has no value and no dataAbsentReason`),
    );
  return read;
}
