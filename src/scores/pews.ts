/**
 * The national Paediatric Early Warning System of NHS England, as the Royal College of Paediatrics and Child Health
 * transcribes its four charts. The points, the levels and the intervals above 2 are published. The alert is ours.
 */

import { ADULT_FROM_YEARS } from "../clinical/age.js";
import { type Chart, memoryOf } from "../clinical/chart/chart.js";
import { highest } from "../clinical/chart/newest.js";
import { FIO2_OF_AIR, OXYGEN_CODES } from "../clinical/chart/oxygen.js";
import { lengthOf } from "../clinical/chart/windows.js";
import type { Code } from "../clinical/codes/codes.js";
import { type Bands, type InputBands, UNROUNDED } from "./bands.js";
import {
  CONSCIOUSNESS_CODES,
  RESPONDS_TO_PAIN,
  RESPONDS_TO_VOICE,
  sedationTracker,
  unsedatedConsciousness,
  withConsciousnessSteps,
} from "./consciousness.js";
import {
  inputWindow,
  intervalSetting,
  type RowDescription,
  type ScoreContext,
  type ScoreDefinition,
  SNOMED_CT,
} from "./definition.js";
import { gcsTracker } from "./gcs.js";
import { amountOf, deviceOf, figureOf, readingsOfDelivery } from "./oxygen-delivery.js";
import type { Patient } from "./population.js";
import { readingsIn, type ScoredPatient, type Severity, type Verdict } from "./rule.js";
import { oxygenTracker } from "./rules/oxygen-rule.js";
import {
  addParts,
  isValid,
  missingPart,
  type Part,
  RISK_RANKS,
  type Risk,
  type Score,
  type ScoreResult,
  timedPart,
} from "./score.js";
import { describeInput, headline, scoreFinding, scoringParts } from "./score-finding.js";
import { SEVERITY_OF_RISK, type TableRow } from "./table-score.js";
import { pointsBy, vitalRow } from "./vital-rows.js";

/** Each pair is [from this value, points]. */
type ChartRow = readonly (readonly [from: number, points: number])[];

// biome-ignore format: laid out like the four charts
const CHARTS = [
  { fromYears: 0, name: "0 to 11 months",
    breaths:  [[0, 4], [10, 2], [20, 1], [30, 0],  [50, 1],  [60, 2],  [70, 4]],
    pulse:    [[0, 4], [80, 2], [90, 1], [110, 0], [150, 1], [170, 2], [180, 4]],
    systolic: [[0, 4], [50, 2], [60, 1], [70, 0],  [90, 1],  [100, 2], [110, 4]] },
  { fromYears: 1, name: "1 to 4 years",
    breaths:  [[0, 4], [10, 2],          [20, 0],  [40, 1],  [50, 2],  [60, 4]],
    pulse:    [[0, 4], [60, 2], [70, 1], [90, 0],  [140, 1], [150, 2], [170, 4]],
    systolic: [[0, 4], [50, 2], [60, 1], [80, 0],  [100, 1], [120, 2], [130, 4]] },
  { fromYears: 5, name: "5 to 12 years",
    breaths:  [[0, 4], [10, 2], [15, 1], [20, 0],  [25, 1],  [40, 2],  [50, 4]],
    pulse:    [[0, 4], [60, 2], [70, 1], [80, 0],  [120, 1], [140, 2], [160, 4]],
    systolic: [[0, 4], [70, 2], [80, 1], [90, 0],  [110, 1], [120, 2], [130, 4]] },
  { fromYears: 13, name: "13 years and over",
    breaths:  [[0, 4],          [10, 1], [15, 0],  [25, 1],  [30, 2],  [40, 4]],
    pulse:    [[0, 4], [50, 2], [60, 1], [70, 0],  [100, 1], [120, 2], [130, 4]],
    systolic: [[0, 4], [80, 2], [90, 1], [100, 0], [120, 1], [130, 2], [140, 4]] },
] as const;

// biome-ignore format: laid out as a table
const AT_EVERY_AGE = {
  spo2:     [[0, 4], [92, 1], [95, 0]],
  // None, mild, moderate, severe.
  distress: [[0, 0], [1, 1], [2, 2], [3, 4]],
  refill:   [[0, 0], [3, 2]],
  flow:     [[0, 1], [2, 2], [6, 4]],
  fio2:     [[0, 1], [30, 2], [50, 4]],
} as const satisfies Record<string, ChartRow>;

const MOST_POINTS = 4;
/** These score the most, whatever the amount of oxygen. Counting a ventilator among them is ours. */
const BREATHING_SUPPORT = ["high-flow", "CPAP", "BiPAP", "ventilator"];

/** Each pair is a level's lowest total, and the level. */
const LEVELS = [
  [13, "emergency"],
  [9, "high"],
  [5, "medium"],
  [0, "low"],
] as const;

const RESPONSE: Partial<Record<Risk, string>> = { emergency: "emergency assessment", high: "rapid review" };

/** A total up to this that has not risen needs a set no sooner than a total of 0 does. This is ours. */
const STABLE_UP_TO = 2;

function pointsFrom(row: ChartRow, value: number): number {
  return row.findLast(([from]) => value >= from)?.[1] ?? 0;
}

function bandsOf(row: ChartRow, stepsPerUnit = 1): Bands {
  return row.map(([, points], index) => [(row[index + 1]?.[0] ?? Infinity) - 1 / stepsPerUnit, points]);
}

/** Makes the row of a sign that is charted in whole numbers. */
function wholeRow(name: string, code: Code, row: ChartRow, note?: string): TableRow {
  return vitalRow(name, code, pointsBy(bandsOf(row)), note);
}

/** Oxygen scores nothing up to `air`, the amount that air has. */
function unroundedBands(code: Code, row: ChartRow, air?: number): InputBands {
  const bands = bandsOf(row, UNROUNDED);
  return { code, bands: air === undefined ? bands : [[air, 0], ...bands], stepsPerUnit: UNROUNDED };
}

const REFILL: TableRow = {
  name: "capillary_refill",
  inputs: ["CAPILLARY_REFILL"],
  bands: [unroundedBands("CAPILLARY_REFILL", AT_EVERY_AGE.refill)],
  part({ charted }, now, windowMs) {
    const reading = highest(charted.CAPILLARY_REFILL);
    if (reading === undefined) return missingPart(this.name);
    return timedPart(
      this.name,
      pointsFrom(AT_EVERY_AGE.refill, reading.value),
      [reading],
      reading.at,
      now,
      windowMs,
    );
  },
};

const OXYGEN: TableRow = {
  name: "oxygen",
  inputs: [...OXYGEN_CODES, "VENTILATED"],
  bands: [
    unroundedBands("O2_FLOW", AT_EVERY_AGE.flow, 0),
    unroundedBands("FIO2", AT_EVERY_AGE.fio2, FIO2_OF_AIR),
  ],
  part(chart, now, windowMs) {
    const { delivery } = memoryOf(chart, oxygenTracker);
    const ventilated = highest(chart.charted.VENTILATED);
    if (ventilated?.value === 1)
      return timedPart(this.name, MOST_POINTS, [ventilated], ventilated.at, now, Infinity);
    if (delivery === undefined) return missingPart(this.name);
    const partOf = (points: number): Part =>
      timedPart(this.name, points, readingsOfDelivery(delivery), delivery.at, now, windowMs);
    if (!delivery.onOxygen) return partOf(0);
    if (BREATHING_SUPPORT.includes(deviceOf(delivery) ?? "")) return partOf(MOST_POINTS);
    const amount = amountOf(delivery);
    if (amount === undefined) return { ...partOf(1), note: "amount not given", lowerBound: true };
    return partOf(
      pointsFrom(amount.code === "FIO2" ? AT_EVERY_AGE.fio2 : AT_EVERY_AGE.flow, figureOf(amount)),
    );
  },
};

const SPO2 = wholeRow("spo2", "SPO2", AT_EVERY_AGE.spo2);
const DISTRESS = wholeRow("respiratory_distress", "RESP_DISTRESS", AT_EVERY_AGE.distress);

const TABLES = CHARTS.map((chart) => ({
  ...chart,
  rows: [
    wholeRow("respiration_rate", "RESP_RATE", chart.breaths, chart.name),
    DISTRESS,
    SPO2,
    OXYGEN,
    wholeRow("pulse", "HEART_RATE", chart.pulse, chart.name),
    wholeRow("systolic_bp", "SYSTOLIC_BP", chart.systolic, chart.name),
    REFILL,
  ],
}));

type Table = (typeof TABLES)[number];

function tableFor({ ageYears = 0 }: Patient): Table {
  return TABLES.findLast(({ fromYears }) => ageYears >= fromYears) as Table;
}

/** Consciousness adds no points, but V is at least high, and P or U is an emergency. */
function riskOf(total: number | undefined, consciousness: number): Risk | undefined {
  if (total === undefined) return undefined;
  const level = LEVELS.find(([from]) => total >= from)?.[1];
  if (consciousness >= RESPONDS_TO_PAIN) return "emergency";
  return consciousness === RESPONDS_TO_VOICE && level !== "emergency" ? "high" : level;
}

const WINDOW = inputWindow("pews");

function compute(chart: Chart, now: number, { patient, stay }: ScoreContext): ScoreResult {
  const windowMs = lengthOf(WINDOW, chart.windows);
  const found = unsedatedConsciousness(chart, stay);
  const awake = found
    ? timedPart("consciousness", 0, found.readings, found.at, now, windowMs, found.note)
    : missingPart("consciousness");
  const sum = addParts([...tableFor(patient).rows.map((row) => row.part(chart, now, windowMs)), awake]);
  const level = found?.level ?? 0;
  return {
    ...sum,
    risk: riskOf(sum.total, isValid(awake) ? level : 0),
    riskWithExpired: riskOf(sum.totalWithExpired, level),
  };
}

/** Returns a part's points, with a minus sign if its reading is below the band that scores 0. */
function signedPoints(parts: readonly Part[], name: string, row: ChartRow): number {
  const { points = 0, readings: [reading] = [] } = parts.find((part) => part.name === name) ?? {};
  return row.some(([from, each]) => each === 0 && (reading?.value ?? 0) >= from) ? points : -points;
}

/**
 * A child in shock keeps a normal pressure. So a pulse that is fast enough for 2 points is a warning with
 * fast breathing or slow refill, and one of 1 point is a warning with both.
 */
function mayBeInShock(parts: readonly Part[], { breaths, pulse }: Table): boolean {
  const signs = [
    signedPoints(parts, "respiration_rate", breaths),
    signedPoints(parts, REFILL.name, AT_EVERY_AGE.refill),
  ].filter((points) => points > 0);
  const fastPulse = signedPoints(parts, "pulse", pulse);
  return fastPulse >= 2 ? signs.length > 0 : fastPulse === 1 && signs.length === 2;
}

/** An infant who tires breathes more slowly, which can lower the total. An older child may only be asleep. */
function mayBeTiring(parts: readonly Part[], { fromYears, breaths }: Table): boolean {
  return fromYears === 0 && signedPoints(parts, "respiration_rate", breaths) <= -2;
}

function severityOf(level: Risk | undefined, parts: readonly Part[], table: Table): Severity | undefined {
  const isWarning =
    parts.some(({ points }) => points === MOST_POINTS) ||
    mayBeInShock(parts, table) ||
    mayBeTiring(parts, table);
  return SEVERITY_OF_RISK[level ?? "low"] ?? (isWarning ? "warning" : undefined);
}

function verdict(score: Score, { chart, record, settings }: ScoredPatient): Verdict {
  const table = tableFor(settings.patient);
  const valid = score.parts.filter(isValid);
  const lingering = severityOf(score.riskWithExpired, score.parts, table);
  const severity = severityOf(score.risk, valid, table);
  if (severity === undefined) return { finding: undefined, lingering };
  const isDrowsy = (unsedatedConsciousness(chart, record)?.level ?? 0) >= RESPONDS_TO_VOICE;
  const causes = [
    ...valid.filter(({ name }) => isDrowsy && name === "consciousness"),
    ...scoringParts(score),
  ];
  const response =
    RESPONSE[score.risk ?? "low"] ??
    (mayBeInShock(valid, table) ? "urgent review for shock or sepsis" : "urgent review");
  const message = `${headline(score)}, ${response}: ${causes.map(describeInput).join(", ")}`;
  const flags = causes.flatMap(({ name, points }) => (points === MOST_POINTS ? name : []));
  if (mayBeTiring(valid, table)) flags.push("tiring");
  const evidence = { readings: readingsIn(valid), score };
  const scales = { level: RISK_RANKS[score.risk ?? "low"] };
  return { finding: { ...scoreFinding(severity, score, message, flags), evidence, scales }, lingering };
}

/** Each row has the bands of every age, which their notes tell apart. */
const ROWS: RowDescription[] = [
  ...(TABLES[0] as Table).rows.map(({ name, inputs }, index) => ({
    name,
    inputs,
    bands: [...new Set(TABLES.flatMap(({ rows }) => rows[index]?.bands ?? []))],
  })),
  { name: "consciousness", inputs: CONSCIOUSNESS_CODES },
];

export const PEWS: ScoreDefinition = {
  name: "pews",
  label: "PEWS",
  since: "0.2.0",
  codings: [{ system: SNOMED_CT, code: "1363261000000104" }],
  appliesTo: { underYears: ADULT_FROM_YEARS },
  ageLimits: CHARTS.map(({ fromYears }) => fromYears),
  inputs: ROWS.flatMap(({ inputs }) => inputs),
  windows: [WINDOW],
  trackers: [gcsTracker, sedationTracker, oxygenTracker],
  partNames: ROWS.map(({ name }) => name),
  rows: ROWS,
  worse: "higher",
  bestTotal: 0,
  compute,
  alert: withConsciousnessSteps(RESPONDS_TO_VOICE, { verdict }),
  primary: {
    riskFrom: { medium: 5, high: 9 },
    // A well child's pressure is not taken at every set.
    setCodes: ["HEART_RATE", "RESP_RATE", "SPO2"],
    intervals: [
      intervalSetting("pews_stable", "4h", "PEWS 0, or 1 or 2 if it has not risen"),
      intervalSetting("pews_low", "1h"),
      intervalSetting("pews_medium", "30m"),
      intervalSetting("pews_high", "30m"),
      intervalSetting("pews_emergency", "15m"),
    ],
    interval({ totalWithExpired: total = 0, riskWithExpired: level = "low" }, { previous = total }) {
      return level === "low" && total <= STABLE_UP_TO && total <= previous ? "pews_stable" : `pews_${level}`;
    },
  },
};
