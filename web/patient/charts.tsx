import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { AlertEventKind } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Bands } from "../../src/clinical/bands.js";
import { checkResult } from "../../src/clinical/check-result.js";
import { type Code, NO_VOCABULARY } from "../../src/clinical/codes.js";
import { Problem } from "../../src/clinical/input.js";
import { NEWS2_BANDS, news2Risk } from "../../src/clinical/news2.js";
import { inUsualUnit } from "../../src/clinical/reading.js";
import { severityClass } from "../show/alert-line.js";
import { SCORE_NAMES, type ScoreKey, toMs } from "../show/words.js";
import type { History } from "./history.js";
import { Plot } from "./plot.js";
import type { Band, Mark, PlotSpec, Point, Trace } from "./plot-options.js";

const HIGHEST_NEWS2 = 20;
const RISK_TONES = { low: 0, "low-medium": 1, medium: 2, high: 3 };
const NEWS2_RISK_BANDS: Bands = Array.from({ length: HIGHEST_NEWS2 + 1 }, (_, total) => [
  total,
  RISK_TONES[news2Risk(total, false)],
]);

const MARKED = [AlertEventKind.RAISED, AlertEventKind.WORSENED, AlertEventKind.REOPENED];

/** A table gives the top of each band. The edge is drawn halfway to the next value that can be charted. */
function toBands(table: Bands, step: number, labelled = true): Band[] {
  return table
    .filter(([, points], index) => points !== table[index + 1]?.[1])
    .map(([upTo, points], index, merged) => ({
      from: (merged[index - 1]?.[0] ?? -Infinity) + step / 2,
      to: upTo + step / 2,
      tone: points,
      label: labelled && points > 0 ? `${points}` : "",
    }));
}

/** The scale in force now. Scale 2's bands depend on whether the patient is on oxygen. */
function spo2Scale(entry: BoardEntry): { bands: Bands; words: string } {
  const note = entry.scores?.news2?.parts.find((part) => part.name === "spo2")?.note ?? "";
  if (!note.includes("scale 2")) return { bands: NEWS2_BANDS.spo2Scale1, words: "scale 1" };
  return {
    bands: note.includes("oxygen") ? NEWS2_BANDS.spo2Scale2Oxygen : NEWS2_BANDS.spo2Scale2Air,
    words: note,
  };
}

function readings(history: History, code: Code, fromMonitor: boolean): Point[] {
  return history.observations.flatMap(({ observation, fromMonitor: isMonitor }): Point[] => {
    if (observation?.code !== code || isMonitor !== fromMonitor) return [];
    const { result, unit, observedAt } = observation;
    const sent =
      result.case === "value"
        ? { value: result.value }
        : { text: result.case === "text" ? result.value : "" };
    const checked = checkResult({ ...sent, unit }, { code }, NO_VOCABULARY);
    if (checked instanceof Problem || checked.value === undefined) return [];
    return [[toMs(observedAt), inUsualUnit(code, checked.value, checked.unit)]];
  });
}

function vitalTraces(history: History, code: Code, style: Trace["style"] = "charted"): Trace[] {
  return [
    { style: style === "charted" ? "monitor" : "faint", points: readings(history, code, true) },
    { style, points: readings(history, code, false) },
  ];
}

function marksOf(history: History, isWanted: (rule: string) => boolean): Mark[] {
  return history.timeline.flatMap(({ entry }): Mark[] => {
    if (entry.case !== "alertEvent" || !MARKED.includes(entry.value.kind)) return [];
    const { alert, at } = entry.value;
    return alert && isWanted(alert.rule) ? [{ at: toMs(at), kind: severityClass(alert.severity) }] : [];
  });
}

function specsOf(entry: BoardEntry, history: History): PlotSpec[] {
  const { since, until } = history;
  const banded = !entry.scores?.news2?.notApplicable;
  const score = (key: ScoreKey, range: PlotSpec["range"], bands: Band[] = []): PlotSpec => {
    const points = (complete: boolean | undefined): Point[] =>
      history.scores.flatMap(({ at, [key]: { totalWithExpired, complete: isComplete } = {} }): Point[] =>
        totalWithExpired === undefined || isComplete === complete ? [] : [[toMs(at), totalWithExpired]],
      );
    const traces: Trace[] = [
      { style: "steps", points: points(undefined) },
      { style: "hollow", points: points(true) },
    ];
    const marks = marksOf(history, (rule) => rule === key);
    return { title: SCORE_NAMES[key], unit: "", since, until, range, bands, traces, marks, spread: [] };
  };
  const vital = (
    title: string,
    unit: string,
    code: Code,
    range: PlotSpec["range"],
    table: Bands,
  ): PlotSpec => ({
    ...{ title, unit, since, until, range },
    bands: banded ? toBands(table, code === "TEMPERATURE" ? 0.1 : 1) : [],
    traces: [
      ...(code === "SYSTOLIC_BP" ? vitalTraces(history, "DIASTOLIC_BP", "faint") : []),
      ...vitalTraces(history, code),
    ],
    marks: marksOf(history, (rule) => rule.split(":")[1] === code),
    spread: (history.samples[code] ?? []).map(({ start, min, max }) => [toMs(start), min, max]),
  });
  const spo2 = spo2Scale(entry);
  const scored = (spec: PlotSpec): boolean => spec.traces.some((trace) => trace.points.length > 0);
  return [
    ...(banded ? [score("news2", [0, 10], toBands(NEWS2_RISK_BANDS, 1, false))] : []),
    vital("Breaths", "/min", "RESP_RATE", [6, 28], NEWS2_BANDS.breaths),
    vital("SpO₂", banded ? `%, ${spo2.words}` : "%", "SPO2", [spo2.bands[0]?.[0] ?? 90, 100], spo2.bands),
    vital("Pressure", "mmHg", "SYSTOLIC_BP", [70, 160], NEWS2_BANDS.systolic),
    vital("Pulse", "/min", "HEART_RATE", [40, 140], NEWS2_BANDS.pulse),
    vital("Temperature", "°C", "TEMPERATURE", [35, 39.5], NEWS2_BANDS.temperature),
    ...[score("qsofa", [0, 3]), score("gcs", [3, 15]), score("sofa", [0, 8])].filter(scored),
  ];
}

export function Charts({ entry, history }: { entry: BoardEntry; history: History }): JSX.Element {
  const specs = useMemo(() => specsOf(entry, history), [history, spo2Scale(entry).words]);
  return (
    <>
      <div class="plots">
        {specs.map((spec) => (
          <Plot key={spec.title} spec={spec} />
        ))}
      </div>
      <p class="hint">
        ● charted, ○ incomplete score, thin line and shading a monitor's median and range, ▲ warning, ◆
        critical alert. The figures at the right of a chart are its bands' NEWS2 points.
      </p>
    </>
  );
}
