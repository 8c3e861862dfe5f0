import { Code, ConnectError } from "@connectrpc/connect";
import { pino } from "pino";
import { expect, test } from "vitest";
import { toStatus } from "../../src/api/errors.js";
import { Refusal } from "../../src/encounter/refusal.js";
import { explain } from "../../web/dialogs/failure-words.js";

const told = (refusal: Refusal) => explain(toStatus(refusal, "", pino()), { ends_at: "Until" });

test("no failure shows the service's own message", () => {
  for (const code of Object.values(Code).filter((each) => typeof each === "number"))
    expect(explain(new ConnectError("encounter_id: see ListCodes", code))).toMatch(/^[A-Z][a-z A-Z,:.]+\.$/);
});

test("a refusal names the field by its label, or not at all", () => {
  expect(told(new Refusal("invalid", "ends_at: is odd"))).toBe(
    "“Until” was not accepted. Check it, and try again.",
  );
  expect(
    told(new Refusal("invalid", "ends_at: is far", { reason: "outside-period", maxMs: 4 * 3_600_000 })),
  ).toBe("“Until” must be within the next 4 h.");
  expect(told(new Refusal("invalid", "muted_rules: is odd"))).toMatch(/^Something that you entered was not/);
});
