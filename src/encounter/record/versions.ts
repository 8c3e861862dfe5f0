/** Says which of a sender's versions of one result stands, in whatever order they arrive. */
import type { Observation } from "../../clinical/codes/check-input.js";
import { Problem } from "../../clinical/input.js";
import { RESULT_STATUSES, type ResultStatus } from "../../clinical/provenance.js";
import type { StoredObservation } from "./archive.js";
import { hasSameContent } from "./duplicates.js";

/** An issue is one thing that the sender said of a result: a version of it, or its retraction. */
interface Issue {
  readonly status: ResultStatus | "retracted";
  readonly issuedAt: number | undefined;
}

export function statusOf({ provenance, correction }: Observation): ResultStatus {
  return provenance?.status ?? (correction ? "corrected" : "final");
}

function issueOf(observation: Observation): Issue {
  const status = observation.correction === "retracted" ? "retracted" : statusOf(observation);
  return { status, issuedAt: observation.provenance?.issuedAt };
}

function storedIssue({ provenance, origin }: StoredObservation): Issue {
  return {
    status: provenance?.status ?? (origin === "amendment" ? "corrected" : "final"),
    issuedAt: provenance?.issuedAt,
  };
}

function rankOf({ status }: Issue): number {
  return RESULT_STATUSES.indexOf(status === "retracted" ? "corrected" : status);
}

/**
 * It is above zero if `a` came after `b`, and zero if nothing tells. An interface engine may stamp a late
 * message afresh, so no time lets a preliminary result replace a final one.
 */
function compare(a: Issue, b: Issue): number {
  const byStatus = rankOf(a) - rankOf(b);
  const statuses = [a.status, b.status];
  if (byStatus !== 0 && statuses.includes("preliminary") && !statuses.includes("retracted")) return byStatus;
  return (a.issuedAt !== undefined && b.issuedAt !== undefined && a.issuedAt - b.issuedAt) || byStatus;
}

/** A ruling says what is to be done with a version that has arrived. */
export type Ruling =
  /** The version replaces the current one. */
  | "stands"
  /** A later one came first, so it is stored and does not count. */
  | "superseded"
  /**
   * The version repeats the current result with a later time. That time is noted, so that an older version
   * which arrives late loses to it.
   */
  | "restated"
  | "duplicate"
  | Problem;

/** These are the stored versions of one result, which share a sender's id or else a source, code and time. */
export class Versions {
  readonly live = new Map<number, StoredObservation>();
  newest: StoredObservation | undefined;
  /** The sender's newest retraction that gave its time, or that came before any version. */
  retraction: Issue | undefined;
  #hasHadFinal = false;
  readonly #byValue = new Map<number | undefined, Map<number, StoredObservation>>();

  /** Call it again with an observation that has changed. */
  set(stored: StoredObservation): void {
    const { ordinal, value, retracted } = stored;
    if (ordinal >= (this.newest?.ordinal ?? 0)) this.newest = stored;
    if (retracted) this.live.delete(ordinal);
    else this.live.set(ordinal, stored);
    this.#hasHadFinal ||= storedIssue(stored).status === "final";
    if (retracted?.issuedAt !== undefined && retracted.issuedAt > (this.retraction?.issuedAt ?? -Infinity))
      this.retraction = { status: "retracted", issuedAt: retracted.issuedAt };
    this.#byValue.set(value, (this.#byValue.get(value) ?? new Map()).set(ordinal, stored));
  }

  ruleOn(observation: Observation): Ruling {
    const issue = issueOf(observation);
    const standing = this.#standing();
    const order = standing ? compare(issue, standing) : 0;
    if (issue.status === "retracted") {
      if (order < 0) return "duplicate";
      return this.live.size > 0 || (!this.newest && !standing)
        ? "stands"
        : order > 0
          ? "restated"
          : "duplicate";
    }
    const same = [...(this.#byValue.get(observation.value)?.values() ?? [])].filter((version) =>
      hasSameContent(version, observation),
    );
    if (same.some(({ retracted }) => !retracted)) return order > 0 ? "restated" : "duplicate";
    if (same.length === 0) {
      const isNews = this.#isAnotherFinal(issue, standing) || this.#isLaterMeasurement(observation);
      return order < 0 && !isNews ? "superseded" : "stands";
    }
    if (order < 0) return "duplicate";
    if (same.every((version) => rankOf(issue) > rankOf(storedIssue(version)))) return "stands";
    if (order > 0) {
      // A message that is resent with a new time brings back neither what staff withdrew, nor a corrected original.
      const isSendersOwn = same.every(({ retracted }) => retracted?.issuedAt !== undefined);
      return isSendersOwn && !(issue.status === "final" && standing?.status === "corrected")
        ? "stands"
        : "duplicate";
    }
    if (this.live.size === 0 || !observation.correction) return "duplicate";
    // A resent old amendment looks the same as a change back to its value, and either guess could be wrong.
    return new Problem(
      "correction",
      "conflict",
      "a later amendment has replaced this result, and no time shows that this one is newer; to bring it back, use AmendObservation",
    );
  }

  /**
   * Returns the sender's current issue. There is none if staff made the last change, or if it was stored
   * before results had a status.
   */
  #standing(): Issue | undefined {
    const [live] = this.live.values();
    if (live === undefined) return this.retraction;
    return live.origin === "amendment" && !live.provenance?.status ? undefined : storedIssue(live);
  }

  /** Some senders use one id for a patient's latest measurement, which may well be preliminary. */
  #isLaterMeasurement(observation: Observation): boolean {
    const isLater = !observation.timeAssumed && observation.at > (this.newest?.at ?? Infinity);
    return isLater && statusOf(observation) === "preliminary";
  }

  /** A result has one original. So if no time says otherwise, a second final result is news, even after a correction. */
  #isAnotherFinal({ status, issuedAt = Infinity }: Issue, standing: Issue | undefined): boolean {
    return status === "final" && this.#hasHadFinal && issuedAt >= (standing?.issuedAt ?? -Infinity);
  }
}
