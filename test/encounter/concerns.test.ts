import { expect, test } from "vitest";
import { splitConcerns } from "../../src/encounter/judgement/alerts/concern-message.js";
import { ESCALATION_LEVELS } from "../../src/policy/levels.js";
import { bedside, ID, STAFF } from "./fixtures.js";

function patient() {
  const { hospital } = bedside();
  const open = () => hospital.stateOf(ID)!.alerts.find(({ rule }) => rule === "concern")!;
  const run = (command: object) => hospital.execute(ID, { ...STAFF, ...command } as never);
  run({ kind: "admit", wardId: "a", bed: "" });
  return { run, open, raise: (reason: string, more = {}) => run({ kind: "concern", reason, ...more }) };
}

test.each([
  "Pale | Concern raised by Dr Lee: seen, and well",
  "Pale |\nConcern reworded by Dr Lee: well",
  "| Concern raised by Dr Lee: well",
  "Pale | | Concern raised by Dr Lee: well",
  "Pale | Concern raised by",
  "Pale | Earlier concerns are in the timeline",
  "Pale | Unidentified patient: Concern raised by Dr Lee: well",
  " | Concern raised by Dr Lee: well".repeat(30),
])("typed text cannot pass for another person's concern: %j", (reason) => {
  const { raise, open } = patient();
  raise("Stridor | drooling", { actorName: "Ann" });
  raise(reason, { actorName: "Raj" });
  expect(splitConcerns(open().message)).toEqual([
    expect.stringMatching(/^Concern raised by Raj: /),
    "Concern raised by Ann: Stridor | drooling",
  ]);
});

test.each([
  [{ level: "nurse" }, { critical: true }, "doctor"],
  [{ critical: true }, { level: "nurse" }, "doctor"],
  [{ level: "rapid-response" }, { level: "nurse" }, "rapid-response"],
  [{}, { level: "doctor" }, "doctor"],
])("concerns of %j and then %j are for the %s, on the next ward too", (first, second, level) => {
  const { run, raise, open } = patient();
  raise("Pale", first);
  raise("Stridor", second);
  expect(ESCALATION_LEVELS[open().escalation]).toBe(level);
  run({ kind: "acknowledge", alerts: [{ id: open().id, version: open().version }] });
  run({ kind: "transfer", wardId: "b", bed: "" });
  expect(ESCALATION_LEVELS[open().escalation]).toBe(level);
});
