import { Problem } from "../../clinical/input.js";
import { linesOf } from "../lines.js";
import { ObservationFile, type ReadOptions, UnreadableFile } from "../observation-file.js";
import { isBundle, readFhirBundle } from "./bundle.js";
import { type JsonDocument, parseJson } from "./json-document.js";
import { type FhirReading, readFhirResource } from "./observation.js";
import { propertyOf } from "./schema.js";

/** A resource, a Bundle, a list of resources, or NDJSON. */
export function readFhir(text: string, options: ReadOptions): ObservationFile {
  const file = new ObservationFile("fhir");
  if (isNdjson(text)) {
    for (const { content, line } of linesOf(text)) {
      const document = parseJson(content);
      if (document instanceof Problem) file.add(line, document);
      else addDocument(file, document, line, options);
    }
    return file;
  }
  const document = parseJson(text);
  if (document instanceof Problem) throw new UnreadableFile(document.message);
  if (!Array.isArray(document.json) && propertyOf(document.json, "resourceType") === undefined) {
    throw new UnreadableFile("the file is JSON, but not FHIR: it has no resourceType");
  }
  addDocument(file, document, 1, options);
  return file;
}

/** Either of the first two lines may be the damaged one. In one document, neither would be a whole object. */
function isNdjson(text: string): boolean {
  const [first, second] = linesOf(text);
  if (first === undefined || second === undefined) return false;
  const isWhole = (content: string): boolean =>
    content.trimStart().startsWith("{") && !(parseJson(content) instanceof Problem);
  return isWhole(first.content) || (!/[[:,]$/.test(first.content.trimEnd()) && isWhole(second.content));
}

function addDocument(
  file: ObservationFile,
  { json, memberLines }: JsonDocument,
  line: number,
  options: ReadOptions,
): void {
  const isList = Array.isArray(json);
  for (const [position, resource] of (isList ? json : [json]).entries()) {
    const start = line + (isList ? (memberLines[position] ?? 0) : 0);
    const bundle = isBundle(resource) ? readFhirBundle(resource, options) : undefined;
    if (bundle === undefined) addReading(file, start, readFhirResource(resource, options));
    else if (bundle instanceof Problem) file.add(start, bundle);
    else {
      let index = 0;
      for (const reading of bundle.entries)
        addReading(file, isList ? start : line + (memberLines[index++] ?? 0), reading);
    }
  }
}

function addReading(file: ObservationFile, line: number, { items, problems, passedOver }: FhirReading): void {
  for (const { input } of items) file.add(line, input);
  for (const problem of problems) file.add(line, problem);
  for (const name of passedOver) file.passOver(name);
}
