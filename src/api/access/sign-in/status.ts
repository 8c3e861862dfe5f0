/** The board and the sign-in routes share these types. */

/** A sign-in that fails comes back to the board with one of these in the query, as `?problem=no-role`. */
export type SignInProblem =
  "stale" | "provider" | "refused" | "no-role" | "no-id" | "id-taken" | "unavailable";

export interface SessionStatus {
  /** This differs for every sign-in, and is no secret. */
  readonly id: string;
  /** A sign-in ends when it has not been used for this long. */
  readonly idleMs: number;
  readonly idleInMs: number;
  readonly expiresInMs: number;
  /** The board warns this long before the end. */
  readonly warnMs: number;
}

export interface SignInStatus {
  /** This is left out if hospital sign-in is not set up. */
  readonly startUrl?: string | undefined;
  readonly providerSignOutUrl?: string | undefined;
  /** This is left out if nobody is signed in. */
  readonly session?: SessionStatus | undefined;
}
