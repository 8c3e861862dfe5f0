import { Problem } from "../../clinical/input.js";
import { passOver } from "../../clinical/passed-over.js";
import { isHistory, ResourceVersions } from "./history.js";
import { type FhirOptions, type FhirReading, readFhirResource, sourceOf } from "./observation.js";
import { type Resolve, ResourceIndex } from "./references.js";
import { propertyOf } from "./schema.js";

export const HOW_TO_WITHDRAW = "to withdraw an Observation, send it with the status entered-in-error";

export interface FhirBundle {
  /** "batch", "transaction", "searchset"… or "" if it is not stated. */
  readonly type: string;
  /** Known before any entry is read, so that a server can refuse too many. */
  readonly size: number;
  /** One reading for each entry, in order. Entries are read as they are asked for. */
  readonly entries: Iterable<FhirReading>;
}

export function isBundle(json: unknown): boolean {
  return propertyOf(json, "resourceType") === "Bundle";
}

export function readFhirBundle(json: unknown, options: FhirOptions, outside?: Resolve): FhirBundle | Problem {
  if (!isBundle(json)) return new Problem("Bundle", "invalid", "the resource is not a Bundle");
  const entries = propertyOf(json, "entry") ?? [];
  if (!Array.isArray(entries)) return new Problem("Bundle.entry", "invalid", "Bundle.entry must be a list");
  const type = propertyOf(json, "type");
  return {
    type: typeof type === "string" ? type : "",
    size: entries.length,
    entries: {
      *[Symbol.iterator](): Generator<FhirReading> {
        const resolve = resolverOf(entries, outside);
        const ofEntries = { ...options, source: sourceOf(json) ?? options.source };
        const history = isHistory(type) ? new ResourceVersions(entries) : undefined;
        for (const [index, entry] of entries.entries())
          yield readEntry(entry, `Bundle.entry[${index}]`, ofEntries, resolve, history);
      },
    },
  };
}

function readEntry(
  entry: unknown,
  path: string,
  options: FhirOptions,
  resolve: Resolve,
  history: ResourceVersions | undefined,
): FhirReading {
  if (history?.isSuperseded(entry))
    return { items: [], problems: [], passedOver: [passOver("not-read", "earlier versions")] };
  const request = propertyOf(entry, "request");
  const method = textOf(request, "method") ?? "POST";
  const deleted = method === "DELETE" ? history?.lastVersionOf(entry) : undefined;
  if (propertyOf(deleted, "resourceType") === "Observation")
    return readFhirResource({ ...(deleted as object), status: "entered-in-error" }, options, path, resolve);
  // In a history, the method only says how the version came about.
  if (history ? method === "DELETE" : method !== "POST" && method !== "PUT")
    return refused(
      new Problem(`${path}.request.method`, "invalid", `${path} must be a POST or a PUT; ${HOW_TO_WITHDRAW}`),
    );
  const resource = propertyOf(entry, "resource");
  if (resource === undefined) {
    const advice = history ? "; set the Subscription to deliver whole resources" : "";
    return refused(new Problem(`${path}.resource`, "missing", `${path} has no resource${advice}`));
  }
  if (isBundle(resource))
    return refused(
      new Problem(`${path}.resource`, "invalid", `${path} holds another Bundle; send that one by itself`),
    );

  const ifNoneExist = method === "POST" && !history ? textOf(request, "ifNoneExist") : undefined;
  const url = textOf(request, "url");
  const condition = ifNoneExist ?? (method === "PUT" && url?.includes("?") ? url : undefined);
  const ofEntry = {
    ...options,
    fullUrl: textOf(entry, "fullUrl"),
    condition,
    ifNoneExists: Boolean(ifNoneExist),
  };
  return readFhirResource(resource, ofEntry, `${path}.resource`, resolve);
}

function textOf(json: unknown, name: string): string | undefined {
  const value = propertyOf(json, name);
  return typeof value === "string" ? value : undefined;
}

function refused(problem: Problem): FhirReading {
  return { items: [], problems: [problem], passedOver: [] };
}

function resolverOf(entries: readonly unknown[], outside: Resolve | undefined): Resolve {
  const index = new ResourceIndex();
  for (const entry of entries) index.add(propertyOf(entry, "resource"), propertyOf(entry, "fullUrl"));
  return (reference) => index.resolve(reference) ?? outside?.(reference);
}
