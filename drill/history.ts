/** What the drill saw from outside, and what PostgreSQL held at the end. Times are Unix milliseconds. */

export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Round extends Span {
  readonly faults: readonly string[];
  readonly onlyRedis: boolean;
  /** If this is set, no patient but these may feel the round's fault. */
  readonly concerns?: readonly string[] | undefined;
  /** The replica that was killed, stopped or frozen, of which no answer is expected. */
  readonly victim?: string | undefined;
}

/** A charted value, or one second of a monitor's samples. */
export interface Reading {
  readonly encounterId: string;
  readonly code: string;
  readonly at: number;
  readonly value: number | "samples";
}

export interface Attempt extends Span {
  readonly replica: string;
  /** "OK", or the name of the gRPC status. */
  readonly status: string;
}

/** A score's total and the points of its parts, as one line for each score. */
export interface ScoresSeen {
  readonly encounterId: string;
  readonly at: number;
  readonly lines: string;
}

/** A patient's requests are sent one after another. Each is tried until it is acknowledged, unless it is abandoned. */
export interface Request {
  readonly readings: readonly Reading[];
  readonly attempts: Attempt[];
  /** From the reply. */
  scores?: ScoresSeen | undefined;
}

/** A critical reading for a new patient, sent while PostgreSQL was away. */
export interface Canary {
  readonly encounterId: string;
  /** The subscribers that it could reach. */
  readonly audience: readonly string[];
}

/** A critical reading for a new patient, sent during a fault that must not delay it. */
export interface Bystander {
  readonly encounterId: string;
  readonly during: string;
  readonly sentAt: number;
}

/** This patient's critical alert went unanswered for the whole span, while a clock was wrong and then put right. */
export interface UnansweredSpan extends Span {
  readonly encounterId: string;
  readonly during: string;
  /** The policy pages again after this long. */
  readonly everyMs: number;
}

/** Two patients were admitted to this bed at once. */
export interface BedRace {
  readonly bed: string;
  /** Each replica then said that these were in it. */
  readonly occupants: readonly (readonly string[])[];
}

export interface AlertSeen {
  readonly encounterId: string;
  readonly rule: string;
  readonly id: string;
  readonly version: number;
  readonly open: boolean;
}

/** A message to a subscriber. Only a provisional alert has no cursor. */
export interface Delivery {
  readonly connection: number;
  readonly cursor: string;
  readonly alert?: AlertSeen | undefined;
  /** If the message is a page, it came at this time. */
  readonly pagedAt?: number | undefined;
}

export interface Subscription {
  readonly name: string;
  readonly wardId: string | undefined;
  readonly deliveries: Delivery[];
  /** Statuses that ended a stream, other than UNAVAILABLE. */
  readonly refusals: string[];
}

/** A webhook was called with an alert's event. A call that was "taken" may still have lost its reply. */
export interface WebhookAttempt {
  readonly destination: string;
  readonly id: string;
  readonly at: number;
  readonly alert: AlertSeen;
  readonly isPage: boolean;
  readonly provisional: boolean;
  readonly outcome: "taken" | "refused" | "failed";
}

export interface LoggedEvent {
  readonly cursor: string;
  readonly wardId: string;
  readonly alert?: (AlertSeen & { readonly critical: boolean; readonly acknowledged: boolean }) | undefined;
  /** This is set if the event is a page. */
  readonly pagedAt?: number | undefined;
}

export interface History {
  readonly rounds: Round[];
  readonly requests: Request[];
  readonly canaries: Canary[];
  readonly bystanders: Bystander[];
  readonly unanswered: UnansweredSpan[];
  readonly beds: BedRace[];
  /** Staff were told that their answer to the alerts of these patients was taken. They answered no others. */
  readonly answered: string[];
  /** Each began before the first request. */
  subscriptions: Subscription[];
  /** Patients whose every reading was normal. */
  readonly well: string[];
  /** Bugs that a replica logged, and exits that nobody asked for. */
  readonly mishaps: string[];
  stored: Reading[];
  /** These are in the order in which they arrived. */
  webhookAttempts: WebhookAttempt[];
  /** These are the ids of the alerts that PostgreSQL has as open. */
  openAlerts: string[];
  /** Alert and score events, in commit order. */
  log: LoggedEvent[];
  /** Asked of each replica at the end. */
  finalScores: ScoresSeen[];
}

export function emptyHistory(): History {
  return {
    rounds: [],
    requests: [],
    canaries: [],
    bystanders: [],
    unanswered: [],
    beds: [],
    answered: [],
    openAlerts: [],
    subscriptions: [],
    webhookAttempts: [],
    well: [],
    mishaps: [],
    stored: [],
    log: [],
    finalScores: [],
  };
}

export function isAcknowledged({ attempts }: Request): boolean {
  return attempts.some(({ status }) => status === "OK");
}

type ScoreLike = {
  readonly total?: number | undefined;
  readonly parts: readonly { readonly points?: number | undefined }[];
};

export function linesOf(scores: Partial<Record<"news2" | "qsofa" | "sofa", ScoreLike>>): string {
  return (["news2", "qsofa", "sofa"] as const)
    .map(
      (name) =>
        `${name} ${scores[name]?.total ?? "-"} (${scores[name]?.parts.map(({ points }) => points ?? "-")})`,
    )
    .join("; ");
}
