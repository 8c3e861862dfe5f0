import { ADULT_FROM_YEARS, FROM_3_MONTHS, FROM_28_DAYS } from "../clinical/age.js";

/** A row of `child_limits` can apply from each of these ages, under its key. */
export const CHILD_AGES: ReadonlyMap<string, number> = new Map([
  ["birth", 0],
  ["28d", FROM_28_DAYS],
  ["3mo", FROM_3_MONTHS],
  ...Array.from({ length: ADULT_FROM_YEARS - 1 }, (_, index): [string, number] => [
    `${index + 1}y`,
    index + 1,
  ]),
]);
