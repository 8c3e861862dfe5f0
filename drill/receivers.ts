/** Three webhooks take every ward's pages. One is steady, one is troubled, and the third is that one's fallback. */
import { writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { stringify } from "yaml";
import { startWebhookReceiver, WEBHOOK_SECRET, type WebhookCall } from "../test/support/webhook-receiver.js";
import type { WebhookAttempt } from "./history.js";

interface Behaviour {
  readonly outcome: WebhookAttempt["outcome"];
  answer(response: ServerResponse): void;
}

const WORKS: Behaviour = { outcome: "taken", answer: (response) => response.writeHead(204).end() };

const TROUBLES = {
  fails: { outcome: "failed", answer: (response) => response.writeHead(500).end() },
  hangs: { outcome: "failed", answer: () => {} },
  throttles: {
    outcome: "failed",
    answer: (response) => response.writeHead(429, { "retry-after": "2" }).end(),
  },
  "loses its reply": { outcome: "taken", answer: (response) => response.destroy() },
  refuses: { outcome: "refused", answer: (response) => response.writeHead(400).end() },
} satisfies Record<string, Behaviour>;

export type Trouble = keyof typeof TROUBLES;

export class Receivers {
  readonly attempts: WebhookAttempt[] = [];
  /** This is what a replica needs in its environment. */
  env: Record<string, string> = {};
  close = (): void => {};
  readonly #unanswered = new Set<ServerResponse>();
  #troubled = WORKS;

  static async start(folder: string): Promise<Receivers> {
    const receivers = new Receivers();
    const { url, close } = await startWebhookReceiver((call, response) => receivers.#take(call, response));
    const at = (path: string): object => ({ kind: "webhook", url: `${url}/${path}`, secret_env: "SECRET" });
    const destinations = {
      steady: at("steady"),
      troubled: { ...at("troubled"), fallback: "fallback" },
      fallback: { ...at("fallback"), fallback_only: true },
    };
    const file = join(folder, "destinations.yaml");
    writeFileSync(file, stringify({ destinations }));
    receivers.env = { WARDWATCH_DESTINATIONS: file, SECRET: WEBHOOK_SECRET };
    receivers.close = close;
    return receivers;
  }

  /** Returns the function that mends it. A call that hangs goes on hanging, until its replica gives up. */
  disturb(trouble: Trouble): () => void {
    this.#troubled = TROUBLES[trouble];
    return () => {
      this.#troubled = WORKS;
    };
  }

  dropHanging(): void {
    for (const response of this.#unanswered) response.destroy();
  }

  wasTriedFor(encounterId: string): boolean {
    return this.attempts.some(
      (each) => each.destination === "troubled" && each.alert.encounterId === encounterId,
    );
  }

  #take({ path: destination, id, event }: WebhookCall, response: ServerResponse): void {
    const { outcome, answer } = destination === "troubled" ? this.#troubled : WORKS;
    if (event.alert) {
      const { encounterId, rule, version, open, provisional } = event.alert;
      const alert = { encounterId, rule, id: event.alert.id, version, open };
      this.attempts.push({
        destination,
        id,
        at: Date.now(),
        alert,
        isPage: event.notify,
        provisional,
        outcome,
      });
    }
    this.#unanswered.add(response.on("close", () => this.#unanswered.delete(response)));
    answer(response);
  }
}
