/** The parts of a report's statement share these parameters and expressions. */

import { fromMs } from "../columns.js";

export const SINCE = fromMs("$1");
export const UNTIL = fromMs("$2");
export const NOW = fromMs("$3");
export const ON_WARDS = "($4::text[] IS NULL OR ward_id = ANY ($4))";
export const LIST_SIZE = "$5::integer";
export const DAY_STARTS = "$6::timestamptz[]";

export const inPeriod = (column: string): string => `${column} >= ${SINCE} AND ${column} < ${UNTIL}`;
export const countOf = (condition: string): string => `count(*) FILTER (WHERE ${condition})`;
