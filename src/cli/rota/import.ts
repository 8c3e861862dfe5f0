import { DateTime } from "luxon";
import {
  Escalation,
  type SetShiftsResponse,
  SetShiftsResponseSchema,
  type Shift,
} from "../../client/index.js";
import { DAY_MS } from "../../clinical/time.js";
import { isAway, readWards } from "../../formats/rota/cells.js";
import { readRotaFile } from "../../formats/rota/read-rota.js";
import type { RotaFile, RotaOptions } from "../../formats/rota/rota-file.js";
import { splitRange } from "../../formats/rota/shift-times.js";
import { enumValue, jsonOf, timestampOf } from "../api-messages.js";
import { withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { Format, ReasonFlags } from "../flags.js";
import { printJson, printRows } from "../output.js";
import { counted, note } from "../terminal.js";
import { localZone } from "../times.js";
import { noteGaps, SHIFT_COLUMNS } from "./view.js";

const MAX_LISTED_PROBLEMS = 50;

interface ImportFlags
  extends ReasonFlags,
    Pick<RotaOptions, "timezone" | "dateOrder" | "charset" | "level" | "idColumn"> {
  readonly ward?: string[];
  readonly shift?: RotaOptions["shiftCodes"];
  readonly role?: RotaOptions["roles"];
  readonly dryRun?: boolean;
  readonly shared?: boolean;
  readonly source?: string;
  readonly add?: boolean;
}

interface LineProblem {
  readonly line: number;
  readonly field: string;
  readonly message: string;
}

export async function importRota(path: string, flags: ImportFlags): Promise<void> {
  const [code] = flags.shift?.find(([, hours]) => !splitRange(hours) && !isAway(hours)) ?? [];
  if (code) throw new CommandError(`--shift: give ${code} hours such as 07:30-20:00, or "off"`, EXIT.usage);
  const file = await readRotaFile(path, {
    ...flags,
    wardIds: flags.ward?.flatMap(readWards),
    roles: flags.role,
    shiftCodes: flags.shift,
    now: Date.now(),
  });
  const passedOver = Array.from(file.passedOver, ([reason, count]) => `${reason} (${count})`);
  if (passedOver.length > 0) note(`Passed over: ${passedOver.join(", ")}`);
  const unreadable = file.unreadable.map(({ line, problem: { field, message } }) => ({
    line,
    field,
    message,
  }));
  if (file.shifts.length === 0) throw failure("the file has no shift that can be read", unreadable);

  const reply = await send(file, flags);
  const rejected = reply.rejections.map(({ index, field, message }) => ({
    line: file.shifts[index]?.line ?? 0,
    field,
    message,
  }));
  const problems = [...unreadable, ...rejected].sort((a, b) => a.line - b.line);
  await printChanges(flags.format, reply, problems);
  const counts = `${counted(reply.addedCount, "shift")}, ${flags.dryRun ? "correct" : "corrected"} ${reply.correctedCount}`;
  note(
    flags.dryRun
      ? `This would add ${counts} and remove ${reply.removedCount}. Nothing was stored.`
      : `Added ${counts} and removed ${reply.removedCount}.`,
  );
  if (file.hasNoIds)
    note(
      "The file has no column of ids, so each person's id is their name. Their key or sign-in must match it.",
    );
  for (const warning of reply.warnings) note(warning);
  noteGaps(reply.gaps);
  if (problems.length > 0)
    throw failure("some rows were left out, and those people keep the shifts they had", problems);
}

function send(file: RotaFile, flags: ImportFlags): Promise<SetShiftsResponse> {
  const zone = flags.timezone ?? localZone();
  const startOf = (day: number): number =>
    DateTime.fromMillis(day, { zone: "UTC" }).setZone(zone, { keepLocalTime: true }).toMillis();
  const replace = Array.from(file.days, ([wardId, { first, last }]) => ({
    wardId,
    since: timestampOf(startOf(first)),
    until: timestampOf(startOf(last + DAY_MS)),
  }));
  const shifts = file.shifts.map(
    ({ personId, name, contact, level, wardIds, beds, isShared, from, until }) => ({
      ...{ personId, name, contact },
      level: enumValue(Escalation, level),
      wardIds: [...wardIds],
      beds: [...beds],
      shared: isShared || flags.shared,
      startsAt: timestampOf(from),
      endsAt: timestampOf(until),
    }),
  );
  const { source, dryRun, reason } = flags;
  const keepPersonIds = [...new Set(file.unreadable.map(({ personId }) => personId))];
  return withClient(flags, ({ rota }) =>
    rota.setShifts({ shifts, replace: flags.add ? [] : replace, keepPersonIds, source, dryRun, reason }),
  );
}

function printChanges(
  format: Format,
  reply: SetShiftsResponse,
  problems: readonly LineProblem[],
): Promise<void> {
  if (format === "json")
    return printJson({ ...(jsonOf(SetShiftsResponseSchema)(reply) as object), rejections: problems });
  const dropped = new Set(reply.dropped);
  const change = { name: "change", value: (shift: Shift) => (dropped.has(shift) ? "remove" : "enter") };
  return printRows(format, { columns: [change, ...SHIFT_COLUMNS] }, [...reply.entered, ...reply.dropped]);
}

function failure(message: string, problems: readonly LineProblem[]): CommandError {
  const details = problems
    .slice(0, MAX_LISTED_PROBLEMS)
    .map((problem) => `line ${problem.line}: ${problem.message}`);
  if (problems.length > details.length) details.push(`and ${problems.length - details.length} more`);
  return new CommandError(message, EXIT.failed, details);
}
