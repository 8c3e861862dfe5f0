/** A sender can say more of a result than its value: how final it is, when it was issued, and how far to trust it. */

import { printable } from "./passed-over.js";

/** They are in the order in which one replaces another. */
export const RESULT_STATUSES = ["preliminary", "final", "corrected"] as const;
export type ResultStatus = (typeof RESULT_STATUSES)[number];

export interface Provenance {
  /** Without it, a correction counts as corrected and any other result as final. */
  readonly status?: ResultStatus | undefined;
  /** The sender wrote this version at this time, which puts a result's versions in order however they arrive. */
  readonly issuedAt?: number | undefined;
  /** It can raise an alert, and never clears one. */
  readonly doubtful?: boolean | undefined;
  /** A monitor gave it, and its values under this name make one signal. A cuff's pressure has none. */
  readonly signal?: string | undefined;
  /** No person has confirmed it. It is then a monitor's even if it is final, or if it is a cuff's pressure that repeats the last. */
  readonly unconfirmed?: boolean | undefined;
  /** The sender names the person who took it, so a final result that is not part of a stream counts as charted. */
  readonly hasObserver?: boolean | undefined;
  /** This is why the sender corrected or withdrew the result. */
  readonly reason?: string | undefined;
  /** It is a monitor's value that was judged by itself. Only the service sets this. */
  readonly spot?: boolean | undefined;
}

/** This is the person or credential that the service authenticated. A sender cannot choose it, as it can its `source`. */
export interface EnteredBy {
  readonly actor: string;
  readonly actorName?: string | undefined;
}

/** One sender's signals share the part before the mark, so a ward is paged once when they all stop. */
const CHANNEL_MARK = "#";

export function signalName(sender: string, channel: string): string {
  return `${sender}${CHANNEL_MARK}${channel}`;
}

export function isOfSingleValues(signal: string): boolean {
  return signal.includes(CHANNEL_MARK);
}

export function senderOfSignal(name: string): string {
  return name.split(CHANNEL_MARK, 1)[0] as string;
}

const MAX_SIGNAL_LENGTH = 200;

/**
 * Nothing here may cost the result beside it, so what is unsound is mended or left out. A time in the future
 * would make every later correction look older. `latest` is the last time that is believed.
 */
export function soundProvenance(sent: Provenance, latest: number): Provenance {
  const { status, issuedAt, doubtful, signal, unconfirmed, hasObserver, reason, spot } = sent;
  return {
    status,
    issuedAt: issuedAt !== undefined && issuedAt > 0 && issuedAt <= latest ? Math.floor(issuedAt) : undefined,
    doubtful,
    signal: signal ? printable(signal.slice(-MAX_SIGNAL_LENGTH)) : undefined,
    unconfirmed,
    hasObserver,
    reason: reason ? printable(reason) : undefined,
    spot,
  };
}

/** Where nothing can wait for the next value, a monitor's value is judged at once. */
export function judgedAtOnce<Result extends { readonly provenance?: Provenance | undefined }>(
  result: Result,
): Result {
  const { provenance } = result;
  if (provenance?.signal === undefined) return result;
  return {
    ...result,
    provenance: {
      ...provenance,
      signal: undefined,
      spot: provenance.unconfirmed || provenance.status === "preliminary" || undefined,
    },
  };
}
