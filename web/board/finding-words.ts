import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { splitConcerns } from "../../src/encounter/judgement/alerts/concern-message.js";

/** These scores' messages end with readings that all have a column on the row. */
const SCORES_OF_VITALS = ["news2", "qsofa"];

const SCORE = /^(?<finding>(?:Unidentified patient: )?[^,:]+)(?<advice>, [^:]+)?(?<evidence>: .*)?$/;
const PASSED_LIMIT = /^(?<finding>.+?)(?<evidence>, (?:above|below) the \w+ limit of .+?)(?<rest>[,:] .*)?$/;
const PLAIN = /^(?<finding>.+?)(?<rest>: .*)$/s;
const CONCERN_BY = /Concern (?:raised|reworded) by [^:]+(?=: )/;

/** An alert's message in pieces, which joined give all of it. */
export interface MessageParts {
  readonly finding: string;
  /** A phone leaves this out, because the row says whom the alert is for. */
  readonly advice?: string | undefined;
  /** A phone and a wall leave this out, because the finding and the row's figures stand without it. */
  readonly evidence?: string | undefined;
  readonly rest?: string | undefined;
}

/** An alert has one finding, except that a patient's open concerns are all in one alert. */
export function findingsIn({ rule, message }: Pick<Alert, "rule" | "message">): MessageParts[] {
  return (rule === "concern" ? splitConcerns(message) : [message]).map((each) => splitMessage(rule, each));
}

/** What staff have typed could name anyone, so a wall says only whose a concern is. */
export function findingsForWall(alert: Pick<Alert, "rule" | "message">): MessageParts[] {
  if (alert.rule !== "concern") return findingsIn(alert);
  const authors = splitConcerns(alert.message).map((each) => CONCERN_BY.exec(each)?.[0] ?? "Concern raised");
  return [...new Set(authors)].map((finding) => ({ finding }));
}

function splitMessage(rule: string, message: string): MessageParts {
  const pattern = rule.startsWith("threshold:")
    ? PASSED_LIMIT
    : SCORES_OF_VITALS.includes(rule)
      ? SCORE
      : PLAIN;
  return { finding: message, ...(pattern.exec(message) ?? PLAIN.exec(message))?.groups };
}
