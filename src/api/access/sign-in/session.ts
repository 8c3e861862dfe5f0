import { SIGN_IN_CREDENTIAL, type StoredSignIn } from "../../../engine/sign-in-store.js";
import { callerOfPerson } from "../caller.js";
import type { Credential } from "../credential.js";
import type { SignInSettings } from "./settings.js";

/** The access log gives this as the subject of a sign-out. */
export type EndCause = "signed-out" | "idle" | "expired" | "removed";

export interface SessionClocks {
  now(): number;
  /** Idleness is judged as of this time. It stands still while other replicas cannot tell of use. */
  idleAsOf(): number;
}

/** This is one replica's view of one sign-in. */
export class Session {
  /** A replica learns the cookie from a request, and needs it to renew the sign-in. */
  cookie: string | undefined;
  /** Requests wait for this, if a renewal was overdue when this replica learned the cookie. */
  firstRenewal: Promise<void> | undefined;
  /** The sign-in is over, whether or not PostgreSQL has heard yet. */
  endedBy: EndCause | undefined;
  #stored: StoredSignIn;
  #usedAtMs: number;
  #credential: Credential | undefined;

  constructor(
    stored: StoredSignIn,
    private readonly settings: SignInSettings,
    private readonly clocks: SessionClocks,
  ) {
    this.#stored = stored;
    this.#usedAtMs = stored.usedAtMs;
  }

  get stored(): StoredSignIn {
    return this.#stored;
  }

  get usedAtMs(): number {
    return this.#usedAtMs;
  }

  get idleInMs(): number {
    return Math.min(this.settings.idleMs, this.#usedAtMs + this.settings.idleMs - this.clocks.idleAsOf());
  }

  get expiresInMs(): number {
    return this.#stored.endsAtMs - this.clocks.now();
  }

  /** Returns undefined while the sign-in stands. */
  get whyOver(): EndCause | undefined {
    if (this.endedBy) return this.endedBy;
    if (this.expiresInMs <= 0) return "expired";
    if (this.idleInMs <= 0) return "idle";
    // The operator may have taken the person's groups out of the role map.
    return this.credential.caller.grants?.length ? undefined : "removed";
  }

  /** A credential is withdrawn when the person's groups change, so that their open streams end with it. */
  get credential(): Credential {
    if (this.#credential) return this.#credential;
    const { id, person, endsAtMs } = this.#stored;
    const credential: Credential = {
      id: SIGN_IN_CREDENTIAL + id,
      caller: callerOfPerson(person, this.settings.roleMap.grantsOf(person)),
      expiresAtMs: endsAtMs,
      withdrawn: () => {
        if (this.whyOver) return "the sign-in has ended";
        return this.#credential === credential ? undefined : "your roles have changed; call again";
      },
    };
    this.#credential = credential;
    return credential;
  }

  use(): void {
    if (!this.whyOver) this.#usedAtMs = Math.max(this.#usedAtMs, this.clocks.now());
  }

  update(stored: StoredSignIn): void {
    if (JSON.stringify(stored.person) !== JSON.stringify(this.#stored.person)) this.#credential = undefined;
    this.#stored = stored;
    this.#usedAtMs = Math.max(this.#usedAtMs, stored.usedAtMs);
  }
}
