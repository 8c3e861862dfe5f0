/** A laboratory's report, or a panel, may carry its results inside it and nowhere else. */
import { Problem } from "../../clinical/input.js";
import { MAX_REPEATS, propertyOf } from "./schema.js";

/** A result that leaves one of these out has its report's. */
const INHERITED = ["meta", "subject", "encounter", "issued", "modifierExtension"];
const TIMES = ["effectiveDateTime", "effectiveInstant", "effectivePeriod", "effectiveTiming"];
const WITHDRAWN: readonly unknown[] = ["cancelled", "entered-in-error"];

export interface ContainedResult {
  readonly path: string;
  /** The Observation as it would be if it stood alone. It is undefined if the report does not list it as a result. */
  readonly json: object | undefined;
}

export function containedResults(report: unknown, path: string): ContainedResult[] | Problem {
  const contained = propertyOf(report, "contained");
  if (!Array.isArray(contained) || !contained.some(isObservation)) return [];
  if (contained.length > MAX_REPEATS)
    return new Problem(`${path}.contained`, "invalid", `${path} contains over ${MAX_REPEATS} resources`);
  const listed = new Set([report, ...contained].flatMap(membersOf));
  const others = contained.filter((resource) => !isObservation(resource));
  const reportId = propertyOf(report, "id");
  const status = propertyOf(report, "status");
  const specimens = [propertyOf(report, "specimen")].flat();
  return contained.flatMap((result, index) => {
    if (!isObservation(result)) return [];
    const id = propertyOf(result, "id");
    const inherited = [...INHERITED, ...(TIMES.some((name) => propertyOf(result, name)) ? [] : TIMES)];
    const json = {
      ...Object.fromEntries(inherited.map((name) => [name, propertyOf(report, name)])),
      specimen: specimens.length === 1 ? specimens[0] : undefined,
      ...result,
      // A contained resource's id is unique only within its report.
      id: typeof reportId === "string" ? `${reportId}#${id}` : undefined,
      contained: others,
      ...(WITHDRAWN.includes(status) && { status }),
    };
    return { path: `${path}.contained[${index}]`, json: listed.has(`#${id}`) ? json : undefined };
  });
}

function isObservation(resource: unknown): resource is object {
  return propertyOf(resource, "resourceType") === "Observation";
}

/** Lists the references to the results of a report or a panel. */
export function membersOf(resource: unknown): unknown[] {
  const members = propertyOf(resource, "result") ?? propertyOf(resource, "hasMember");
  return Array.isArray(members) ? members.map((member) => propertyOf(member, "reference")) : [];
}
