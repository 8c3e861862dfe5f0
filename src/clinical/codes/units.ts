interface UnitDefinition {
  readonly shown: string;
  readonly spellings: readonly string[];
  readonly mdc?: Readonly<Record<string, string>>;
  /** This names the release that added the unit, unless that was the first. */
  readonly since?: string;
}

const MICROLITRE = ["ul", "mcl", "mm3", "cumm", "cmm"];

/**
 * Each key is a UCUM unit. `shown` is how a chart prints it, and `spellings` are the other forms that
 * senders use. `mdc` has its codes in ISO/IEEE 11073-10101, each with its reference name less "MDC_DIM_".
 */
const UNITS = {
  "/min": {
    shown: "/min",
    spellings: [
      "bpm",
      "1/min",
      "min-1",
      "permin",
      "perminute",
      "/minute",
      "rpm",
      "brpm",
      "beats/min",
      "beat/min",
      "beats/minute",
      "beatsperminute",
      "breaths/min",
      "breath/min",
      "breaths/minute",
      "breathsperminute",
      "br/min",
      "insp/min",
      "resp/min",
      "b/min",
      "count/min",
    ],
    mdc: { 264672: "PER_MIN", 264864: "BEAT_PER_MIN", 264928: "RESP_PER_MIN" },
  },
  "mm[Hg]": { shown: "mmHg", spellings: ["mmhg", "torr", "mm(hg)"], mdc: { 266016: "MMHG" } },
  kPa: { shown: "kPa", spellings: [], mdc: { 265987: "KILO_PASCAL" } },
  "%": { shown: "%", spellings: ["percent", "pct"], mdc: { 262688: "PERCENT", 268384: "VOL_PERCENT" } },
  "1": { shown: "", spellings: ["fraction", "ratio"], mdc: { 262656: "DIMLESS" } },
  Cel: {
    shown: "°C",
    spellings: ["c", "°c", "degc", "deg.c", "oc", "celsius", "degreesc", "degreescelsius", "degreecelsius"],
    mdc: { 268192: "DEGC" },
  },
  "[degF]": {
    shown: "°F",
    spellings: ["f", "°f", "degf", "deg.f", "of", "fahrenheit", "degreesf", "degreesfahrenheit"],
    mdc: { 266560: "FAHR" },
  },
  "L/min": {
    shown: "L/min",
    spellings: ["lpm", "liters/min", "litres/min", "l/minute"],
    mdc: { 265216: "X_L_PER_MIN" },
  },
  "10*3/uL": {
    shown: "×10³/µL",
    spellings: ["k", "th", "thou", "thous", "thousand", "thousands", "1000", "x1000", "10*3", "103"].flatMap(
      (count) => MICROLITRE.map((volume) => `${count}/${volume}`),
    ),
  },
  "10*9/L": { shown: "×10⁹/L", spellings: ["/nl", "109/l", "e9/l", "giga/l", "gpt/l"] },
  "/uL": {
    shown: "/µL",
    spellings: ["", "1", "cells"].flatMap((count) => MICROLITRE.map((volume) => `${count}/${volume}`)),
    since: "0.2.0",
  },
  "mg/dL": { shown: "mg/dL", spellings: ["mgdl", "mg%", "mg/100ml"], mdc: { 264274: "MILLI_G_PER_DL" } },
  "mg/L": { shown: "mg/L", spellings: [], since: "0.2.0" },
  "umol/L": {
    shown: "µmol/L",
    spellings: ["micromol/l", "mcmol/l", "umoll"],
    mdc: { 266867: "MICRO_MOLE_PER_L" },
  },
  "mmol/L": { shown: "mmol/L", spellings: ["mmoll"], mdc: { 266866: "MILLI_MOLE_PER_L" } },
  "meq/L": { shown: "mEq/L", spellings: ["meql"], mdc: { 266994: "MILLI_EQUIV_PER_L" } },
  "g/L": { shown: "g/L", spellings: ["gm/l"], mdc: { 264192: "X_G_PER_L" }, since: "0.2.0" },
  "g/dL": { shown: "g/dL", spellings: ["gm/dl", "g%", "gdl"], mdc: { 264256: "X_G_PER_DL" }, since: "0.2.0" },
  s: { shown: "s", spellings: ["sec", "secs", "second", "seconds"], mdc: { 264320: "SEC" }, since: "0.2.0" },
  mL: { shown: "mL", spellings: ["cc", "mls"], mdc: { 263762: "MILLI_L" } },
  kg: { shown: "kg", spellings: ["kgs", "kilogram", "kilograms"], mdc: { 263875: "KILO_G" } },
  g: { shown: "g", spellings: ["gm", "gram", "grams"], mdc: { 263872: "X_G" }, since: "0.2.0" },
  "[lb_av]": { shown: "lb", spellings: ["lb", "lbs", "pound", "pounds"], mdc: { 263904: "LB" } },
  "[oz_av]": { shown: "oz", spellings: ["oz", "ounce", "ounces"], since: "0.2.0" },
  "ug/kg/min": {
    shown: "µg/kg/min",
    spellings: ["mcg/kg/min", "ug/(kg.min)"],
    mdc: { 265619: "MICRO_G_PER_KG_PER_MIN" },
  },
  "ug/min": { shown: "µg/min", spellings: ["mcg/min"], mdc: { 265491: "MICRO_G_PER_MIN" } },
  "": { shown: "", spellings: ["points", "score"] },
} satisfies Record<string, UnitDefinition>;

type BuiltInUnit = keyof typeof UNITS;

/** A unit that only a hospital's own input uses is kept as its policy spells it. */
export type Unit = BuiltInUnit | (string & { readonly brand: "hospital unit" });

/** These give the same number for the same sample. */
const CELL_COUNTS: readonly Unit[] = ["10*3/uL", "10*9/L"];

/** An annotation means nothing in UCUM, but a sender who writes "{thousand}/uL" means something by it. */
const MULTIPLIER = /^\{(?:x?1[\d*^e]+|k|thou[a-z]*|mil[a-z]*|lakhs?)\}$/;

/** Drops what does not change a unit's meaning: case, spaces, UCUM annotations and typography. */
function plainSpelling(spelling: string): string {
  return spelling
    .replace("º", "°")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/\{[^{}]*\}/g, (annotation) => (MULTIPLIER.test(annotation) ? annotation.slice(1, -1) : ""))
    .replace("μ", "u")
    .replace(/^[x×*]?10(?:[\^*e]|\*\*)(?=\d)/, "10*")
    .replace(/^[x×]?10\((\d)\)/, "10*$1")
    .replace(/^[x×](?=10)/, "");
}

const BY_SPELLING = new Map<string, Unit>();
for (const [unit, { spellings, mdc = {} }] of Object.entries<UnitDefinition>(UNITS)) {
  // Editions of the standard differ over the "X_" that marks a unit with no prefix.
  const names = Object.values(mdc).flatMap((name) => [name, name.replace(/^X_/, "")]);
  const ofMdc = [...Object.keys(mdc), ...names.map((name) => `mdc_dim_${name.toLowerCase()}`)];
  for (const spelling of [unit, plainSpelling(unit), ...spellings, ...ofMdc])
    BY_SPELLING.set(spelling, unit as Unit);
}

export function findUnit(spelling: string): Unit | undefined {
  return BY_SPELLING.get(spelling) ?? BY_SPELLING.get(plainSpelling(spelling));
}

/** A hospital's policy may have given a spelling another meaning before a later release built it in. */
export function isLaterUnit(unit: Unit): boolean {
  return "since" in UNITS[unit as BuiltInUnit];
}

export function showUnit(unit: Unit): string {
  return Object.hasOwn(UNITS, unit) ? UNITS[unit as BuiltInUnit].shown : unit;
}

/** Two different units count as the same if they give the same number. */
export function isSameUnit(a: string, b: string): boolean {
  if (a === b) return true;
  const [first, second] = [findUnit(a), findUnit(b)];
  if (first === undefined || second === undefined) return plainSpelling(a) === plainSpelling(b);
  return first === second || (isCellCount(first) && isCellCount(second));
}

export function isCellCount(unit: Unit): boolean {
  return CELL_COUNTS.includes(unit);
}

/**
 * Returns the decimal that a float stands for. Division leaves noise in the last digit (84 / 0.28 is
 * 299.99999999999994) and 32-bit sources leave it in the eighth, and neither may change a band.
 */
export function asDecimal(value: number): number {
  return Math.round(value * 100) / 100 === value ? value : Number(value.toPrecision(7));
}

/** Joins a figure to a unit that `showUnit` gave, as in "135/min" and "38.4 °C". */
export function joinUnit(figure: number | string, shownUnit: string): string {
  return ["", "%", "/min"].includes(shownUnit) ? `${figure}${shownUnit}` : `${figure} ${shownUnit}`;
}
