import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, type WardwatchClient } from "../../src/client/index.js";
import { type Actor, LOOPBACK, type Stage } from "./stage.js";
import { until } from "./waiting.js";

const HEALTH_TIMEOUT_MS = 5000;
const LOG_TAIL_LINES = 5;
const SHIFTED_CLOCK = new URL("../../test/support/shift-clock.mjs", import.meta.url).href;

export interface Health {
  readonly status: string;
  readonly clock?: string;
}

export interface ReplicaSettings {
  /** The main file of the `wardwatch` command. */
  readonly command: string;
  readonly databaseUrl: string;
  readonly redisUrl: string;
  /** These are further variables for its environment. */
  readonly env?: Readonly<Record<string, string>>;
}

/** `wardwatch serve`, as a process of its own. */
export class Replica {
  readonly client: WardwatchClient;
  #actor: Actor | undefined;

  private constructor(
    private readonly stage: Stage,
    readonly name: string,
    private readonly settings: ReplicaSettings,
    readonly ports: { readonly grpc: number; readonly http: number },
  ) {
    this.client = connect({ address: `${LOOPBACK}:${ports.grpc}` });
  }

  static async start(stage: Stage, name: string, settings: ReplicaSettings): Promise<Replica> {
    const replica = new Replica(stage, name, settings, {
      grpc: await stage.freePort(),
      http: await stage.freePort(),
    });
    await replica.restart();
    return replica;
  }

  get actor(): Actor {
    if (this.#actor === undefined) throw new Error(`replica ${this.name} has not been started`);
    return this.#actor;
  }

  async restart(): Promise<void> {
    const { command, databaseUrl, redisUrl } = this.settings;
    const env = {
      ...this.settings.env,
      DATABASE_URL: databaseUrl,
      REDIS_URL: redisUrl,
      WARDWATCH_GRPC_PORT: String(this.ports.grpc),
      WARDWATCH_HTTP_PORT: String(this.ports.http),
      CLOCK_SHIFT_FILE: this.#clockShiftFile,
    };
    this.shiftClock(0);
    // Retention is on, so that a wrong clock has something to delete.
    const args = ["--import", SHIFTED_CLOCK, command, "serve", "--retention", "1d"];
    const actor = this.stage.start(this.name, [process.execPath, ...args], { env });
    this.#actor = actor;
    await until(`replica ${this.name} is ready`, async () => !actor.running || (await this.health()));
    if (!actor.running)
      throw new Error(`replica ${this.name} did not start:\n${this.log().slice(-LOG_TAIL_LINES).join("\n")}`);
  }

  shiftClock(shiftMs: number): void {
    writeFileSync(this.#clockShiftFile, String(shiftMs));
  }

  get #clockShiftFile(): string {
    return join(this.stage.folder, `${this.name}.clock`);
  }

  /** It is undefined unless the replica is ready. */
  async health(): Promise<Health | undefined> {
    const response = await fetch(`http://${LOOPBACK}:${this.ports.http}/health/ready`, {
      signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS),
    });
    const health = (await response.json()) as Health;
    return response.ok ? health : undefined;
  }

  log(): string[] {
    return this.stage.logOf(this.name);
  }
}
