/** The simulated ward uses a service only as a real one would, through the client. */

import { setTimeout as sleep } from "node:timers/promises";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { awaitsAcknowledgement } from "../../client/display/alerts.js";
import { Code, ConnectError, durationFromMs, Risk, type WardwatchClient } from "../../client/index.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../clinical/time.js";
import { CYCLE_SECONDS, NAMES, PATIENTS, type Patient, WARD } from "./patients.js";
import { bloodsOf, onAdmission, setOf, vitalOf } from "./readings.js";

export const HISTORY_MS = Math.max(...PATIENTS.map(({ admittedHoursAgo }) => admittedHoursAgo)) * HOUR_MS;
const HISTORY_STEP_MS = 3 * MINUTE_MS;
const MONITORED_FOR_MS = HOUR_MS;
const BLOODS_EVERY_MS = 12 * HOUR_MS;
/** The simulated nurse waits long enough for whoever is watching to acknowledge first. */
const NURSE_ANSWERS_IN_MS = MINUTE_MS;

/** Each interval is well within the default policy's schedule, so that no set becomes overdue. */
const NEXT_SET_IN_MS: Readonly<Record<Risk, number>> = {
  [Risk.UNSPECIFIED]: 2 * HOUR_MS,
  [Risk.LOW]: 2 * HOUR_MS,
  [Risk.LOW_MEDIUM]: 45 * MINUTE_MS,
  [Risk.MEDIUM]: 45 * MINUTE_MS,
  [Risk.HIGH]: 20 * MINUTE_MS,
  [Risk.EMERGENCY]: 20 * MINUTE_MS,
};

/** Times count from the start of the demonstration. */
interface Bedside {
  readonly patient: Patient;
  readonly encounterId: string;
  isAdmitted: boolean;
  nextSetAt: number;
  nextBloodsAt: number;
  nextSampleAt: number;
}

export class SimulatedWard {
  #startAt = Date.now();
  /** When the nurse first saw each alert that waits for acknowledgement. */
  #waiting = new Map<string, number>();
  #hasOpenAlerts = false;
  readonly #bedsides: Bedside[] = PATIENTS.map((patient) => ({
    patient,
    encounterId: `SIM-${String(patient.bed).padStart(2, "0")}`,
    isAdmitted: false,
    nextSetAt: -patient.admittedHoursAgo * HOUR_MS + patient.bed * HISTORY_STEP_MS,
    nextBloodsAt: -Infinity,
    nextSampleAt: -MONITORED_FOR_MS,
  }));

  constructor(private readonly client: WardwatchClient) {}

  /** The service's clock is taken through the last day, so that its alerts are raised and answered as they would have been. */
  async playHistory(setClock: (at: number) => void, signal: AbortSignal): Promise<void> {
    this.#startAt = Date.now();
    for (let elapsedMs = -HISTORY_MS; elapsedMs < 0 && !signal.aborted; elapsedMs += HISTORY_STEP_MS) {
      setClock(this.#startAt + elapsedMs);
      for (const bedside of this.#bedsides) await this.#chart(bedside, elapsedMs);
      await this.#answerAlerts(elapsedMs);
    }
  }

  /** Runs, by the real clock, until the signal. */
  async run(signal: AbortSignal): Promise<void> {
    this.#startAt = Date.now();
    for (const bedside of this.#bedsides)
      bedside.nextSetAt = Math.min(bedside.nextSetAt, nextLiveSetAt(bedside.patient, 0));
    while (!signal.aborted) {
      const elapsedMs = Date.now() - this.#startAt;
      for (const bedside of this.#bedsides) {
        await this.#chart(bedside, elapsedMs);
        if (bedside.patient.monitored) await this.#sample(bedside, elapsedMs);
      }
      await this.#answerAlerts(elapsedMs);
      await sleep(SECOND_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  async #admit(bedside: Bedside): Promise<void> {
    const { encounterId, patient } = bedside;
    const bornAt = this.#startAt - (patient.ageYears * 365.25 + patient.bed * 23) * DAY_MS;
    await this.client.encounters.admitEncounter({
      encounterId,
      wardId: WARD,
      bed: String(patient.bed),
      patientId: encounterId,
      patientName: NAMES[patient.bed - 1],
      birthDate: new Date(bornAt).toISOString().slice(0, 10),
      pregnant: patient.pregnant,
      reason: "Simulated admission",
    });
    bedside.isAdmitted = true;
  }

  async #chart(bedside: Bedside, elapsedMs: number): Promise<void> {
    if (elapsedMs < bedside.nextSetAt) return;
    const { patient, encounterId } = bedside;
    const measurements = setOf(patient, elapsedMs);
    if (!bedside.isAdmitted) {
      await this.#admit(bedside);
      measurements.push(...onAdmission(patient));
    }
    if (elapsedMs >= bedside.nextBloodsAt) {
      measurements.push(...bloodsOf(patient));
      bedside.nextBloodsAt = elapsedMs + BLOODS_EVERY_MS;
    }
    const common = {
      encounterId,
      source: "simulated chart",
      observedAt: timestampFromMs(this.#startAt + elapsedMs),
    };
    const { scores, alerts } = await this.client.ingest({
      observations: measurements.map((each) => ({ ...each, ...common })),
    });
    this.#hasOpenAlerts ||= alerts.length > 0;
    const scheduledAt =
      elapsedMs + NEXT_SET_IN_MS[scores[0]?.all.find(({ primary }) => primary)?.risk ?? Risk.LOW];
    bedside.nextSetAt =
      elapsedMs < 0 ? scheduledAt : Math.min(scheduledAt, nextLiveSetAt(patient, elapsedMs));
  }

  async #sample(bedside: Bedside, elapsedMs: number): Promise<void> {
    const { patient, encounterId, nextSampleAt } = bedside;
    const length = Math.floor((elapsedMs - nextSampleAt) / SECOND_MS) + 1;
    if (length < 1) return;
    const series = (["HEART_RATE", "SPO2", "RESP_RATE"] as const).map((code) => ({
      encounterId,
      code,
      source: "simulated monitor",
      start: timestampFromMs(this.#startAt + nextSampleAt),
      period: durationFromMs(SECOND_MS),
      values: Array.from({ length }, (_, index) => vitalOf(patient, code, nextSampleAt + index * SECOND_MS)),
    }));
    const { alerts } = await this.client.ingest({ series, omitScores: true });
    this.#hasOpenAlerts ||= alerts.length > 0;
    bedside.nextSampleAt += length * SECOND_MS;
  }

  async #answerAlerts(elapsedMs: number): Promise<void> {
    if (!this.#hasOpenAlerts) return;
    const { alerts } = await this.client.scoring.listAlerts({ wardIds: [WARD] });
    this.#hasOpenAlerts = alerts.length > 0;
    const waiting = alerts.filter(awaitsAcknowledgement);
    this.#waiting = new Map(waiting.map(({ id }) => [id, this.#waiting.get(id) ?? elapsedMs]));
    for (const { id: alertId, version } of waiting) {
      if (elapsedMs - (this.#waiting.get(alertId) ?? elapsedMs) < NURSE_ANSWERS_IN_MS) continue;
      // A live warning must be free to notify again when its story repeats.
      const suppressFor = elapsedMs < 0 ? undefined : durationFromMs(2 * MINUTE_MS);
      await this.client
        .acknowledge({ alertId, version, note: "Simulated nurse", suppressFor })
        .catch(ignoreOvertaken);
    }
  }
}

function nextLiveSetAt({ live = [], monitored }: Patient, elapsedMs: number): number {
  const cycleMs = CYCLE_SECONDS * SECOND_MS;
  // A monitored patient needs only one charted set in each cycle, because the monitor supplies the changes.
  const times = monitored ? [SECOND_MS] : live.map(([second]) => second * SECOND_MS);
  return Math.min(...times.map((at) => at + (Math.floor((elapsedMs - at) / cycleMs) + 1) * cycleMs));
}

/** Ignores the refusal that comes when an alert closes or worsens just before it is acknowledged. */
function ignoreOvertaken(error: unknown): void {
  if (ConnectError.from(error).code !== Code.FailedPrecondition) throw error;
}
