import { expect, test } from "vitest";
import { findSuperseded } from "../../src/destinations/alerts/messages.js";
import type { AlertEvent } from "../../src/encounter/changes.js";

/** "x+y!" is a page for x that carries y. "x closed" is news of x. */
function eventOf(text: string) {
  const [names = "", kind = "raised"] = text.replace("!", "").split(" ");
  const [id, ...companions] = names.split("+");
  const alert = { id, closed: kind === "closed" ? {} : undefined };
  return {
    kind,
    notify: text.endsWith("!"),
    alert,
    companions: companions.map((id) => ({ id })),
  } as AlertEvent;
}

test.each([
  ["x!, x escalated!, x escalated!", "x escalated!"],
  ["x!, x acknowledged, x closed", "x closed"],
  ["x!, x acknowledged, x worsened!", "x worsened!"],
  ["x!, x accepted, x recovered", "x!, x recovered"],
  ["x!, x reassigned!", "x!, x reassigned!"],
  ["x!, x reassigned!, x escalated!", "x escalated!"],
  ["x+y!, x closed", "x+y!, x closed"],
  ["x+y!, x worsened!", "x+y!, x worsened!"],
  ["x+y!, x closed, y acknowledged", "x closed, y acknowledged"],
  ["y!, x+y!", "x+y!"],
  ["x!, y!, y closed", "x!, y closed"],
])("of %s, what still matters is %s", (waiting, matters) => {
  const texts = waiting.split(", ");
  const events = texts.map(eventOf);
  const superseded = findSuperseded(events);
  expect(texts.filter((_, index) => !superseded.has(events[index]!)).join(", ")).toBe(matters);
});
