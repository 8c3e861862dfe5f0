/**
 * The Maternal Early Warning Criteria: Mhyre et al., Obstetrics and Gynecology 124:782, 2014. The total counts the
 * criteria that are met. Those alone miss early sepsis and bleeding, so the alert, which is ours, looks further.
 */

import type { Chart } from "../clinical/chart/chart.js";
import { counted } from "../clinical/chart/newest.js";
import { OXYGEN_CODES } from "../clinical/chart/oxygen.js";
import { urineRate } from "../clinical/chart/urine.js";
import { lengthOf } from "../clinical/chart/windows.js";
import { type Code, definitionOf } from "../clinical/codes/codes.js";
import { type Reading, showReading } from "../clinical/reading.js";
import type { Bands } from "./bands.js";
import {
  CONFUSED,
  CONSCIOUSNESS_CODES,
  sedationTracker,
  unsedatedConsciousness,
  withConsciousnessSteps,
} from "./consciousness.js";
import {
  inputWindow,
  intervalByRisk,
  intervalSetting,
  type RowDescription,
  type ScoreContext,
  type ScoreDefinition,
} from "./definition.js";
import { gcsTracker } from "./gcs.js";
import { NEWS2, NEWS2_LIMITS, NEWS2_POINTS, OXYGEN_ROW } from "./news2.js";
import { readingsIn, type ScoredPatient, type Verdict } from "./rule.js";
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
import { scoreFinding } from "./score-finding.js";
import { SEVERITY_OF_RISK, type TableRow, withRisk } from "./table-score.js";
import { bandsAbove, pointsBy, vitalRow } from "./vital-rows.js";

/** Each pair is [up to and including, points]. */
// biome-ignore format: laid out as a table
const CRITERIA = {
  systolic:  [[89, 1],  [160, 0], [Infinity, 1]],
  diastolic: [          [100, 0], [Infinity, 1]],
  pulse:     [[49, 1],  [120, 0], [Infinity, 1]],
  breaths:   [[9, 1],   [30, 0],  [Infinity, 1]],
  spo2:      [[94, 1],  [Infinity, 0]],
} as const satisfies Record<string, Bands>;

const LEAST_URINE_ML_PER_HOUR = 35;
const URINE_HOURS = 2;

/** Each is met from that figure upwards. Severe hypertension is as ACOG defines it. */
const HYPERTENSION = {
  SYSTOLIC_BP: { raised: 140, severe: 160 },
  DIASTOLIC_BP: { raised: 90, severe: 110 },
} as const;
const PRESSURE_WORSE_BY = 10;
const FEVER_FROM = 38;
/** A pulse over this that is also above the systolic pressure suggests bleeding. */
const SHOCK_PULSE_OVER = 110;

const SPO2 = vitalRow("spo2", "SPO2", pointsBy(CRITERIA.spo2));

const ROWS: readonly TableRow[] = [
  vitalRow("systolic_bp", "SYSTOLIC_BP", pointsBy(CRITERIA.systolic)),
  vitalRow("diastolic_bp", "DIASTOLIC_BP", pointsBy(CRITERIA.diastolic)),
  vitalRow("pulse", "HEART_RATE", pointsBy(CRITERIA.pulse)),
  vitalRow("respiration_rate", "RESP_RATE", pointsBy(CRITERIA.breaths)),
  {
    ...SPO2,
    inputs: ["SPO2", ...OXYGEN_CODES],
    // The criterion is for SpO2 on air, so needing oxygen meets it.
    part(chart, now, windowMs) {
      const spo2 = SPO2.part(chart, now, windowMs);
      const oxygen = OXYGEN_ROW.part(chart, now, windowMs);
      if (!oxygen.points || (spo2.points && isValid(spo2))) return spo2;
      return {
        ...oxygen,
        name: spo2.name,
        points: 1,
        readings: [...oxygen.readings, ...spo2.readings],
        note: "on oxygen",
      };
    },
  },
];

const WINDOW = inputWindow("maternity");

/** Most women's urine is not measured, so the part is left out, and not missing, unless it can be judged. */
function urineParts({ urine, charted }: Chart, now: number, windowMs: number): Part[] {
  const rate = urineRate(urine, URINE_HOURS);
  const readings = charted.URINE_OUTPUT;
  if (rate === undefined || readings === undefined) return [];
  const note = `urine ${Math.round(rate)} mL/h for ${URINE_HOURS} h`;
  const part = timedPart(
    "urine",
    Number(rate < LEAST_URINE_ML_PER_HOUR),
    readings,
    readings[0].at,
    now,
    windowMs,
    note,
  );
  return part.points || isValid(part) ? [part] : [];
}

/** A trigger is one reason to alert. */
interface Trigger {
  readonly risk: Risk;
  readonly says: string;
  readonly readings: readonly Reading[];
  readonly scales?: Readonly<Record<string, number>>;
  /** A flag that staff have not been told of is worse, even if the total and the risk stay the same. */
  readonly flags?: readonly string[];
}

/** Returns NEWS2 as it would be if she were not pregnant, less any points for being sedated. */
function news2Of(chart: Chart, now: number, context: ScoreContext): ScoreResult {
  const news2 = NEWS2.compute(chart, now, context);
  if (unsedatedConsciousness(chart, context.stay)?.note !== "sedated") return news2;
  return withRisk(NEWS2_LIMITS, addParts(news2.parts.filter(({ name }) => name !== "consciousness")));
}

/** Returns every reason to alert. With `withExpired`, readings count whatever their age. */
function triggersOf(
  chart: Chart,
  now: number,
  { parts }: ScoreResult,
  news2: ScoreResult,
  withExpired: boolean,
): Trigger[] {
  const triggers: Trigger[] = [];
  const counts = (part: Part): boolean => Boolean(part.points) && (withExpired || isValid(part));
  const newest = (code: Code, sign: 1 | -1): Reading | undefined => {
    const reading = counted(chart, code, (value) => sign * value, chart.windows.chartedHoldMs);
    return reading && (withExpired || now - reading.at < lengthOf(WINDOW, chart.windows))
      ? reading
      : undefined;
  };

  for (const [code, { raised, severe }] of Object.entries(HYPERTENSION)) {
    const reading = newest(code as Code, 1);
    if (reading === undefined || Math.round(reading.value) < raised) continue;
    const scales = { [code]: reading.value / PRESSURE_WORSE_BY };
    triggers.push(
      Math.round(reading.value) >= severe
        ? { risk: "high", says: "severe hypertension", readings: [reading], scales }
        : { risk: "low-medium", says: "raised blood pressure", readings: [reading], scales },
    );
  }

  const met = parts.filter(counts);
  const criteria = `${met.length} warning ${met.length > 1 ? "criteria" : "criterion"}`;
  if (met.length > 0)
    triggers.push({
      risk: met.length > 1 ? "high" : "medium",
      says: criteria,
      readings: readingsIn(met),
      flags: met.map(({ name }) => name),
    });

  const [total = 0, risk = "low"] = withExpired
    ? [news2.totalWithExpired, news2.riskWithExpired]
    : [news2.total, news2.risk];
  if (risk !== "low") {
    const readings = readingsIn(news2.parts.filter(counts));
    triggers.push({
      risk: risk === "high" ? risk : "medium",
      says: "abnormal vital signs",
      readings,
      scales: { news2: total },
    });
  }

  const temperature = newest("TEMPERATURE", 1);
  if (temperature && Math.round(temperature.value * 10) / 10 >= FEVER_FROM)
    triggers.push({ risk: "medium", says: "fever", readings: [temperature], flags: ["fever"] });

  const [pulse, systolic] = [newest("HEART_RATE", 1), newest("SYSTOLIC_BP", -1)];
  if (pulse && systolic && pulse.value > SHOCK_PULSE_OVER && pulse.value > systolic.value)
    triggers.push({
      risk: "medium",
      says: "pulse above systolic pressure",
      readings: [pulse, systolic],
      flags: ["shock"],
    });
  return triggers.sort((a, b) => RISK_RANKS[b.risk] - RISK_RANKS[a.risk]);
}

function compute(chart: Chart, now: number, context: ScoreContext): ScoreResult {
  const windowMs = lengthOf(WINDOW, chart.windows);
  const found = unsedatedConsciousness(chart, context.stay);
  const sum = addParts([
    ...ROWS.map((row) => row.part(chart, now, windowMs)),
    found
      ? timedPart(
          "consciousness",
          Number(found.level > 0),
          found.readings,
          found.at,
          now,
          windowMs,
          found.note,
        )
      : missingPart("consciousness"),
    ...urineParts(chart, now, windowMs),
  ]);
  const news2 = news2Of(chart, now, context);
  const riskOf = (total: number | undefined, withExpired: boolean): Risk | undefined =>
    triggersOf(chart, now, sum, news2, withExpired)[0]?.risk ?? (total === undefined ? undefined : "low");
  return { ...sum, risk: riskOf(sum.total, false), riskWithExpired: riskOf(sum.totalWithExpired, true) };
}

function describeReading(reading: Reading, { parts }: Score): string {
  if (reading.code === "URINE_OUTPUT") return parts.find(({ name }) => name === "urine")?.note ?? "";
  if ((OXYGEN_CODES as readonly Code[]).includes(reading.code)) return "on oxygen";
  return `${definitionOf(reading.code).label} ${showReading(reading)}`;
}

function verdict(score: Score, { chart, now, record, settings }: ScoredPatient): Verdict {
  const severity = SEVERITY_OF_RISK[score.risk ?? "low"];
  const lingering = SEVERITY_OF_RISK[score.riskWithExpired ?? "low"];
  if (severity === undefined) return { finding: undefined, lingering };
  const news2 = news2Of(chart, now, { patient: settings.patient, stay: record, earlier: [] });
  const triggers = triggersOf(chart, now, score, news2, false);
  const readings = [...new Set(triggers.flatMap((trigger) => trigger.readings))];
  const reasons = [...new Set(triggers.map(({ says }) => says))].join(", ");
  const values = [...new Set(readings.map((reading) => describeReading(reading, score)))].join(", ");
  const response =
    severity === "critical"
      ? "emergency obstetric review"
      : score.risk === "medium"
        ? "urgent obstetric review"
        : "recheck, and ask about pre-eclampsia";
  const scales = Object.assign(
    { level: RISK_RANKS[score.risk ?? "low"] },
    ...triggers.map((trigger) => trigger.scales),
  );
  const flags = triggers.flatMap((trigger) => trigger.flags ?? []);
  const finding = scoreFinding(severity, score, `Maternity: ${reasons}, ${response}: ${values}`, flags);
  const specialCase =
    news2.risk === "high"
      ? "maternity_high_news2"
      : score.risk === "low-medium"
        ? "maternity_raised_pressure"
        : undefined;
  return { finding: { ...finding, scales, specialCase, evidence: { readings, score } }, lingering };
}

const DESCRIBED_ROWS: readonly RowDescription[] = [
  ...ROWS,
  { name: "consciousness", inputs: CONSCIOUSNESS_CODES, bands: [bandsAbove("ACVPU", 0, 1)] },
  { name: "urine", inputs: ["URINE_OUTPUT"] },
];

export const MATERNITY: ScoreDefinition = {
  name: "maternity",
  label: "Maternity",
  fullName: "Maternal Early Warning Criteria",
  since: "0.2.0",
  appliesTo: { pregnant: true },
  inputs: [...new Set([...DESCRIBED_ROWS.flatMap(({ inputs }) => inputs), ...NEWS2.inputs])],
  windows: [WINDOW],
  trackers: [gcsTracker, sedationTracker],
  partNames: DESCRIBED_ROWS.map(({ name }) => name),
  rows: DESCRIBED_ROWS,
  worse: "higher",
  bestTotal: 0,
  compute,
  alert: withConsciousnessSteps(CONFUSED, { verdict }),
  primary: {
    riskFrom: { medium: 1, high: 2 },
    // The criteria begin late. A woman who is bleeding has a rising pulse or a falling pressure well before them.
    pagesForTrendTo: (code, value) => (NEWS2_POINTS[code]?.(value) ?? 0) >= 2,
    intervals: [
      intervalSetting("maternity_low_medium", "4h", "raised blood pressure alone"),
      intervalSetting("maternity_medium", "30m"),
      intervalSetting("maternity_high", "15m"),
    ],
    interval({ riskWithExpired = "low" }, { chart, now, context }) {
      return riskWithExpired === "low"
        ? intervalByRisk(news2Of(chart, now, context))
        : `maternity_${riskWithExpired.replace("-", "_")}`;
    },
  },
};
