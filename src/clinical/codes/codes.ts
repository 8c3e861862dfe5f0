import type { Unit } from "./units.js";

/** A GCS part that could not be tested has this value. */
export const NOT_TESTABLE = 0;

/** A letter's index here is its stored value. */
export const ACVPU_LETTERS = ["A", "C", "V", "P", "U"] as const;

export interface CodeDefinition {
  /** The label is written as it reads in the middle of a sentence. */
  readonly label: string;
  /** A state holds until it is changed. A lab result can alert for longer than a vital sign. */
  readonly kind: "vital" | "lab" | "state" | "other";
  readonly unit: Unit;
  /** Each other accepted unit has its conversion to the usual one. */
  readonly otherUnits?: Readonly<Partial<Record<Unit, (value: number) => number>>>;
  /** Its units give different numbers, and the range cannot tell them apart. */
  readonly unitRequired?: boolean;
  /** The range includes both ends, and is in the usual unit. */
  readonly range: readonly [min: number, max: number];
  readonly whole?: boolean;
  /** This is the smallest difference that a chart shows. The default is a thousandth. */
  readonly precision?: number;
  /** These words, in lower case, are accepted in place of a number. */
  readonly texts?: Readonly<Record<string, number>>;
  /**
   * A coded input lists here the name of each value in turn. Systems number these in several ways, so it
   * takes no number.
   */
  readonly answers?: readonly string[];
  /** These words are recorded and count in no score, because nothing was assessed. They are in lower case. */
  readonly notAssessed?: readonly string[];
  /**
   * This maps what a bedside meter shows for a result beyond its range to the value that it counts as. The
   * keys are in lower case.
   */
  readonly offScale?: ReadonlyMap<string, number>;
  /**
   * A reading beyond a limit is worse once it has moved on by this much. By default the limits themselves
   * give the step.
   */
  readonly worseBy?: number;
  /** These are its usual LOINC codes. `STANDARD_CODES` has the rest. */
  readonly loinc?: readonly string[];
  /** A monitor can send it as samples. */
  readonly continuous?: boolean;
  /**
   * This names the release that added the code, unless that was the first. A hospital's own input of the
   * same name takes precedence.
   */
  readonly since?: string;
}

const same = (value: number): number => value;
const fromKilopascals = (value: number): number => value * 7.50062;
const YES_NO = { no: 0, yes: 1, false: 0, true: 1, n: 0, y: 1 };
const UNTESTED = { nt: NOT_TESTABLE, "not testable": NOT_TESTABLE };

function monitored(label: string, unit: Unit, min: number, max: number, ...loinc: string[]): CodeDefinition {
  return { label, kind: "vital", unit, range: [min, max], precision: 1, loinc, continuous: true };
}

function pressure(label: string, max: number, loinc: string): CodeDefinition {
  return { ...monitored(label, "mm[Hg]", 0, max, loinc), otherUnits: { kPa: fromKilopascals } };
}

function gcsPart(label: string, best: number, loinc: string): CodeDefinition {
  return { label, kind: "vital", unit: "", range: [1, best], whole: true, texts: UNTESTED, loinc: [loinc] };
}

/** A rate in µg/min is kept as it is, and divided by the weight when it is scored. */
function drug(label: string): CodeDefinition {
  return {
    label,
    kind: "state",
    unit: "ug/kg/min",
    otherUnits: { "ug/min": same },
    unitRequired: true,
    range: [0, 100],
  };
}

function flag(label: string): CodeDefinition {
  return { label, kind: "state", unit: "", range: [0, 1], whole: true, texts: YES_NO };
}

export const O2_DEVICES = [
  "air",
  "nasal cannula",
  "face mask",
  "Venturi",
  "reservoir mask",
  "high-flow",
  "CPAP",
  "BiPAP",
  "ventilator",
] as const;

/** `spellings` gives further words for some of the answers. */
function coded<Answer extends string>(
  label: string,
  answers: readonly Answer[],
  spellings: Partial<Record<Answer, readonly string[]>>,
): CodeDefinition {
  const texts = [
    ...answers.map((answer, value) => [answer.toLowerCase(), value]),
    ...answers.flatMap((answer, value) => (spellings[answer] ?? []).map((word) => [word, value])),
  ];
  return {
    label,
    kind: "vital",
    unit: "",
    range: [0, answers.length - 1],
    whole: true,
    answers,
    texts: Object.fromEntries(texts),
  };
}

const ACVPU = coded("consciousness", ACVPU_LETTERS, {
  A: ["alert"],
  C: ["confusion", "confused", "new confusion"],
  V: ["voice", "verbal"],
  P: ["pain"],
  U: ["unresponsive"],
});

const DEFINITIONS = {
  HEART_RATE: monitored("pulse", "/min", 0, 350, "8867-4"),
  RESP_RATE: monitored("breathing rate", "/min", 0, 120, "9279-1"),
  SYSTOLIC_BP: pressure("systolic pressure", 350, "8480-6"),
  DIASTOLIC_BP: pressure("diastolic pressure", 300, "8462-4"),
  MAP: pressure("mean arterial pressure", 300, "8478-0"),
  SPO2: monitored("SpO2", "%", 10, 100, "59408-5", "2708-6"),
  TEMPERATURE: {
    ...monitored("temperature", "Cel", 12, 46, "8310-5"),
    otherUnits: { "[degF]": (degrees) => ((degrees - 32) * 5) / 9 },
    precision: 0.1,
  },
  ACVPU: { ...ACVPU, notAssessed: ["asleep"] },
  SUPPLEMENTAL_O2: {
    label: "air or oxygen",
    kind: "vital",
    unit: "",
    range: [0, 1],
    whole: true,
    texts: { air: 0, oxygen: 1, "room air": 0, ra: 0, o2: 1, ...YES_NO },
  },
  O2_FLOW: { label: "oxygen flow", kind: "vital", unit: "L/min", range: [0, 100], loinc: ["3151-8"] },
  FIO2: {
    label: "FiO2",
    kind: "vital",
    unit: "%",
    otherUnits: { "1": (fraction) => fraction * 100 },
    range: [20, 100],
    loinc: ["3150-0"],
  },
  GCS_EYE: gcsPart("GCS eye", 4, "9267-6"),
  GCS_VERBAL: gcsPart("GCS verbal", 5, "9270-0"),
  GCS_MOTOR: gcsPart("GCS motor", 6, "9268-4"),
  GCS_TOTAL: { label: "GCS", kind: "vital", unit: "", range: [3, 15], whole: true, loinc: ["9269-2"] },
  PAO2: {
    label: "PaO2",
    kind: "lab",
    unit: "mm[Hg]",
    otherUnits: { kPa: fromKilopascals },
    unitRequired: true,
    range: [10, 800],
    loinc: ["2703-7"],
  },
  PLATELETS: {
    label: "platelets",
    kind: "lab",
    unit: "10*3/uL",
    otherUnits: { "10*9/L": same, "/uL": (count) => count / 1000 },
    range: [0, 3000],
    loinc: ["777-3", "26515-7"],
  },
  BILIRUBIN: {
    label: "bilirubin",
    kind: "lab",
    unit: "mg/dL",
    otherUnits: { "umol/L": (molar) => molar / 17.1, "mg/L": (mass) => mass / 10 },
    unitRequired: true,
    range: [0, 100],
    loinc: ["1975-2", "14631-6"],
  },
  CREATININE: {
    label: "creatinine",
    kind: "lab",
    unit: "mg/dL",
    otherUnits: { "umol/L": (molar) => molar / 88.4, "mg/L": (mass) => mass / 10 },
    unitRequired: true,
    range: [0, 50],
    loinc: ["2160-0", "14682-9"],
  },
  LACTATE: {
    label: "lactate",
    kind: "lab",
    unit: "mmol/L",
    otherUnits: { "mg/dL": (mass) => mass / 9.008, "meq/L": same },
    unitRequired: true,
    range: [0, 50],
    loinc: ["32693-4"],
  },
  POTASSIUM: {
    label: "potassium",
    kind: "lab",
    unit: "mmol/L",
    otherUnits: { "meq/L": same },
    range: [0.5, 15],
    loinc: ["2823-3"],
  },
  URINE_OUTPUT: { label: "urine output", kind: "other", unit: "mL", range: [0, 10_000], loinc: ["9187-6"] },
  WEIGHT: {
    label: "weight",
    kind: "other",
    unit: "kg",
    otherUnits: {
      "[lb_av]": (pounds) => pounds * 0.45359237,
      g: (grams) => grams / 1000,
      "[oz_av]": (ounces) => (ounces * 0.45359237) / 16,
    },
    unitRequired: true,
    range: [0.2, 700],
    loinc: ["29463-7"],
  },
  NOREPINEPHRINE: drug("norepinephrine"),
  EPINEPHRINE: drug("epinephrine"),
  DOPAMINE: drug("dopamine"),
  DOBUTAMINE: drug("dobutamine"),
  VENTILATED: flag("ventilated"),
  SEDATED: flag("sedated"),
  SPO2_SCALE: { label: "SpO2 scale", kind: "state", unit: "", range: [1, 2], whole: true },
  SOFA_BASELINE: { label: "SOFA baseline", kind: "state", unit: "", range: [0, 24], whole: true },

  RESP_DISTRESS: {
    ...coded("respiratory distress", ["none", "mild", "moderate", "severe"], { none: ["nil", "no"] }),
    since: "0.2.0",
  },
  CAPILLARY_REFILL: {
    label: "capillary refill",
    kind: "vital",
    unit: "s",
    range: [0, 30],
    loinc: ["44963-7", "44971-0"],
    since: "0.2.0",
  },
  O2_DEVICE: {
    ...coded("oxygen device", O2_DEVICES, {
      air: ["room air", "ra", "none"],
      "nasal cannula": ["nasal cannulae", "nasal prongs", "nc"],
      "face mask": ["mask", "facemask", "simple mask", "simple face mask"],
      Venturi: ["venturi mask"],
      "reservoir mask": ["reservoir", "non-rebreather", "non-rebreather mask", "non-rebreathe mask", "nrb"],
      "high-flow": ["high flow", "hfnc", "hfno", "high-flow nasal cannula", "high flow nasal cannula"],
      BiPAP: ["niv"],
      ventilator: ["ventilated"],
    }),
    since: "0.2.0",
  },
  GLUCOSE: {
    label: "glucose",
    kind: "lab",
    unit: "mmol/L",
    otherUnits: { "mg/dL": (mass) => mass / 18, "g/L": (mass) => mass / 0.18 },
    unitRequired: true,
    range: [0, 150],
    // Meters differ in their range. These are the mildest results that a common one shows as a word.
    offScale: new Map([
      ["lo", 1.1],
      ["hi", 27.8],
    ]),
    loinc: ["2345-7", "2339-0", "41653-7", "14749-6", "15074-8"],
    since: "0.2.0",
  },
  SODIUM: {
    label: "sodium",
    kind: "lab",
    unit: "mmol/L",
    otherUnits: { "meq/L": same },
    range: [80, 220],
    worseBy: 3,
    loinc: ["2951-2", "2947-0"],
    since: "0.2.0",
  },
  HAEMOGLOBIN: {
    label: "haemoglobin",
    kind: "lab",
    unit: "g/L",
    otherUnits: { "g/dL": (mass) => mass * 10, "mmol/L": (molar) => molar * 16.11 },
    unitRequired: true,
    range: [5, 300],
    loinc: ["718-7"],
    since: "0.2.0",
  },
  DIALYSIS: { ...flag("on dialysis"), since: "0.2.0" },
  USUAL_ACVPU: { ...ACVPU, label: "usual consciousness", kind: "state", since: "0.2.0" },
  USUAL_GCS: { label: "usual GCS", kind: "state", unit: "", range: [3, 15], whole: true, since: "0.2.0" },
} satisfies Record<string, CodeDefinition>;

export type BuiltInCode = keyof typeof DEFINITIONS;

/** A code names a built-in input, or one that a hospital's policy defines or once defined. */
export type Code = BuiltInCode | (string & { readonly brand: "hospital code" });

export const CODES: Readonly<Record<BuiltInCode, CodeDefinition>> = DEFINITIONS;

export const CODE_NAMES = Object.keys(CODES) as BuiltInCode[];

/**
 * This needs no policy. A hospital's own input gets a definition with no unit, so each of its readings
 * carries the unit that it was stored in, and stays readable if the input is changed or removed.
 */
export function definitionOf(code: Code): CodeDefinition {
  return CODES[code as BuiltInCode] ?? { label: code, kind: "lab", unit: "", range: [-Infinity, Infinity] };
}

/** These codes change how a patient is scored, so only a clinician may set them. */
export const CLINICIAN_CODES: readonly Code[] = ["SPO2_SCALE", "SOFA_BASELINE", "USUAL_ACVPU", "USUAL_GCS"];

export function unitsOf({ unit, otherUnits = {} }: CodeDefinition): Unit[] {
  return [unit, ...(Object.keys(otherUnits) as Unit[])];
}

/** These are the signs that a set usually has. Failing to get one is itself critical. */
export const CORE_VITALS: readonly Code[] = ["HEART_RATE", "RESP_RATE", "SYSTOLIC_BP", "SPO2"];
