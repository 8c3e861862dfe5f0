import {
  Escalation,
  type RotaGap,
  RotaGapSchema,
  type Shift,
  ShiftOrigin,
  ShiftSchema,
} from "../../client/index.js";
import { describeBeds, EVERY_WARD } from "../../rota/shift.js";
import { dateOf, enumName, jsonOf } from "../api-messages.js";
import { asShown, type Column, type Listing } from "../output.js";
import { note } from "../terminal.js";

const MAX_NOTED_GAPS = 10;

const PLACE_AND_TIME: readonly Column<Shift | RotaGap>[] = [
  {
    name: "ward",
    value: ({ wardId }) => wardId,
    show: ({ wardId }) => (wardId === EVERY_WARD ? "all" : wardId),
  },
  { name: "beds", value: ({ beds }) => beds.join(","), show: ({ beds }) => describeBeds(beds) || "all" },
  { name: "level", value: ({ level }) => enumName(Escalation, level) },
  { name: "starts_at", value: ({ startsAt }) => dateOf(startsAt) },
  { name: "ends_at", value: ({ endsAt }) => dateOf(endsAt) },
];

export const SHIFT_COLUMNS: readonly Column<Shift>[] = [
  { name: "name", value: ({ name }) => name },
  { name: "person_id", value: ({ personId }) => personId },
  { name: "contact", value: ({ contact }) => contact },
  ...PLACE_AND_TIME,
  { name: "shared", value: ({ shared }) => shared, only: "programs" },
];

export const SHIFTS: Listing<Shift> = {
  columns: [
    ...SHIFT_COLUMNS,
    { name: "origin", value: ({ origin }) => enumName(ShiftOrigin, origin) },
    { name: "entered_by", value: ({ entered }) => entered?.actor, only: "programs" },
    { name: "entered_at", value: ({ entered }) => dateOf(entered?.at), only: "programs" },
    { name: "shift_id", value: ({ id }) => id },
  ],
  json: jsonOf(ShiftSchema),
  empty: "No shifts.",
};

export const GAPS: Listing<RotaGap> = {
  columns: PLACE_AND_TIME,
  json: jsonOf(RotaGapSchema),
  empty: "No gaps.",
};

export function noteGaps(gaps: readonly RotaGap[]): void {
  for (const { wardId, beds, level, startsAt, endsAt } of gaps.slice(0, MAX_NOTED_GAPS)) {
    const ward = wardId === EVERY_WARD ? "the hospital" : wardId;
    const place = beds.length > 0 ? `${ward}, beds ${describeBeds(beds)},` : ward;
    const period = `from ${asShown(dateOf(startsAt))} to ${asShown(dateOf(endsAt))}`;
    note(`Gap: ${place} has no ${enumName(Escalation, level)} ${period}.`);
  }
  if (gaps.length > MAX_NOTED_GAPS) note('There are more gaps. "wardwatch rota gaps" lists them.');
}
