import type { Route } from "../api/rpc.js";
import type { Engine } from "../engine/engine.js";
import type { ServiceOptions } from "./options.js";

export interface Integrations {
  readonly routes: readonly Route[];
  readonly mllpPort: number | undefined;
  stop(): Promise<void>;
}

export async function startIntegrations(_engine: Engine, _options: ServiceOptions): Promise<Integrations> {
  return { routes: [], mllpPort: undefined, stop: async () => {} };
}
