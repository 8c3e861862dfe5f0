import { DayAndMonthReader } from "../csv/dates.js";
import { forEachRecord } from "../csv/records.js";
import { type DateOrder, UnreadableFile } from "../observation-file.js";
import { checkTimezone, openCsv } from "../read-file.js";
import { findRotaHeader } from "./header.js";
import type { RotaFile, RotaOptions } from "./rota-file.js";
import { RotaRowReader } from "./row-reader.js";
import { ShiftTimes } from "./shift-times.js";

/** No rota comes near this many shifts, so a file that has more is a mistake. */
const MAX_ROTA_ITEMS = 100_000;

/** The last row may be what settles "01/02/2027" on the first. Such a file is read twice. "-" is standard input. */
export async function readRotaFile(path: string, options: RotaOptions): Promise<RotaFile> {
  checkTimezone(options.timezone);
  const text = await openCsv(path, options.charset);
  const header = findRotaHeader(text.head, options.idColumn);

  async function read(order: DateOrder | undefined): Promise<RotaFile> {
    const days = new DayAndMonthReader(order);
    const times = new ShiftTimes(options.timezone, days, options.now);
    const rows = new RotaRowReader(header, times, options);
    const { file } = rows;
    let needLine: number | undefined;
    await forEachRecord(text, header, (cells, line) => {
      rows.read(cells, line);
      if (times.unmetNeed) needLine ??= line;
      if (file.shifts.length + file.unreadable.length > MAX_ROTA_ITEMS)
        throw new UnreadableFile(`the file has more than ${MAX_ROTA_ITEMS} shifts; split it by ward`);
    });
    const learned = order ? undefined : days.orderLearned();
    if (learned) return read(learned);
    if (times.unmetNeed) throw new UnreadableFile(`line ${needLine}: ${times.unmetNeed.message}`);
    return file;
  }

  return read(options.dateOrder);
}
