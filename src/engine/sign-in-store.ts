/** This is what the identity provider says of a person. */
export interface Person {
  readonly id: string;
  readonly name: string;
  readonly groups: readonly string[];
  readonly wards: readonly string[];
}

export interface StoredSignIn {
  readonly id: string;
  /** This is the SHA-256 of the cookie, in hex. */
  readonly hash: string;
  readonly person: Person;
  readonly usedAtMs: number;
  /** The provider is next asked about the person at this time. */
  readonly renewAtMs: number;
  /** The sign-in ends at this time, however much it is used. */
  readonly endsAtMs: number;
}

export interface Renewal {
  readonly person: Person;
  readonly sealedToken: string;
  readonly renewAtMs: number;
}

/** The start and the end of a sign-in are each committed together with an entry in the access log. */
export interface SignInStore {
  list(): Promise<StoredSignIn[]>;
  /** Also ends the person's least used sign-ins, so that they have at most `maxOfPerson`. */
  create(signIn: StoredSignIn, sealedToken: string | undefined, maxOfPerson: number): Promise<void>;
  /** Takes the time of use by the sign-in's id. It fails if PostgreSQL takes no writes, even with no uses. */
  recordUse(uses: ReadonlyMap<string, number>): Promise<void>;
  /**
   * If a renewal is due, puts it off until `untilMs` and returns the sealed token. Only one caller gets it, because
   * a provider may withdraw a refresh token that is used twice.
   */
  claimRenewal(id: string, nowMs: number, untilMs: number): Promise<string | undefined>;
  renew(id: string, renewal: Renewal): Promise<void>;
  /** Returns the sealed token, if the sign-in still stood and had one. */
  end(id: string, cause: string): Promise<string | undefined>;
}

/** The access log gives this as the credential of a sign-in, followed by the sign-in's id. */
export const SIGN_IN_CREDENTIAL = "sign-in:";
