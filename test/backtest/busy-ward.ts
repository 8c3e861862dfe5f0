/** Drives a real service, through its client, through some hours on two wards. */
import { durationFromMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, Correction } from "../../src/client/index.js";
import { HOUR, MINUTE, normalSet, readings, SECOND, samples } from "../support/readings.js";
import type { Replica } from "../support/service.js";

const reason = "a test";
const WARDS = ["north", "south"];
const PATIENTS = ["a", "b", "c", "d", "e"];
const VALUES = {
  HEART_RATE: [38, 72, 80, 125, 135, 160],
  RESP_RATE: [14, 16, 22, 26, 32],
  SYSTOLIC_BP: [75, 88, 120, 125],
  SPO2: [84, 89, 96, 98],
};
const POLICIES = [
  "hospital: { limits: { HEART_RATE: { warning_high: 130 } }, suppression: { usual: 10m } }",
  "wards: { south: { alerts: { news2: false }, windows: { trend_longest: 1h } } }",
];
/** A nurse's act may no longer fit by the time that it comes. */
const EXPECTED = [Code.FailedPrecondition, Code.InvalidArgument];

export class BusyWard {
  #state: number;
  #revision = 1;

  constructor(
    private readonly replica: Replica,
    private readonly clock: { now: number },
    seed: number,
  ) {
    this.#state = seed;
  }

  pick<Item>(items: readonly Item[]): Item {
    this.#state = (this.#state * 48271) % 0x7fffffff;
    return items[this.#state % items.length]!;
  }

  /** No timer runs five minutes late. That would be an outage, which the record does not hold. */
  async wait(durationMs: number) {
    await this.replica.engine.runDueTimers();
    for (let left = durationMs; left > 0; left -= 4 * MINUTE) {
      this.clock.now += Math.min(left, 4 * MINUTE);
      await this.replica.engine.runDueTimers();
    }
  }

  async play(rounds: number) {
    const { client } = this.replica;
    for (const [bed, encounterId] of PATIENTS.slice(0, 3).entries()) {
      await client.encounters.admitEncounter({
        encounterId,
        patientId: `p-${encounterId}`,
        wardId: "north",
        bed: `${bed}`,
      });
    }
    // Two are known only by their observations, and one of those has no ward at first.
    await client.ingest({
      observations: normalSet({ encounterId: "d", wardId: "south", patientId: "p-d" }, this.clock.now),
    });
    await client.ingest({ observations: normalSet("e", this.clock.now, { HEART_RATE: 160 }) });
    await this.wait(7 * MINUTE + 3);
    await client.ingest({ observations: normalSet({ encounterId: "e", wardId: "north" }, this.clock.now) });

    for (let round = 0; round < rounds; round++) {
      const acts = Object.values(this.#acts());
      // The first four are a ward's usual business, and come three times as often.
      const left = [...acts, ...acts.slice(0, 4), ...acts.slice(0, 4)];
      while (left.length > 0) {
        const [act] = left.splice(this.pick([...left.keys()]), 1);
        // Often a command, and not a tick, is what finds a timer due.
        if (this.pick([true, false])) await this.wait(this.pick([20 * SECOND, 3 * MINUTE, 9 * MINUTE]));
        this.clock.now += this.pick([7, 1013, 31_019]);
        await act!(this.pick(PATIENTS)).catch((error) => {
          if (!(error instanceof ConnectError && EXPECTED.includes(error.code))) throw error;
        });
      }
      const yaml = POLICIES[round % POLICIES.length];
      this.clock.now += 11;
      await client.policy.updatePolicy({ yaml, baseRevision: this.#revision++, reason });
      await this.wait(SECOND);
    }
    for (const encounterId of PATIENTS) await client.encounters.dischargeEncounter({ encounterId, reason });
  }

  #set(address: Parameters<typeof normalSet>[0], at: number) {
    const [code, values] = this.pick(Object.entries(VALUES));
    return normalSet(address, at, { HEART_RATE: this.pick(VALUES.HEART_RATE), [code]: this.pick(values) });
  }

  #acts(): Record<string, (encounterId: string) => Promise<unknown>> {
    const { client } = this.replica;
    const { scoring, encounters, policy } = client;
    const now = () => this.clock.now;
    const bed = () => ({ wardId: "north", bed: this.pick(["0", "1", "2"]) });
    const withAlert = (act: (seen: { alertId: string; version: number }) => Promise<unknown>) => async () => {
      const { alerts } = await scoring.listAlerts({});
      const inOrder = alerts.toSorted((a, b) =>
        (a.encounterId + a.rule).localeCompare(b.encounterId + b.rule),
      );
      const alert = this.pick(inOrder);
      if (alert) await act({ alertId: alert.id, version: alert.version });
    };
    const withReading = (act: (observationId: string) => Promise<unknown>) => async (encounterId: string) => {
      const { observations } = await encounters.listObservations({ encounterId, codes: ["HEART_RATE"] });
      if (observations.length > 0) await act(this.pick(observations).observationId);
    };
    const monitor = (address: Parameters<typeof samples>[0], ageMs: number) => {
      const seconds = this.pick([15, 50, 130]);
      const start = now() - ageMs - seconds * SECOND;
      const series = (["SPO2", "HEART_RATE"] as const).map((code) =>
        samples(address, code, start, seconds, this.pick(VALUES[code])),
      );
      return client.ingest({ series: this.pick([series, series.toReversed()]) });
    };
    const correct = (correction: Correction) => async (encounterId: string) => {
      const sent = { id: `r${now()}`, source: "chart" };
      const at = now();
      await client.ingest({ observations: readings(encounterId, at, { HEART_RATE: 170 }, sent) });
      this.clock.now += 5 * SECOND;
      await client.ingest({
        observations: readings(encounterId, at, { HEART_RATE: 70 }, { ...sent, correction }),
      });
    };
    return {
      set: (id) => client.ingest({ observations: this.#set(id, now()) }),
      acknowledge: withAlert((seen) => scoring.acknowledgeAlert(seen)),
      series: (id) => monitor(this.pick([id, bed()]), 0),
      suppress: withAlert((seen) => scoring.acknowledgeAlert({ ...seen, suppressFor: durationFromMs(HOUR) })),
      setByBed: () => client.ingest({ observations: this.#set(bed(), now()) }),
      lateSets: (id) =>
        client.ingest({
          observations: [...this.#set(id, now() - 40 * MINUTE), ...this.#set(id, now() - 6 * MINUTE)],
        }),
      lateSeries: (id) => monitor(id, 5 * MINUTE),
      amendedBySender: correct(Correction.AMENDED),
      retractedBySender: correct(Correction.RETRACTED),
      amend: withReading((observationId) =>
        encounters.amendObservation({ observationId, result: { case: "value", value: 155 }, reason }),
      ),
      retract: withReading((observationId) => {
        // Every other retraction takes the encounter's first reading with it.
        const companionIds = /[02468]$/.test(observationId) ? [observationId.replace(/\d+$/, "1")] : [];
        return encounters.retractObservation({ observationId, companionIds, reason });
      }),
      move: withReading((observationId) =>
        encounters.moveObservation({ observationId, toEncounterId: this.pick(PATIENTS), reason }),
      ),
      close: withAlert((seen) => scoring.closeAlert({ ...seen, reason })),
      lift: withAlert(async (seen) => {
        await scoring.acknowledgeAlert(seen);
        await scoring.liftSuppression({ alertId: seen.alertId, reason });
      }),
      concern: (encounterId) => scoring.raiseConcern({ encounterId, reason }),
      review: async (encounterId) => {
        const { alerts } = await scoring.listAlerts({ encounterId });
        const seen = { alerts: alerts.map(({ id, version }) => ({ alertId: id, version })) };
        const until = this.pick([undefined, timestampFromMs(now() + 15 * MINUTE)]);
        await scoring.reviewPatient({ encounterId, note: reason, until, seen });
      },
      endReview: async (encounterId) => {
        await scoring.reviewPatient({ encounterId, note: reason });
        await this.wait(2 * MINUTE);
        await scoring.endReview({ encounterId, reason });
      },
      transfer: (encounterId) =>
        encounters.transferEncounter({
          encounterId,
          wardId: this.pick(WARDS),
          bed: this.pick(["0", "1", "2"]),
        }),
      lateNewsOfAMove: async (encounterId) => {
        const place = bed();
        await encounters.transferEncounter({ encounterId: encounterId === "a" ? "b" : "a", ...place });
        await this.wait(3 * MINUTE);
        await monitor(place, 0);
        this.clock.now += SECOND;
        await encounters.transferEncounter({
          encounterId,
          ...place,
          at: timestampFromMs(now() - 10 * SECOND),
        });
      },
      override: (encounterId) =>
        policy.setPatientPolicy({
          encounterId,
          settings: "limits: { HEART_RATE: { warning_high: 140 } }",
          endsAt: timestampFromMs(now() + 25 * MINUTE),
          reason,
        }),
      comfortCare: (encounterId) =>
        encounters.setComfortCare({
          encounterId,
          mutedRules: ["news2"],
          reviewAt: timestampFromMs(now() + 20 * MINUTE),
          reason,
        }),
      pause: (encounterId) =>
        encounters.pauseMonitoring({ encounterId, duration: durationFromMs(15 * MINUTE), reason }),
      endMonitoring: (encounterId) => encounters.endMonitoring({ encounterId, reason }),
      discharge: async (encounterId) => {
        await encounters.dischargeEncounter({ encounterId, reason });
        await this.wait(MINUTE);
        await client.ingest({
          observations: readings(encounterId, now(), { POTASSIUM: 7 }, { unit: "mmol/L" }),
        });
        await encounters.undoDischarge({ encounterId, reason });
      },
    };
  }
}
