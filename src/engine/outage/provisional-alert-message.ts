import type { AlertEvent, HeldItem } from "../../encounter/changes.js";
import type { BatchSender } from "../../hospital/batch.js";

/** This reading was judged but not stored. It keeps the address that its sender gave it. */
export interface UnstoredReading {
  readonly sender: BatchSender;
  readonly item: HeldItem;
  /** It came with neither a time nor an id, so the record cannot tell its retry from a new reading. */
  readonly anonymous: boolean;
}

/** A message holds one patient's provisional alerts and the readings behind them, so that any replica can record them later. */
export interface ProvisionalAlertMessage {
  readonly id: string;
  /** This is read from `Context.realClock`. */
  readonly sentAt: number;
  readonly encounterId: string;
  readonly events: readonly AlertEvent[];
  readonly readings: readonly UnstoredReading[];
}

/** The channel carries messages between replicas. One may arrive late, twice or never, and no method fails. */
export interface ProvisionalAlertChannel {
  /** Returns false if the message was not kept, and should be posted again. */
  post(text: string): Promise<boolean>;
  /** The listener is called with each message as it is posted. */
  onMessage(listener: (text: string) => void): void;
  /** Returns some of the kept messages that have not been read yet, oldest first. */
  readNew(): Promise<{ key: string; text: string }[]>;
  remove(keys: readonly string[]): Promise<void>;
}

export const NO_PROVISIONAL_ALERT_CHANNEL: ProvisionalAlertChannel = {
  post: async () => true,
  onMessage: () => {},
  readNew: async () => [],
  remove: async () => {},
};

/** Raise this whenever a message's events change shape. Its readings must keep theirs, as the API's do. */
const FORMAT = 2;

export function encodeMessage(message: ProvisionalAlertMessage): string {
  return `${FORMAT} ${JSON.stringify(message)}`;
}

/**
 * A later format is left in Redis for the replicas that can read it. An earlier one gives only its
 * readings, and recording those raises the alerts again.
 */
export function decodeMessage(text: string): ProvisionalAlertMessage | undefined {
  const format = Number.parseInt(text, 10);
  if (!(format <= FORMAT)) return undefined;
  // JSON writes a gap in a series, which is NaN, as null.
  const message: ProvisionalAlertMessage = JSON.parse(text.slice(text.indexOf(" ")), (key, value) =>
    key === "values" && Array.isArray(value) ? value.map((sample) => sample ?? Number.NaN) : value,
  );
  return format === FORMAT ? message : { ...message, events: [] };
}
