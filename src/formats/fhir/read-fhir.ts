import { Problem } from "../../clinical/input.js";
import { type Line, linesOf } from "../lines.js";
import { ObservationFile, type ReadOptions, UnreadableFile } from "../observation-file.js";
import { isBundle, readFhirBundle } from "./bundle.js";
import { type JsonDocument, parseJson } from "./json-document.js";
import { type FhirReading, readFhirResource } from "./observation.js";
import { type Resolve, ResourceIndex } from "./references.js";
import { propertyOf } from "./schema.js";

/** A line that has none of these cannot change how another is read. */
const DEPENDED_ON = /"(?:birthDate|Location|Specimen|DiagnosticReport|hasMember)"/;

/** Reads a resource, a Bundle, a list of resources, or NDJSON. */
export function readFhir(text: string, options: ReadOptions): ObservationFile {
  const file = new ObservationFile("fhir");
  const index = new ResourceIndex();
  if (isNdjson(text)) {
    // A resource may come after the Observations that depend on it.
    for (const { content } of DEPENDED_ON.test(text) ? linesOf(text) : []) {
      const document = DEPENDED_ON.test(content) ? parseJson(content) : undefined;
      if (document && !(document instanceof Problem)) index.add(document.json);
    }
    for (const { content, line } of linesOf(text)) {
      const document = parseJson(content);
      if (document instanceof Problem) file.add(line, document);
      else addDocument(file, document, line, options, index.resolve);
    }
    return withDates(file);
  }
  const document = parseJson(text);
  if (document instanceof Problem) throw new UnreadableFile(document.message);
  if (!Array.isArray(document.json) && propertyOf(document.json, "resourceType") === undefined) {
    throw new UnreadableFile("the file is JSON, but not FHIR: it has no resourceType");
  }
  if (Array.isArray(document.json)) for (const resource of document.json) index.add(resource);
  addDocument(file, document, 1, options, index.resolve);
  return withDates(file);
}

/** A file is played in order of time, so each movement needs one, and the time at which it was entered is not used. */
function withDates(file: ObservationFile): ObservationFile {
  const { movements, rows } = file;
  if (movements.length === 0) return file;
  const times = [
    ...movements.map(({ movement }) => movement.at),
    ...Array.from(rows, ({ input }) => input.observedAt ?? Number.NaN),
  ].filter(Number.isFinite);
  const [first, last] = [Math.min, Math.max].map((pick) =>
    times.reduce((a, b) => pick(a, b), times[0] ?? Date.now()),
  ) as [number, number];
  for (const each of movements)
    each.movement = {
      ...each.movement,
      at: Math.min(Math.max(each.movement.at, first), last),
      recordedAt: undefined,
    };
  return file;
}

/** Within one document, a whole object is followed by a comma or a bracket. The first line may be damaged. */
function isNdjson(text: string): boolean {
  const [first, second, third] = linesOf(text);
  if (first === undefined || second === undefined) return false;
  return isWholeObject(first) || ((third === undefined || opensObject(third)) && isWholeObject(second));
}

function opensObject({ content }: Line): boolean {
  return content.trimStart().startsWith("{");
}

function isWholeObject(line: Line): boolean {
  return opensObject(line) && !(parseJson(line.content) instanceof Problem);
}

function addDocument(
  file: ObservationFile,
  { json, memberLines }: JsonDocument,
  line: number,
  options: ReadOptions,
  resolve: Resolve,
): void {
  const isList = Array.isArray(json);
  for (const [position, resource] of (isList ? json : [json]).entries()) {
    const start = line + (isList ? (memberLines[position] ?? 0) : 0);
    const bundle = isBundle(resource) ? readFhirBundle(resource, options, resolve) : undefined;
    if (bundle === undefined)
      addReading(file, start, readFhirResource(resource, options, undefined, resolve));
    else if (bundle instanceof Problem) file.add(start, bundle);
    else {
      let entry = 0;
      for (const reading of bundle.entries)
        addReading(file, isList ? start : line + (memberLines[entry++] ?? 0), reading);
    }
  }
}

function addReading(
  file: ObservationFile,
  line: number,
  { items, problems, passedOver, movements = [], movementProblem }: FhirReading,
): void {
  if (movementProblem) file.add(line, movementProblem);
  for (const movement of movements) file.add(line, movement);
  for (const { input } of items) file.add(line, input);
  for (const problem of problems) file.add(line, problem);
  for (const item of passedOver) file.passOver(item);
}
