import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { splitConcerns } from "../../src/encounter/judgement/alerts/concern-message.js";

/** These scores' messages end with readings that all have a column on the row. */
const SCORES_OF_VITALS = ["news2", "qsofa"];

const SCORE = /^(?<finding>(?:Unidentified patient: )?[^,:]+)(?<advice>, [^:]+)?(?<evidence>: .*)?$/;
const PASSED_LIMIT = /^(?<finding>.+?)(?<evidence>, (?:above|below) the \w+ limit of .+?)(?<rest>[,:] .*)?$/;
const PLAIN = /^(?<finding>.+?)(?<rest>: .*)$/s;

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
export function findingsIn(
  { rule, message }: Pick<Alert, "rule" | "message">,
  hiddenName = "",
): MessageParts[] {
  if (rule !== "concern") return [splitMessage(rule, message)];
  return splitConcerns(message).map((concern) => {
    const { finding, rest = "" } = splitMessage(rule, concern);
    return { finding, rest: withoutName(rest, hiddenName) };
  });
}

function splitMessage(rule: string, message: string): MessageParts {
  const pattern = rule.startsWith("threshold:")
    ? PASSED_LIMIT
    : SCORES_OF_VITALS.includes(rule)
      ? SCORE
      : PLAIN;
  return { finding: message, ...(pattern.exec(message) ?? PLAIN.exec(message))?.groups };
}

const WORD = /[\p{L}\p{M}]{2,}/gu;

/** Takes each word of a patient's name out of what someone typed about them. */
function withoutName(text: string, name: string): string {
  const names = new Set(name.toLowerCase().match(WORD));
  return text.replace(WORD, (word) => (names.has(word.toLowerCase()) ? "[name]" : word));
}
