import { pace, percentile, waitUntil } from "./measure.js";
import { ingestRequest } from "./patients.js";
import type { Connection } from "./wire.js";

const RULE = Buffer.from("threshold:POTASSIUM:high");
const PATIENT = /bed-(\d+)/;
const GIVE_UP_MS = 5000;

/** Sends critical potassium results, each for another patient, and times each alert to every subscriber that gets it. */
export class Probes {
  readonly #sentAt = new Map<number, number>();
  readonly #latenciesMs: number[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly wardOf: (patient: number) => string,
  ) {}

  readonly onMessage = (bytes: Buffer): void => {
    if (!bytes.includes(RULE)) return;
    const sentAt = this.#sentAt.get(Number(PATIENT.exec(bytes.toString("latin1"))?.[1]));
    if (sentAt !== undefined) this.#latenciesMs.push(performance.now() - sentAt);
  };

  /** Gives the 99th percentile. An alert that never came counts as infinitely late. */
  async run(
    perSecond: number,
    seconds: number,
    patientOf: (index: number) => number,
    subscribersOf: (patient: number) => number,
  ): Promise<number> {
    let expected = 0;
    await pace(perSecond, seconds, (index) => {
      const patient = patientOf(index);
      const request = ingestRequest([
        {
          encounterId: `bed-${patient}`,
          wardId: this.wardOf(patient),
          code: "POTASSIUM",
          value: 6.8,
          at: Date.now(),
        },
      ]);
      expected += subscribersOf(patient);
      this.#sentAt.set(patient, performance.now());
      this.connection.call("ScoringService/Ingest", request).catch(() => {});
    });
    await waitUntil(() => this.#latenciesMs.length >= expected, GIVE_UP_MS);
    if (this.#latenciesMs.length > expected) throw new Error("a subscriber got an alert twice");
    return percentile(
      Array.from({ length: expected }, (_, index) => this.#latenciesMs[index] ?? Infinity),
      0.99,
    );
  }
}
