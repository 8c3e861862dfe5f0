export type Topic = "log" | "policy" | "rota";

/**
 * This is what the engine needs of Redis. No method fails or waits for long. Whatever is read from it is
 * checked against PostgreSQL before use, so a cache that does nothing is a correct one.
 */
export interface SharedCache {
  readSnapshots(encounterIds: readonly string[]): Promise<(string | undefined)[]>;
  writeSnapshots(snapshots: ReadonlyMap<string, string>): Promise<void>;
  readPolicy(digest: string): Promise<string | undefined>;
  writePolicy(digest: string, text: string): Promise<void>;
  /** Tells the other replicas to read PostgreSQL now, so that they need not wait for their next poll. */
  wake(topic: Topic): void;
  onWake(listener: (topic: Topic) => void): void;
}

export const NO_SHARED_CACHE: SharedCache = {
  readSnapshots: async () => [],
  writeSnapshots: async () => {},
  readPolicy: async () => undefined,
  writePolicy: async () => {},
  wake: () => {},
  onWake: () => {},
};
