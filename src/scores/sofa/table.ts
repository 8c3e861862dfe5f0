/**
 * The SOFA table: Vincent et al. 1996, as reprinted in Sepsis-3. Each row gives the limits for 1, 2,
 * 3 and 4 points. The printed table leaves bilirubin 12.0, creatinine 5.0 and dopamine 5.0 in no
 * band; they are placed as mimic-code places them. The cut-offs in mg/dL and umol/L are
 * not exact conversions, so a result in umol/L has its own row, and any other is converted to mg/dL.
 */
import { DAY_MS, HOUR_MS } from "../../clinical/time.js";

type Test = (value: number) => boolean;
type Row = readonly [one: Test, two: Test, three: Test, four: Test];

const under =
  (limit: number): Test =>
  (value) =>
    value < limit;
const from =
  (limit: number): Test =>
  (value) =>
    value >= limit;
const over =
  (limit: number): Test =>
  (value) =>
    value > limit;
const never: Test = () => false;

// biome-ignore format: laid out like the printed table
export const SOFA_TABLE = {
  pfRatioMmHg:    [under(400),  under(300), under(200),  under(100)],
  pfRatioKPa:     [under(53.3), under(40),  under(26.7), under(13.3)],
  platelets:      [under(150),  under(100), under(50),   under(20)],
  bilirubinMgDl:  [from(1.2),   from(2),    from(6),     from(12)],
  bilirubinUmolL: [from(20),    from(33),   from(102),   over(204)],
  map:            [under(70),   never,      never,       never],
  DOBUTAMINE:     [never,       over(0),    never,       never],
  DOPAMINE:       [never,       over(0),    over(5),     over(15)],
  EPINEPHRINE:    [never,       never,      over(0),     over(0.1)],
  NOREPINEPHRINE: [never,       never,      over(0),     over(0.1)],
  gcs:            [under(15),   under(13),  under(10),   under(6)],
  creatinineMgDl: [from(1.2),   from(2),    from(3.5),   from(5)],
  creatinineUmolL:[from(110),   from(171),  from(300),   over(440)],
  urineMlPerDay:  [never,       never,      under(500),  under(200)],
} as const satisfies Record<string, Row>;

export const MOST_POINTS_UNVENTILATED = 2;
export const SOFA_WINDOW_MS = DAY_MS;
export const DRUG_COUNTS_AFTER_MS = HOUR_MS;

export function sofaPoints(row: Row, value: number): number {
  return row.findLastIndex((test) => test(value)) + 1;
}
