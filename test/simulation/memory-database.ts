import { senderKey } from "../../src/encounter/record/archive.js";
import { Collision } from "../../src/engine/store.js";

/** A commit that holds this encounter fails as a whole, as one with a value that PostgreSQL cannot store would. */
export const UNSTORABLE = "unstorable";

const throughJson = (value) => JSON.parse(JSON.stringify(value));

/** This class does in memory what src/postgres/commit/commit.ts does in one statement. Each method is one atomic step. */
export class MemoryDatabase {
  encounters = new Map();
  observations = [];
  series = [];
  actions = [];
  alerts = new Map();
  /** Maps an encounter to who holds its lock. */
  locks = new Map();
  log = [];
  head = { seq: 0, stamp: 1 };

  commit(stamp, now, writes) {
    if (writes.some(({ record }) => record.id === UNSTORABLE)) throw new Error("the row cannot be stored");
    const current = writes.filter((write) => this.hasExpectedStamp(write));
    const locked = new Map(
      current
        .filter(({ expected, record }) => expected && this.locks.has(record.id))
        .map(({ record }) => [record.id, this.locks.get(record.id)]),
    );
    const won = current.filter(({ record }) => !locked.has(record.id));
    const usedIds = new Set(this.observations.map(senderKey));
    for (const row of changesOf(won).flatMap(({ observations }) => observations)) {
      if (row.senderId !== "" && usedIds.has(senderKey(row)))
        throw new Collision("a sender's id was used twice");
      usedIds.add(senderKey(row));
    }
    const conflicts = new Set(
      writes.filter((write) => !current.includes(write)).map(({ record }) => record.id),
    );
    return { conflicts, locked, appended: this.write(stamp, now, won) };
  }

  hasExpectedStamp({ expected, record }) {
    return this.encounters.get(record.id)?.stamp === expected?.stamp;
  }

  write(stamp, now, writes) {
    for (const { record } of writes) this.encounters.set(record.id, { stamp, record: throughJson(record) });
    const events = [];
    for (const changes of changesOf(writes)) {
      this.observations.push(...changes.observations);
      for (const retracted of changes.retracted) {
        const { encounterId, ordinal } = retracted;
        this.observations = this.observations.map((row) =>
          row.encounterId === encounterId && row.ordinal === ordinal ? retracted : row,
        );
      }
      this.series.push(...changes.series);
      this.actions.push(...changes.actions);
      events.push(...changes.events);
    }
    for (const { type, alert } of events) if (type === "alert") this.alerts.set(alert.id, alert);
    const encounterIds = writes
      .filter((write) => changesOf([write]).some((each) => each.boardChanged))
      .map(({ record }) => record.id);
    if (encounterIds.length > 0) events.push({ type: "board", at: now, encounterIds });
    if (events.length === 0) return undefined;
    const after = this.head;
    const entries = events.map((event, index) => ({ seq: after.seq + 1 + index, stamp, event }));
    this.log.push(...entries);
    this.head = { seq: this.log.length, stamp };
    return { after, entries };
  }

  readChanged(ids, stamps) {
    return ids.flatMap((id, index) => {
      const row = this.encounters.get(id);
      return row ? { id, stamp: row.stamp, record: row.stamp === stamps[index] ? null : row.record } : [];
    });
  }

  readLastAlerts(ids) {
    const alerts = [...this.alerts.values()].filter(({ encounterId }) => ids.includes(encounterId));
    return [...new Map(alerts.map((alert) => [`${alert.encounterId} ${alert.rule}`, alert])).values()];
  }

  readObservations(wanted) {
    return wanted.flatMap(({ encounterId, since }) =>
      this.observations.filter((row) => row.encounterId === encounterId && row.at >= since),
    );
  }

  readSeries(wanted) {
    return wanted.flatMap(({ encounterId, from, to }) =>
      this.series.filter((row) => row.encounterId === encounterId && row.end > from && row.start < to),
    );
  }

  readOriginals(wanted) {
    const keys = new Set(wanted.map(senderKey));
    return this.observations.filter((row) => keys.has(senderKey(row)));
  }

  readHead() {
    return { head: this.head, openAlerts: [...this.alerts.values()].filter(({ closed }) => !closed) };
  }

  readAfter({ seq, stamp }, limit) {
    return seq === 0 || this.log[seq - 1]?.stamp === stamp ? this.log.slice(seq, seq + limit) : undefined;
  }
}

function changesOf(writes) {
  return writes.flatMap(({ changes }) => changes);
}
