/** The channel carries messages between the replicas of one release. Any of them may be lost or late. */
export interface ReplicaChannel {
  readonly replicaId: string;
  send(replicaId: string, text: string): void;
  /** The sender hears its own broadcast too. */
  broadcast(text: string): void;
  onMessage(listener: (text: string) => void): void;
  onBroadcast(listener: (text: string) => void): void;
}

export const NO_REPLICA_CHANNEL: ReplicaChannel = {
  replicaId: "",
  send() {},
  broadcast() {},
  onMessage() {},
  onBroadcast() {},
};
