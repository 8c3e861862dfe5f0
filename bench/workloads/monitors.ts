/** Bedside monitors: three signals a bed at 10 Hz, a series a second for each, through a stream for each gateway. */
import { Gateway, SIGNALS } from "../gateway.js";
import { check, type Figures, pace, timeAll, waitUntil } from "../measure.js";
import { wardOf } from "../patients.js";
import { Probes } from "../probes.js";
import { memoryMb, type Rig, type Server, type Stage } from "../rig.js";
import { subscribe } from "../senders.js";

const BEDS_PER_GATEWAY = 20;
const PROBES_PER_SECOND = 8;
/** Enough for one earlier median, so that every patient already has a score. */
const BACKLOG_SECONDS = 85;
const WARM_UP_SECONDS = 3;
const HELD_P99_MS = 250;
/** A service that has kept up has acknowledged everything this soon after the last message. */
const DRAINED_WITHIN_MS = 1000;
const SECONDS_PER_DAY = 86_400;

export class Hospital {
  readonly #gateways: Gateway[];
  #second = 0;

  constructor(
    readonly stage: Stage,
    readonly service: Server,
    readonly beds: number,
    bedsPerGateway = BEDS_PER_GATEWAY,
  ) {
    const connection = service.connect();
    this.#gateways = Array.from({ length: beds / bedsPerGateway }, (_, gateway) => {
      return new Gateway(
        connection,
        Array.from({ length: bedsPerGateway }, (_, bed) => gateway * bedsPerGateway + bed),
      );
    });
  }

  /** Fills the windows. The monitors' clock is set ahead so that a minute ends, with its burst of medians, 5 s into the measurement. */
  async warmUp(): Promise<void> {
    const leadSeconds = WARM_UP_SECONDS + 5;
    this.#second = Math.ceil((Date.now() / 1000 + leadSeconds + 5) / 60) * 60 - leadSeconds;
    await timeAll(this.#gateways, 16, async (gateway) => {
      gateway.send(this.#second - BACKLOG_SECONDS, BACKLOG_SECONDS);
      await waitUntil(() => gateway.acknowledged > 0, 30_000);
    });
    await this.stream(WARM_UP_SECONDS);
  }

  async stream(seconds: number): Promise<void> {
    const { length } = this.#gateways;
    await pace(length, seconds, (index) =>
      this.#gateways[index % length]?.send(this.#second + Math.floor(index / length), 1),
    );
    this.#second += seconds;
  }

  /** Streams while critical results are sent, and gives their p99 and whether the samples were kept up with. */
  async measure(
    seconds: number,
    listen = (probes: Probes): unknown => subscribe(this.service.connect(), {}, probes.onMessage),
  ): Promise<{ p99Ms: number; keptUp: boolean }> {
    const probes = new Probes(this.service.connect(), wardOf);
    await listen(probes);
    const perSecond = Math.min(PROBES_PER_SECOND, this.beds / seconds);
    const streaming = this.stream(seconds).then(() => this.#drained(DRAINED_WITHIN_MS));
    const [keptUp, p99Ms] = await Promise.all([
      streaming,
      probes.run(
        perSecond,
        seconds,
        (index) => (index * 37) % this.beds,
        () => 1,
      ),
    ]);
    return { p99Ms, keptUp };
  }

  async checkStored(): Promise<void> {
    if (!(await this.#drained(30_000)))
      throw (
        this.#gateways.find(({ failure }) => failure)?.failure ??
        new Error("some samples were never acknowledged")
      );
    const stored = await this.stage.count(
      "SELECT sum(round(date_part('epoch', ends_at - starts_at) * 1000 / period_ms)) FROM samples",
    );
    check(
      "samples stored",
      stored,
      this.#gateways.reduce((sum, { samplesAccepted }) => sum + samplesAccepted, 0),
    );
  }

  #drained(timeoutMs: number): Promise<boolean> {
    return waitUntil(
      () => this.#gateways.every(({ sent, acknowledged }) => acknowledged === sent),
      timeoutMs,
    );
  }
}

function withHospital<Result>(
  rig: Rig,
  beds: number,
  work: (hospital: Hospital) => Promise<Result>,
  bedsPerGateway?: number,
): Promise<Result> {
  return rig.stage(async (stage) => {
    const hospital = new Hospital(stage, await stage.startService(), beds, bedsPerGateway);
    await hospital.warmUp();
    return work(hospital);
  });
}

async function costOf(hospital: Hospital, seconds: number, name: string): Promise<Figures> {
  const { stage, service } = hospital;
  const before = await stage.cpuSeconds(service);
  const start = performance.now();
  const { p99Ms, keptUp } = await hospital.measure(seconds);
  const after = await stage.cpuSeconds(service);
  const cores = (part: keyof typeof before): number =>
    (after[part] - before[part]) / ((performance.now() - start) / 1000);
  if (!keptUp) throw new Error("the service fell behind its monitors");
  const figures = {
    [`${name}_cores`]: cores("service") + cores("postgres") + cores("redis"),
    [`${name}_p99_ms`]: p99Ms,
    [`${name}_service_cores`]: cores("service"),
    [`${name}_postgres_cores`]: cores("postgres"),
  };
  await hospital.checkStored();
  return figures;
}

export function monitors(rig: Rig, quick: boolean): Promise<Figures> {
  return withHospital(rig, 500, (hospital) => costOf(hospital, quick ? 15 : 60, "monitors_500"));
}

/** The same load, from monitors that each have a stream of their own. */
export function ungathered(rig: Rig): Promise<Figures> {
  return withHospital(rig, 500, (hospital) => costOf(hospital, 60, "monitors_500_stream_per_bed"), 1);
}

/** Starts at 5,000 beds, and steps up while they are held, or down until they are. */
/** Beside the cost of 500 beds, this gives the cost of each further one. */
export function manyMonitors(rig: Rig): Promise<Figures> {
  return withHospital(rig, 4000, (hospital) => costOf(hospital, 60, "monitors_4000"));
}

export async function mostBeds(rig: Rig, quick: boolean): Promise<Figures> {
  const holds = (beds: number): Promise<boolean> =>
    withHospital(rig, beds, async (hospital) => {
      const { p99Ms, keptUp } = await hospital.measure(quick ? 10 : 30);
      console.error(`  ${beds} beds: p99 ${p99Ms.toFixed(0)} ms${keptUp ? "" : ", falling behind"}`);
      if (keptUp) await hospital.checkStored();
      return keptUp && p99Ms < HELD_P99_MS;
    });
  if (!(await holds(5000))) {
    for (const beds of quick ? [4000] : [4000, 3000, 2000, 1000])
      if (await holds(beds)) return { monitors_max_beds: beds };
    return { monitors_max_beds: 0 };
  }
  let most = 5000;
  for (const beds of quick ? [6000, 8000] : [6000, 7000, 8000, 10_000, 12_000]) {
    if (!(await holds(beds))) break;
    most = beds;
  }
  return { monitors_max_beds: most };
}

/** Ten minutes at 500 beds: memory minute by minute, and what a bed's day takes on disk and in Redis. */
export function soak(rig: Rig): Promise<Figures> {
  return withHospital(rig, 500, async (hospital) => {
    const { stage, service, beds } = hospital;
    const diskBytes = (): Promise<number> => stage.count("SELECT pg_database_size(current_database())");
    await subscribe(service.connect(), {}, () => {});
    const figures: Figures = {};
    const bytesBefore = await diskBytes();
    for (let minute = 1; minute <= 10; minute++) {
      await hospital.stream(60);
      if (minute % 2 === 0) figures[`soak_minute_${minute}_mb`] = memoryMb(service, "VmRSS");
    }
    await hospital.checkStored();
    const keys = await stage.redis.keys("wardwatch:encounter:*");
    const redisBytes = await Promise.all(keys.map((key) => stage.redis.memory("USAGE", key)));
    const bytesPerBedDay = (((await diskBytes()) - bytesBefore) / beds / 600) * SECONDS_PER_DAY;
    return {
      ...figures,
      disk_mb_per_bed_day: bytesPerBedDay / 1e6,
      disk_bytes_per_sample: bytesPerBedDay / SECONDS_PER_DAY / SIGNALS.length / 10,
      redis_kb_per_bed: redisBytes.reduce<number>((sum, bytes) => sum + (bytes ?? 0), 0) / beds / 1000,
    };
  });
}
