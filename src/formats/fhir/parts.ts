/** Finds what an Observation holds under codes that are scored. */
import type { Code } from "../../clinical/codes/codes.js";
import type { Coding } from "../../clinical/codes/coding.js";
import { PRESSURES } from "../../clinical/codes/pressure-pair.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { Problem } from "../../clinical/input.js";
import { type PassedOver, passOver, type SentAs } from "../../clinical/passed-over.js";
import type { Detail } from "../../clinical/patient-details.js";
import { findScored, isLookalike, type Scored, sentCode, unscored } from "../terminology/codings.js";
import { findDetail } from "../terminology/patient-details.js";
import { isSpecimenResult } from "../terminology/specimen.js";
import { type Concept, codedSchema, parseAt, propertyOf } from "./schema.js";

/** A part is the Observation itself, or one of its components. */
export interface Part {
  readonly path: string;
  readonly json: unknown;
  readonly codings: readonly Coding[];
  readonly scored: Scored;
}

export interface Parts {
  readonly parts: Part[];
  /** These are the codes that a panel of this kind may have held. */
  readonly members: readonly Code[];
  readonly detail?: Detail;
  readonly problems: Problem[];
  readonly passedOver: PassedOver[];
}

const USUAL_COMPONENTS: Partial<Record<Code, readonly Code[]>> = {
  GCS_TOTAL: ["GCS_TOTAL", "GCS_EYE", "GCS_VERBAL", "GCS_MOTOR"],
  SPO2: ["SPO2", "O2_FLOW", "FIO2"],
};

export function findParts(json: unknown, path: string, vocabulary: Vocabulary): Parts | Problem {
  const whole = parseAt(codedSchema, json, path);
  if (whole instanceof Problem) return whole;
  const codings = codingsOf(whole.code);
  const own = findScored(codings, vocabulary);
  const members = own?.pair ? PRESSURES : ((own && USUAL_COMPONENTS[own.code]) ?? []);
  const found: Parts = { parts: [], members, problems: [], passedOver: [] };
  const detail = own ? undefined : findDetail(codings);
  if (detail) return { ...found, detail };
  if (!hasValue(json) && !whole.component?.length && propertyOf(json, "hasMember") && (!own || own.pair))
    return {
      ...found,
      members: [],
      passedOver: [passOver("no-result", "panels of other Observations", sentCode(codings))],
    };

  const components = !own && isLookalike(codings) ? [] : (whole.component ?? []);
  for (const [index, component] of components.entries()) {
    const at = `${path}.component[${index}]`;
    const coded = parseAt(codedSchema, component, at);
    if (coded instanceof Problem) {
      found.problems.push(coded);
      continue;
    }
    const ofComponent = codingsOf(coded.code);
    const scored = findScored(ofComponent, vocabulary);
    if (scored) found.parts.push({ path: at, json: component, codings: ofComponent, scored });
    else found.passedOver.push(notScored(ofComponent, component, at));
  }
  // A panel of pressures may repeat its components as "120/80", or give a reason that stands for theirs.
  const isHeadOnly =
    own?.pair &&
    (hasValue(json)
      ? found.parts.some(({ scored }) => scored.code === "SYSTOLIC_BP")
      : found.parts.length > 0 || !propertyOf(json, "dataAbsentReason"));
  if (own && !isHeadOnly) found.parts.unshift({ path, json, codings, scored: own });
  else if (!own && (components.length === 0 || hasValue(json)))
    found.passedOver.push(notScored(codings, json, path));
  return found;
}

/** A concept's text is its label, and is all that some senders give. */
function codingsOf({ coding = [], text }: Concept): Coding[] {
  return text ? [...coding, { display: text }] : coding;
}

function hasValue(json: unknown): boolean {
  return Object.entries(json as object).some(([key, value]) => /^value[A-Z]/.test(key) && value !== null);
}

function notScored(codings: readonly Coding[], json: unknown, path: string): PassedOver {
  if (isSpecimenResult(codings)) return passOver("not-scored", "specimen types", sentCode(codings));
  return unscored(codings, sentValue(json, path));
}

/** Gives the value of an Observation or component as it was sent. Its code is unknown, so it cannot be checked. */
export function sentValue(json: unknown, place: string): SentAs {
  const quantity = propertyOf(json, "valueQuantity");
  const unit = propertyOf(quantity, "code") ?? propertyOf(quantity, "unit");
  const value =
    propertyOf(quantity, "value") ?? propertyOf(json, "valueInteger") ?? propertyOf(json, "valueString");
  return {
    unit: typeof unit === "string" ? unit : undefined,
    value: typeof value === "string" || typeof value === "number" ? String(value) : undefined,
    place,
  };
}
