import { afterEach, describe, expect, it, vi } from "vitest";
import { findCode } from "../../src/clinical/codes/vocabulary.js";
import { doubtsAbout } from "../../web/sets/doubts.js";
import { readValue } from "../../web/sets/observation-set.js";
import { signOf } from "../../web/sets/signs.js";
import { momentsAt, obviousMoment, sideOfClockChange } from "../../web/sets/taken-at.js";

const read = (code: string, typed: string | number) => readValue(signOf(findCode(code)), `${typed}`);

describe("a value that is typed on the board", () => {
  it.each([
    ["TEMPERATURE", "38,4", 38.4, "Cel"],
    ["TEMPERATURE", " ３８．４ ", 38.4, "Cel"],
    ["TEMPERATURE", "38,", 38, "Cel"],
    ["O2_FLOW", ",5", 0.5, "L/min"],
    ["FIO2", "35", 35, "%"],
    ["SYSTOLIC_BP", "16", 16, "mm[Hg]"],
  ])("reads %s %j, with the unit of its field", (code, typed, value, unit) => {
    expect(read(code, typed).item).toEqual({ code, unit, result: { case: "value", value } });
  });

  it.each([
    ["TEMPERATURE", "83.4", "Temperature 83.4 °C is not possible. It must be from 12 to 46 °C."],
    ["TEMPERATURE", "98,6", "Temperature 98.6 °C is not possible. It must be from 12 to 46 °C."],
    ["FIO2", "0.35", "FiO₂ 0.35% is not possible. It must be from 20 to 100%."],
    ["URINE_OUTPUT", "1,200", "Urine output 1,200 could be read in two ways. Type it without the comma."],
    ["HEART_RATE", "1e2", "Pulse must be a number, not “1e2”."],
  ])("refuses %s %j", (code, typed, words) => {
    expect(read(code, typed)).toBe(words);
  });
});

describe("the question before a set is saved", () => {
  const doubted = (ageYears: number, values: object, last = {}) =>
    doubtsAbout(
      Object.entries(values).map(([code, value]) => read(code, value)),
      { ageYears, lastValues: new Map(Object.entries(last)) },
    ).flatMap(({ codes }) => codes[0]);

  it.each([
    [
      "septic shock",
      70,
      { HEART_RATE: 165, RESP_RATE: 44, SYSTOLIC_BP: 55, DIASTOLIC_BP: 28, TEMPERATURE: 41.2 },
    ],
    ["an overdose", 30, { RESP_RATE: 4, SPO2: 62, HEART_RATE: 38, TEMPERATURE: 32 }],
    ["heart block", 80, { HEART_RATE: 24, SYSTOLIC_BP: 70, DIASTOLIC_BP: 0 }],
    ["an arrest", 60, { HEART_RATE: 0, RESP_RATE: 0, SYSTOLIC_BP: 0, DIASTOLIC_BP: 0, SPO2: "<40" }],
    ["eclampsia", 28, { SYSTOLIC_BP: 230, DIASTOLIC_BP: 140, URINE_OUTPUT: 0 }],
    ["high-flow oxygen", 55, { SUPPLEMENTAL_O2: "oxygen", O2_FLOW: 60, SPO2: 79 }],
    ["a well newborn", 0, { HEART_RATE: 160, RESP_RATE: 62, SYSTOLIC_BP: 55, DIASTOLIC_BP: 30 }],
    ["a baby's tachycardia", 0.25, { HEART_RATE: 290, RESP_RATE: 95, CAPILLARY_REFILL: 6, O2_FLOW: 0.1 }],
  ])("does not slow %s", (_, age, values) => {
    expect(doubted(age, values)).toEqual([]);
  });

  it.each([
    ["a stray point", 70, { HEART_RATE: 71.8, SPO2: 97.5 }, ["HEART_RATE", "SPO2"]],
    ["a lost digit", 70, { RESP_RATE: 2, SPO2: 10, SYSTOLIC_BP: 12 }, ["RESP_RATE", "SPO2", "SYSTOLIC_BP"]],
    ["a baby's lost digit", 0, { HEART_RATE: 14 }, ["HEART_RATE"]],
    ["pulse and breaths swapped", 70, { RESP_RATE: 72, HEART_RATE: 18 }, ["RESP_RATE", "HEART_RATE"]],
    ["a pressure upside down", 70, { SYSTOLIC_BP: 60, DIASTOLIC_BP: 104 }, ["SYSTOLIC_BP"]],
    ["the wrong tens", 70, { TEMPERATURE: 27.2, O2_FLOW: 98 }, ["TEMPERATURE", "O2_FLOW"]],
    ["air with a flow", 70, { SUPPLEMENTAL_O2: "air", O2_FLOW: 2 }, ["O2_FLOW"]],
  ])("catches %s", (_, age, values, codes) => {
    expect(doubted(age, values)).toEqual(codes);
  });

  it("is not asked again while the patient stays at that extreme", () => {
    expect(doubted(70, { TEMPERATURE: 29.1 }, { TEMPERATURE: 28.4 })).toEqual([]);
    expect(doubted(70, { TEMPERATURE: 43.1 }, { TEMPERATURE: 28.4 })).toEqual(["TEMPERATURE"]);
  });
});

describe("a set's time of day", () => {
  afterEach(() => vi.unstubAllEnvs());
  function inLondon(typed: string, nowText: string) {
    vi.stubEnv("TZ", "Europe/London");
    const now = Date.parse(nowText);
    const moments = momentsAt(typed, now);
    const obvious = moments && obviousMoment(moments, now);
    return { moments, obvious: obvious && new Date(obvious).toISOString().slice(0, 16) };
  }

  it.each([
    ["14:05", "2026-07-01T13:05:20Z", "2026-07-01T13:05"],
    ["930", "2026-01-10T10:00Z", "2026-01-10T09:30"],
    ["2350", "2027-01-01T00:10Z", "2026-12-31T23:50"],
    ["00.50", "2026-03-29T01:10Z", "2026-03-29T00:50"],
    ["0130", "2026-10-25T01:10Z", "2026-10-25T00:30"],
  ])("takes %s at %s", (typed, now, expected) => {
    expect(inLondon(typed, now).obvious).toBe(expected);
  });

  it.each([
    ["that is a minute ahead", "14:06", "2026-07-01T13:05:20Z"],
    ["that the clocks skipped", "01:30", "2026-03-29T02:00Z"],
    ["that came twice", "01:30", "2026-10-25T01:40Z"],
  ])("does not guess at one %s, and offers only the past", (_, typed, now) => {
    const { moments, obvious } = inLondon(typed, now);
    expect(obvious).toBeUndefined();
    expect(moments.length).toBeGreaterThan(1);
    expect(Math.max(...moments)).toBeLessThan(Date.parse(now));
  });

  it("names the two sides of a change of the clocks", () => {
    const { moments } = inLondon("01:30", "2026-10-25T01:40Z");
    expect(moments.slice(0, 3).map((at) => sideOfClockChange(at, moments))).toEqual([
      "after",
      "before",
      undefined,
    ]);
  });

  it.each(["", "14", "24:00", "12:60", "2pm"])("refuses %j", (typed) => {
    expect(momentsAt(typed, Date.now())).toBeUndefined();
  });
});
