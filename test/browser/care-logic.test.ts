import { expect, test } from "vitest";
import { applyEdits, writeSettings } from "../../web/care/own-limits.js";
import { findSpelling } from "../../web/care/spelling.js";

test.each([
  ["Bed 04", ["4", "40"], "4"],
  ["b-4", ["B4"], "B4"],
  ["7B", ["7b", "7B"], "7B"],
  ["icu", ["ICU", "Icu"], undefined],
  ["12", ["1-2", "102"], undefined],
])("%s among %j means %s", (typed, known, meant) => {
  expect(findSpelling(typed, known)).toBe(meant);
});

const ROWS = [
  { name: "TEMPERATURE", label: "Temperature", unit: "°C", range: [13, 47], ward: { warning_high: 39 } },
] as const;
const edit = (own: object, typed: object) =>
  applyEdits({ limits: { TEMPERATURE: own } }, ROWS, { TEMPERATURE: typed });

test("typed limits go over the patient's, and leave those that the form does not show", () => {
  expect(
    edit(
      { extreme_low: 28, warning_low: 35 },
      { warning_low: " ", warning_high: "38,5", critical_low: "None" },
    ),
  ).toEqual({
    settings: { limits: { TEMPERATURE: { extreme_low: 28, warning_high: 38.5, critical_low: null } } },
    problems: [],
  });
  expect(writeSettings(edit({ warning_low: 35 }, { warning_low: "" }).settings)).toBe("");
});

test.each(["385", "3 8", "0x20", "high"])("%s is not a limit of temperature", (text) => {
  expect(edit({}, { warning_high: text }).problems).toEqual([
    "Temperature: “warning above” must be a number from 13 to 47 °C",
  ]);
});
