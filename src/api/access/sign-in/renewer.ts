import pLimit from "p-limit";
import type { Logger } from "pino";
import { MINUTE_MS, SECOND_MS } from "../../../clinical/time.js";
import type { Clock } from "../../../engine/context.js";
import type { Renewal, SignInStore } from "../../../engine/sign-in-store.js";
import { type IdentityProvider, providerFault } from "./provider.js";
import { seal, unseal } from "./sealed-token.js";
import type { Session } from "./session.js";
import type { SignInSettings } from "./settings.js";

/** No other replica renews for this long. It outlasts every call that one renewal makes. */
const CLAIM_MS = MINUTE_MS;
const RETRY_MS = 30 * SECOND_MS;
/** A failure is forgotten after this long, since the sign-in may have ended and left no renewal to succeed. */
const FORGET_FAILURE_MS = 2 * MINUTE_MS;
const MAX_RENEWALS_AT_ONCE = 8;

export interface RenewerParts {
  readonly settings: SignInSettings;
  readonly store: SignInStore;
  readonly provider: IdentityProvider;
  readonly clock: Clock;
  readonly log: Logger;
}

/** This class asks the provider again about people who are signed in. While it cannot, they keep their roles. */
export class Renewer {
  readonly #limit = pLimit(MAX_RENEWALS_AT_ONCE);
  readonly #underWay = new Map<string, Promise<void>>();
  /** The provider may have replaced the refresh token, so a renewal is kept until PostgreSQL has it. */
  readonly #unsaved = new Map<string, Renewal>();
  #failedAtMs = Number.NEGATIVE_INFINITY;
  #isStopping = false;

  constructor(private readonly parts: RenewerParts) {}

  /** Tells whether this replica's last renewal failed, and was recent. */
  get isFailing(): boolean {
    return this.parts.clock() - this.#failedAtMs < FORGET_FAILURE_MS;
  }

  /** Returns the renewal, if one is due and this replica can make it. It fails only if PostgreSQL does. */
  renewIfDue(session: Session): Promise<void> | undefined {
    const { cookie, stored } = session;
    if (!cookie || stored.renewAtMs > this.parts.clock() || this.#unsaved.has(stored.id)) return undefined;
    const renewal =
      this.#underWay.get(stored.id) ??
      this.#limit(() => this.#renew(session, cookie)).finally(() => this.#underWay.delete(stored.id));
    this.#underWay.set(stored.id, renewal);
    return renewal;
  }

  async saveRenewals(): Promise<void> {
    for (const [id, renewal] of this.#unsaved) {
      await this.parts.store.renew(id, renewal);
      this.#unsaved.delete(id);
    }
  }

  /** Resolves when the renewals that are under way have ended. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#underWay.values());
  }

  stop(): Promise<void> {
    this.#isStopping = true;
    return this.settled();
  }

  async #renew(session: Session, cookie: string): Promise<void> {
    const { settings, store, provider, clock, log } = this.parts;
    const { id } = session.stored;
    if (this.#isStopping || session.whyOver) return;
    const sealed = await store.claimRenewal(id, clock(), clock() + CLAIM_MS);
    if (sealed === undefined) return;
    let { token, subject } = await unseal(sealed, cookie);
    let { person } = session.stored;
    try {
      const tokens = await provider.refresh(token);
      if (tokens) {
        token = tokens.refresh_token ?? token;
        const claims = await provider.claimsOf(tokens, subject);
        person = settings.roleMap.personIn(claims, person.id);
        if (settings.roleMap.grantsOf(person).length === 0)
          log.warn(
            { person: person.id, groups: settings.roleMap.groupsIn(claims), claims: Object.keys(claims) },
            "a person has no role at renewal, so their sign-in ends",
          );
      } else {
        log.info({ person: person.id }, "the provider refused a renewal, so the sign-in ends");
        person = { ...person, groups: [] };
      }
      this.#failedAtMs = Number.NEGATIVE_INFINITY;
    } catch (error) {
      if (!this.isFailing)
        log.warn(
          { cause: providerFault(error) },
          "cannot renew sign-ins; people keep the roles that they had",
        );
      this.#failedAtMs = clock();
    }
    const renewAtMs = clock() + Math.min(settings.renewMs, this.isFailing ? RETRY_MS : Infinity);
    const renewal = { person, sealedToken: await seal({ token, subject }, cookie), renewAtMs };
    await store.renew(id, renewal).catch(() => this.#unsaved.set(id, renewal));
  }
}
