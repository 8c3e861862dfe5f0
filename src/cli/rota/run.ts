import { Escalation, type TakeShiftRequest } from "../../client/index.js";
import { Problem } from "../../clinical/input.js";
import { readBeds } from "../../formats/rota/beds.js";
import { readWards } from "../../formats/rota/cells.js";
import { enumValue, periodOf, requiredField, timestampOf } from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { PeriodFlags, ReasonFlags, ServiceFlags } from "../flags.js";
import { printRow, printRows } from "../output.js";
import { note } from "../terminal.js";
import { GAPS, noteGaps, SHIFTS } from "./view.js";

/** An import replaces only its own source's shifts, so it leaves a locum who was added by hand. */
const SOURCE = "rota add";

interface ListFlags extends ServiceFlags, PeriodFlags {
  readonly ward?: string[];
}

export function listShifts(flags: ListFlags & { person?: string; knownAt?: number }): Promise<void> {
  const request = {
    ...periodOf(flags),
    wardIds: flags.ward,
    personId: flags.person,
    knownAt: timestampOf(flags.knownAt),
  };
  return withClient(flags, ({ rota }) =>
    printRows(
      flags.format,
      SHIFTS,
      paged(
        (paging) => rota.listShifts({ ...request, ...paging }),
        ({ shifts }) => shifts,
      ),
    ),
  );
}

export function listGaps(flags: ListFlags & { check?: boolean }): Promise<void> {
  return withClient(flags, async ({ rota }) => {
    const { gaps, truncated } = await rota.listRotaGaps({ wardIds: flags.ward, ...periodOf(flags) });
    await printRows(flags.format, GAPS, gaps);
    if (truncated) note("There are more. Give --ward, or an earlier --until.");
    if (flags.check && gaps.length > 0) throw new CommandError("the rota has gaps");
  });
}

interface PersonFlags extends ReasonFlags {
  readonly name?: string;
  readonly contact?: string;
  readonly from?: number;
  readonly until?: number;
}

interface ShiftFlags extends PersonFlags {
  readonly ward: string[];
  readonly level: string;
  readonly beds?: string;
}

function shiftOf({
  name,
  contact,
  ward,
  level,
  from,
  until,
  ...flags
}: ShiftFlags): Partial<Omit<TakeShiftRequest, "$typeName">> {
  const beds = readBeds(flags.beds ?? "");
  if (beds instanceof Problem) throw new CommandError(beds.message, EXIT.usage);
  return {
    ...{ name, contact, beds },
    wardIds: ward.flatMap(readWards),
    level: enumValue(Escalation, level),
    startsAt: timestampOf(from),
    endsAt: timestampOf(until),
  };
}

export function addShift(personId: string, flags: ShiftFlags & { shared?: boolean }): Promise<void> {
  const shift = { ...shiftOf({ from: Date.now(), ...flags }), personId, shared: flags.shared };
  return withClient(flags, async ({ rota }) => {
    const reply = await rota.setShifts({ shifts: [shift], source: SOURCE, reason: flags.reason });
    const [rejection] = reply.rejections;
    if (rejection) throw new CommandError(rejection.message);
    await printRows(flags.format, { ...SHIFTS, empty: "The rota has that shift already." }, reply.entered);
    for (const warning of reply.warnings) note(warning);
    noteGaps(reply.gaps);
  });
}

export function removeShift(shiftId: string, flags: ReasonFlags): Promise<void> {
  return withClient(flags, async ({ rota }) => {
    const { shift, gaps } = await rota.removeShift({ shiftId, reason: flags.reason });
    await printRow(flags.format, SHIFTS, requiredField(shift));
    noteGaps(gaps);
  });
}

export function takeShift(flags: ShiftFlags): Promise<void> {
  const request = shiftOf(flags);
  return withClient(flags, async ({ rota }) =>
    printRows(flags.format, SHIFTS, (await rota.takeShift(request)).shifts),
  );
}

export function handOverShift(
  toPersonId: string,
  flags: PersonFlags & { ward?: string; shift?: string },
): Promise<void> {
  return withClient(flags, async ({ rota }) => {
    const { shifts } = await rota.handOverShift({
      shiftId: flags.shift,
      wardId: flags.ward,
      toPersonId,
      toName: flags.name,
      toContact: flags.contact,
      startsAt: timestampOf(flags.from),
      endsAt: timestampOf(flags.until),
      reason: flags.reason,
    });
    await printRows(flags.format, SHIFTS, shifts);
  });
}

export function endRota(ward: string, flags: ReasonFlags & { level?: string }): Promise<void> {
  const [wardId, second] = readWards(ward);
  if (second) throw new CommandError("end one ward's rota at a time", EXIT.usage);
  const levels = flags.level ? [enumValue(Escalation, flags.level)] : [];
  return withClient(flags, async ({ rota }) => {
    const { removedCount } = await rota.endRota({ wardId, levels, reason: flags.reason });
    await printRow(
      flags.format,
      { columns: [{ name: "shifts_removed", value: (count) => count }] },
      removedCount,
    );
  });
}
