import { describe, expect, test } from "vitest";
import { check } from "../../drill/checker.js";
import { emptyHistory, type History, linesOf, type WebhookAttempt } from "../../drill/history.js";
import { calculate } from "../../src/library/scores.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";

const AT = Date.UTC(2030, 0, 1);
const ALERT = {
  encounterId: "canary",
  rule: "threshold:POTASSIUM:high",
  id: "a",
  version: 1,
  open: true,
  critical: true,
  acknowledged: false,
};

const call = (destination: string, changes: Partial<WebhookAttempt> = {}): WebhookAttempt => ({
  destination,
  id: `${destination} 1`,
  at: AT + 2000,
  alert: ALERT,
  isPage: true,
  provisional: false,
  outcome: "taken",
  ...changes,
});

/** One ordinary reading, and a critical one that is refused in an outage and then retried. */
function soundHistory(): History {
  const ordinary = { encounterId: "well", code: "HEART_RATE", at: AT, value: 70 };
  const critical = { encounterId: "canary", code: "POTASSIUM", at: AT + 1000, value: 7 };
  const result = calculate([{ code: "HEART_RATE", value: 70 }], { now: AT, policy: DEFAULT_POLICY });
  const seen = { encounterId: "well", at: AT, lines: linesOf(result.rejections ? {} : result.scores) };
  const attempt = (after: number, status: string) => ({
    replica: "A",
    from: AT + after,
    to: AT + after + 10,
    status,
  });
  return {
    ...emptyHistory(),
    rounds: [{ from: AT + 500, to: AT + 1500, faults: ["PostgreSQL killed"], onlyRedis: false }],
    requests: [
      { readings: [ordinary], attempts: [attempt(0, "OK")], scores: seen },
      { readings: [critical], attempts: [attempt(1000, "Unavailable"), attempt(2000, "OK")] },
    ],
    canaries: [{ encounterId: "canary", audience: ["pager"] }],
    bystanders: [{ encounterId: "canary", during: "rows locked", sentAt: AT + 1990 }],
    unanswered: [{ encounterId: "canary", during: "a jump", from: AT, to: AT + 4000, everyMs: 2000 }],
    beds: [{ bed: "1", occupants: [["x"], ["x"]] }],
    openAlerts: [ALERT.id],
    well: ["well"],
    stored: [ordinary, critical],
    log: [
      { cursor: "1", wardId: "north" },
      { cursor: "2", wardId: "north", alert: ALERT, pagedAt: AT + 2000 },
    ],
    webhookAttempts: [
      call("steady", { id: "provisional", provisional: true, alert: { ...ALERT, id: "provisional" } }),
      call("steady"),
      call("troubled", { outcome: "failed" }),
      call("troubled", { outcome: "refused" }),
      call("fallback"),
    ],
    subscriptions: [
      {
        name: "pager",
        wardId: undefined,
        refusals: [],
        deliveries: [
          { connection: 1, cursor: "1" },
          { connection: 1, cursor: "", alert: ALERT },
          { connection: 1, cursor: "2", alert: ALERT, pagedAt: AT + 2010 },
        ],
      },
    ],
    finalScores: [seen],
  };
}

const deliveries = (history: History) => history.subscriptions[0]!.deliveries;

/** Adds later versions of the critical alert to the log. */
function logChanges(history: History, ...changes: Partial<typeof ALERT>[]) {
  for (const change of changes) {
    const cursor = `${history.log.length + 1}`;
    const alert = { ...ALERT, version: history.log.length, ...change };
    history.log.push({ cursor, wardId: "north", alert });
    deliveries(history).push({ connection: 1, cursor, alert });
  }
}

const PLANTED: [string, string, (history: History) => unknown][] = [
  ["Durable", "a lost reading", (history) => history.stored.shift()],
  ["Pages delivered", "a refused page that no fallback took", (history) => history.webhookAttempts.pop()],
  [
    "Pages delivered",
    "a page that the steady webhook missed",
    (history) => history.webhookAttempts.splice(1, 1),
  ],
  ["Pages delivered", "a provisional page that was not sent", (history) => history.webhookAttempts.shift()],
  [
    "Pages delivered",
    "a fresh page that was dropped for a later one",
    (history) =>
      history.webhookAttempts.splice(1, 1, call("steady", { id: "2", alert: { ...ALERT, version: 2 } })),
  ],
  [
    "Same id",
    "a repeat under a new id",
    (history) => history.webhookAttempts.push(call("steady", { id: "new" })),
  ],
  [
    "Same id",
    "two pages under one id",
    (history) => history.webhookAttempts.push(call("steady", { alert: { ...ALERT, version: 2 } })),
  ],
  [
    "Pages in order",
    "a page that overtook an earlier one",
    (history) => {
      const alert = { ...ALERT, version: 2, critical: false, acknowledged: true };
      history.answered.push("canary");
      history.log.push({ cursor: "3", wardId: "north", alert, pagedAt: AT + 3000 });
      deliveries(history).push({ connection: 1, cursor: "3", alert });
      history.webhookAttempts.unshift(call("steady", { id: "2", alert }));
    },
  ],
  ["Once", "a reading stored twice", (history) => history.stored.push(history.stored[0]!)],
  ["Gapless", "a missed event", (history) => deliveries(history).shift()],
  ["Gapless", "an event delivered twice", (history) => deliveries(history).unshift(deliveries(history)[0]!)],
  ["Gapless", "events out of order", (history) => deliveries(history).push(deliveries(history).shift()!)],
  [
    "Gapless",
    "a cursor that was refused",
    (history) => history.subscriptions[0]!.refusals.push("OutOfRange"),
  ],
  [
    "Order-free",
    "a wrong final score",
    (history) => history.finalScores.push({ ...history.finalScores[0]!, lines: "news2 9" }),
  ],
  [
    "Cache-free",
    "a wrong reply",
    (history) =>
      Object.assign(history.requests[0]!, { scores: { ...history.finalScores[0]!, lines: "news2 9" } }),
  ],
  [
    "Cache-free",
    "a false alert",
    (history) => Object.assign(history.log[0]!, { alert: { encounterId: "well", rule: "news2" } }),
  ],
  ["Cache-free", "a missed alert", (history) => Object.assign(history.log[1]!, { alert: undefined })],
  [
    "Prompt answer",
    "a slow answer",
    (history) => Object.assign(history.requests[1]!.attempts[0]!, { to: AT + 6001 }),
  ],
  [
    "Prompt answer",
    "a failure with only Redis away",
    (history) => Object.assign(history.rounds[0]!, { onlyRedis: true }),
  ],
  [
    "Isolated",
    "a bystander's slow alert",
    (history) => Object.assign(history.bystanders[0]!, { sentAt: AT + 1009 }),
  ],
  [
    "Isolated",
    "a bystander's lost alert",
    (history) => Object.assign(history.bystanders[0]!, { encounterId: "unheard" }),
  ],
  [
    "Isolated",
    "a failure for a patient who was not locked",
    (history) => Object.assign(history.rounds[0]!, { concerns: ["well"] }),
  ],
  [
    "Isolated",
    "a bystander's alert that paged nobody",
    (history) => {
      history.unanswered.pop();
      Object.assign(deliveries(history)[2]!, { pagedAt: undefined });
    },
  ],
  ["Reminders", "pages that stopped", (history) => Object.assign(history.unanswered[0]!, { to: AT + 5011 })],
  [
    "Answered",
    "an alert that closed before its review came",
    (history) => {
      history.answered.push("canary");
      logChanges(history, { open: false }, { open: false, acknowledged: true });
    },
  ],
  ["Answered", "an alert that eased unanswered", (history) => logChanges(history, { critical: false })],
  ["Answered", "an answer that nobody gave", (history) => logChanges(history, { acknowledged: true })],
  ["Answered", "a review that was taken and lost", (history) => history.answered.push("canary")],
  ["Answered", "a critical alert that closed unanswered", (history) => logChanges(history, { open: false })],
  ["Answered", "a critical alert that vanished", (history) => history.openAlerts.pop()],
  ["One occupant", "an empty bed", (history) => history.beds.push({ bed: "2", occupants: [[], []] })],
  [
    "One occupant",
    "replicas that disagree",
    (history) => history.beds.push({ bed: "2", occupants: [["x"], ["y"]] }),
  ],
  [
    "One clock",
    "a reply from the future",
    (history) =>
      Object.assign(history.requests[0]!, { scores: { ...history.finalScores[0]!, at: AT + 90_000 } }),
  ],
  ["Provisional alerts", "a missed one", (history) => deliveries(history).splice(1, 1)],
  [
    "Provisional alerts",
    "a repeated one",
    (history) => deliveries(history).splice(1, 0, deliveries(history)[1]!),
  ],
  [
    "Provisional alerts",
    "one left standing",
    (history) => {
      Object.assign(history, { bystanders: [], unanswered: [] });
      Object.assign(deliveries(history)[2]!, { alert: undefined });
    },
  ],
];

describe("The drill's checker", () => {
  test("passes a sound history", () => {
    expect(check(soundHistory())).toEqual([]);
  });

  test("passes a critical alert that ends once it is answered", () => {
    const history = { ...soundHistory(), answered: ["canary"], openAlerts: [] };
    logChanges(history, { acknowledged: true }, { acknowledged: true, open: false });
    expect(check(history)).toEqual([]);
  });

  test.each(PLANTED)("fails %s, and nothing else, on %s", (guarantee, _, plant) => {
    const history = soundHistory();
    plant(history);
    expect(check(history).map((violation) => violation.guarantee)).toEqual([guarantee]);
  });
});
