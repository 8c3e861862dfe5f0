import { ADULT_FROM_YEARS } from "../clinical/age.js";
import type { Vocabulary } from "../clinical/codes/vocabulary.js";
import { isChild, type Patient } from "../scores/population.js";
import { CHILD_AGES } from "./child-ages.js";
import { mergeForChild } from "./child-limits.js";
import { compileDefinitions, type Definitions } from "./definitions.js";
import { compileFeeds, type FeedSettings } from "./feeds.js";
import { fingerprintOf } from "./fingerprint.js";
import { asPatientLayer, type Merged, mergeLayers } from "./layers.js";
import type { Layer, PolicyDocument } from "./schema.js";
import { type Settings, toSettings } from "./settings.js";

/** A ward that takes its patients to be pregnant also has their babies. */
const ASSUMED_PREGNANT_FROM_YEARS = 12;
const MAX_CACHED_SETTINGS = 2000;

/** These facts and the policy together decide a patient's settings. */
export interface Circumstances extends Patient {
  readonly override?: Layer | undefined;
  readonly muted?: readonly string[] | undefined;
}

/** This is one revision of a policy, which has been checked. */
export class Policy {
  readonly definitions: Definitions;
  readonly vocabulary: Vocabulary;
  /** The key is the source. */
  readonly feeds: ReadonlyMap<string, FeedSettings>;
  /**
   * These are the birthdays on which a patient's scores, rules or limits can change, in years, youngest
   * first.
   */
  readonly ageLimits: readonly number[];
  readonly #wards: ReadonlyMap<string, Layer>;
  readonly #customFingerprints: readonly string[];
  readonly #settings = new Map<string, Settings>();

  constructor(
    readonly revision: number,
    readonly document: PolicyDocument,
    /** A stored revision passes the defaults that it was written under. Any other policy has today's. */
    private readonly defaults?: Merged,
  ) {
    this.definitions = compileDefinitions(document);
    this.vocabulary = this.definitions.vocabulary;
    this.feeds = compileFeeds(document.feeds);
    const populations = [...this.definitions.scores, ...this.definitions.rules].flatMap(
      ({ appliesTo }) => appliesTo ?? [],
    );
    const ages = populations.flatMap(({ fromYears, underYears }) =>
      [fromYears ?? [], underYears ?? []].flat(),
    );
    this.ageLimits = [
      ...new Set([
        ADULT_FROM_YEARS,
        ...CHILD_AGES.values(),
        ...ages,
        ...this.definitions.scores.flatMap(({ ageLimits = [] }) => ageLimits),
      ]),
    ].sort((a, b) => a - b);
    const named = populations.flatMap(({ wardIds = [] }) =>
      wardIds.map((wardId): [string, Layer] => [wardId, {}]),
    );
    this.#wards = new Map([...named, ...Object.entries(document.wards ?? {})]);
    this.#customFingerprints = [document.inputs, document.scores, document.rules]
      .filter((section = {}) => Object.keys(section).length > 0)
      .map(fingerprintOf);
  }

  /** Patients whom the policy cannot tell apart share one object. */
  settingsFor(circumstances: Circumstances): Settings {
    const { wardId, ageYears, pregnant, override, muted } = circumstances;
    const ward = this.#wards.has(wardId) ? wardId : "";
    const ageGroup = this.#ageGroupOf(ageYears);
    const key =
      ageGroup !== undefined || pregnant !== undefined || override || muted
        ? `\n${JSON.stringify([ward, ageGroup, pregnant, override, muted])}`
        : ward;
    let settings = this.#settings.get(key);
    if (settings === undefined) {
      if (this.#settings.size >= MAX_CACHED_SETTINGS) this.#settings.clear();
      settings = toSettings(this.merged(circumstances), {
        definitions: this.definitions,
        customFingerprints: this.#customFingerprints,
        patient: this.#patientOf({ ...circumstances, wardId: ward }),
        muted: muted ?? [],
      });
      this.#settings.set(key, settings);
    }
    return settings;
  }

  /** Gives the document with every default of the hospital's settings written out. */
  withDefaults(): PolicyDocument {
    return { ...this.document, hospital: mergeLayers([this.document.hospital], this.defaults) };
  }

  merged(circumstances: Circumstances): Merged {
    const { wardId, override } = circumstances;
    const hospital = mergeLayers([this.document.hospital], this.defaults);
    const ward = this.#wards.get(wardId);
    const own = override && asPatientLayer(override);
    const patient = this.#patientOf(circumstances);
    return isChild(patient)
      ? mergeForChild(hospital, ward, own, patient)
      : mergeLayers([ward, own], hospital);
  }

  /** Returns the last age at which anything changed for a patient of this age. */
  #ageGroupOf(ageYears: number | undefined): number | undefined {
    return ageYears === undefined ? undefined : this.ageLimits.findLast((years) => ageYears >= years);
  }

  /**
   * Returns the patient as scores see them, with the policy's assumptions in place of what is not recorded.
   */
  #patientOf({ wardId, ageYears, pregnant, override }: Circumstances): Patient {
    const assumed = {
      ...this.document.hospital?.assume,
      ...this.#wards.get(wardId)?.assume,
      ...override?.assume,
    };
    const age = this.#ageGroupOf(ageYears ?? assumed.age);
    const canBePregnant = (age ?? Infinity) >= ASSUMED_PREGNANT_FROM_YEARS;
    return { wardId, ageYears: age, pregnant: pregnant ?? (canBePregnant && assumed.pregnant) };
  }
}

export const DEFAULT_POLICY = new Policy(1, {});
