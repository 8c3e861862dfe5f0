import { type ChartedSet, unannouncedSetTimes } from "../../encounter/charted-sets.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { changedObservations, type StoredObservation } from "../../encounter/record/archive.js";
import { idOf } from "../../encounter/record/storing.js";
import type { Committed, EncounterWrite, LockHolder, LogEvent, Stamp } from "../../engine/store.js";
import { allNumbersOf } from "../../hospital/directory.js";
import { arraysOf, type Columns } from "../columns.js";
import { type Database, DEFAULT_QUERY_TIMEOUT_MS } from "../database.js";
import { belongsInHistory, type SetPeriodRow } from "../report/rows.js";
import { statementFor } from "./commit-statement.js";
import { ENCOUNTERS, EVENT_COLUMNS, PART_NAMES, PARTS, type Rows } from "./commit-tables.js";

/** Handing on half a day of samples is one commit, and must not be taken for an outage. */
const TIMEOUT_PER_ROW_MS = 0.1;

/** Collects the rows to write. A statement cannot update a row that it inserts, so such an update is applied here first. */
function gather(writes: readonly EncounterWrite[], now: number): { rows: Rows; events: LogEvent[] } {
  const rows: Rows = {
    observed: [],
    retracted: [],
    sampled: [],
    withdrawn: [],
    alerted: [],
    stayed: [],
    numbered: [],
    acted: [],
    released: [],
    history: [],
    scored: [],
    periods: [],
  };
  const events: LogEvent[] = [];
  const alerts = new Map<string, Alert>();
  const periods = new Map<string, SetPeriodRow>();
  const updated = new Map<string, StoredObservation>();
  const onBoard = new Set<string>();
  const sets: ChartedSet[] = [];
  for (const { expected, record, changes: all } of writes) {
    const storedCount = expected?.record.observationCount ?? 0;
    const firstNew = rows.observed.length;
    for (const changes of all) {
      for (const observation of changes.observations) rows.observed.push(observation);
      const hasChanged = changes.retracted.length + changes.restated.length > 0;
      for (const observation of hasChanged ? changedObservations(changes) : []) {
        if (observation.ordinal > storedCount)
          rows.observed[firstNew + observation.ordinal - storedCount - 1] = observation;
        else updated.set(idOf(observation), observation);
      }
      for (const series of changes.series) rows.sampled.push(series);
      if (changes.withdrawnSeries.length > 0) {
        const withdrawn = new Set(changes.withdrawnSeries);
        rows.sampled = rows.sampled.filter((series) => !withdrawn.has(series));
        rows.withdrawn = rows.withdrawn.concat(changes.withdrawnSeries);
      }
      for (const action of changes.actions) rows.acted.push(action);
      for (const item of changes.released) rows.released.push({ from: record.id, heldAt: now, item });
      for (const event of changes.events) {
        events.push(event);
        if (event.type === "scores") rows.scored.push(event);
        if (event.type !== "alert") continue;
        alerts.set(event.alert.id, event.alert);
        if (belongsInHistory(event)) rows.history.push(event);
      }
      for (const period of changes.setPeriods)
        periods.set(`${period.from} ${period.ordinal} ${record.id}`, { encounterId: record.id, period });
      if (changes.boardChanged) onBoard.add(record.id);
      for (const at of unannouncedSetTimes(changes))
        sets.push({ encounterId: record.id, wardId: record.wardId, at });
    }
    if (record.patientIds !== expected?.record.patientIds || record.visitIds !== expected?.record.visitIds) {
      for (const number of allNumbersOf(record))
        if (number !== record.id) rows.numbered.push({ encounterId: record.id, number });
    }
    if (record.stays === expected?.record.stays) continue;
    rows.stayed.push(...record.stays.map((stay, ordinal) => ({ ...stay, encounterId: record.id, ordinal })));
  }
  rows.retracted = [...updated.values()];
  rows.alerted = [...alerts.values()];
  rows.periods = [...periods.values()];
  if (onBoard.size > 0)
    events.push({ type: "board", at: now, encounterIds: [...onBoard], ...(sets.length > 0 && { sets }) });
  return { rows, events };
}

interface CommitResult {
  readonly lost: { id: string; lockHolder: LockHolder | null }[] | null;
  readonly after: { seq: number; stamp: Stamp } | null;
}

export function prepareCommit(
  stamp: Stamp,
  now: number,
  writes: readonly EncounterWrite[],
): (database: Database) => Promise<Committed> {
  const { rows, events } = gather(writes, now);
  const names = PART_NAMES.filter((name) => rows[name].length > 0);
  const parameters = [
    stamp,
    now,
    ...arraysOf(ENCOUNTERS.columns, writes),
    ...names.flatMap((name) => arraysOf(PARTS[name].columns as Columns<unknown>, rows[name])),
    ...(events.length > 0 ? arraysOf(EVENT_COLUMNS, events) : []),
  ];
  const rowCount = names.reduce((sum, name) => sum + rows[name].length, events.length);
  const statement = {
    ...statementFor(names, events.length > 0),
    timeoutMs: DEFAULT_QUERY_TIMEOUT_MS + rowCount * TIMEOUT_PER_ROW_MS,
  };
  return async (database) => {
    const [outcome] = await database.query<CommitResult>(statement, parameters);
    const conflicts = new Set<string>();
    const locked = new Map<string, LockHolder>();
    for (const { id, lockHolder } of outcome?.lost ?? []) {
      if (lockHolder) locked.set(id, lockHolder);
      else conflicts.add(id);
    }
    const after = outcome?.after;
    if (!after) return { conflicts, locked, appended: undefined };
    const logged = events.filter(
      (event) =>
        event.type === "board" || !(conflicts.has(event.encounterId) || locked.has(event.encounterId)),
    );
    const entries = logged.map((event, index) => ({ seq: after.seq + 1 + index, stamp, event }));
    return { conflicts, locked, appended: { after, entries } };
  };
}

/** Runs a commit that has every part and no rows, which waits if any table that a commit writes is locked. */
export async function commitNothing(database: Database): Promise<void> {
  const tables = [ENCOUNTERS.columns, ...Object.values(PARTS).map(({ columns }) => columns), EVENT_COLUMNS];
  const noRows = tables.flatMap((columns) => arraysOf(columns as Columns<unknown>, []));
  await database.query(statementFor(PART_NAMES, true), [0, 0, ...noRows]);
}
