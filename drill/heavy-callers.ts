import { LARGEST_REQUESTS } from "../bench/largest-requests.js";
import { type LargeRequest, sendLarge } from "../bench/send-large.js";
import type { Dice } from "./dice.js";
import type { Replica } from "./stage/replica.js";

const ITEMS = 10_000;
const CALLERS_PER_REPLICA = 2;
/** The other kinds would each leave thousands of patients or held items behind. The benchmark sends those too. */
const KINDS =
  /^(one_stay|dry_run|calculate|empty_items|protobuf_|json_(tiny|deep)|fhir_tiny|settings_|policy_)/;
/** The one kind that is stored goes to encounters whose ids begin with this. */
export const HEAVY_STAYS = "stay-";

/** These callers send the largest requests that are allowed, and the most costly ones that are refused. */
export class HeavyCallers {
  /** They are built before the load begins, because building one would hold up the drill's own senders. */
  readonly #kinds: { name: string; answer: string; request: LargeRequest }[] = Object.entries(
    LARGEST_REQUESTS,
  )
    .filter(([name]) => KINDS.test(name))
    .map(([name, { answer, build }]) => ({ name, answer, request: build(ITEMS, Date.now()) }));

  readonly #awaitingFirstAnswer = new Set<number>();

  constructor(private readonly onMishap: (what: string) => void) {}

  /** Until this is true, some caller's first request may not even have arrived. */
  get haveAllBeenAnswered(): boolean {
    return this.#awaitingFirstAnswer.size === 0;
  }

  /** Returns a function that resolves once the callers have stopped. */
  start(replicas: readonly Replica[], dice: Dice): () => Promise<unknown> {
    let isStopping = false;
    const callers = replicas.flatMap((replica) => Array<Replica>(CALLERS_PER_REPLICA).fill(replica));
    const calling = callers.map(async ({ name: replica, ports }, caller) => {
      this.#awaitingFirstAnswer.add(caller);
      const target = { grpcPort: ports.grpc, httpPort: ports.http, mllpPort: 0 };
      for (let turn = dice.between(0, this.#kinds.length); !isStopping; turn++) {
        const kind = this.#kinds[turn % this.#kinds.length];
        const got = kind && (await sendLarge(target, kind.request, caller));
        this.#awaitingFirstAnswer.delete(caller);
        if (got !== kind?.answer) this.onMishap(`replica ${replica} answered ${got} to ${kind?.name}`);
      }
    });
    return () => {
      isStopping = true;
      return Promise.all(calling);
    };
  }
}
