import fc from "fast-check";
import { expect, test } from "vitest";
import { findingsForWall, findingsIn } from "../../web/board/finding-words.js";
import { LiveList } from "../../web/live/live-list.js";

type Item = { id: string; rank: number };
const byRank = (a: Item, b: Item) => a.rank - b.rank || a.id.localeCompare(b.id);
const isEven = ({ rank }: Item) => rank % 2 === 0;

test("a selection is what filtering and sorting afresh would give, whenever it is read", () => {
  const change = fc.array(fc.tuple(fc.constantFrom(..."abcdefgh"), fc.option(fc.nat(5), { nil: undefined })));
  fc.assert(
    fc.property(fc.array(fc.tuple(change, fc.boolean())), (steps) => {
      const list = new LiveList<Item>();
      const selection = list.select(isEven, byRank);
      const model = new Map<string, Item | undefined>();
      for (const [ranks, isRead] of steps) {
        const changes = new Map(
          ranks.map(([id, rank]) => [id, rank === undefined ? undefined : { id, rank }]),
        );
        list.update(changes);
        for (const [id, item] of changes) model.set(id, item);
        const items = [...model.values()].flatMap((item) => item ?? []);
        if (isRead) expect(selection.value).toEqual(items.filter(isEven).sort(byRank));
      }
    }),
    { seed: 1 },
  );
});

test("a change to one of 2,000 items tests only that one, and compares it with few others", () => {
  const list = new LiveList<Item>();
  list.update(new Map(Array.from({ length: 2000 }, (_, rank) => [`${rank}`, { id: `${rank}`, rank }])));
  const calls = { tests: 0, comparisons: 0 };
  const selection = list.select(
    () => ++calls.tests > 0,
    (a, b) => ++calls.comparisons && byRank(a, b),
  );
  expect(selection.value).toHaveLength(2000);
  Object.assign(calls, { tests: 0, comparisons: 0 });
  list.update(new Map([["1500", { id: "1500", rank: -1 }]]));
  expect(selection.value[0]?.id).toBe("1500");
  expect(calls.tests).toBe(1);
  expect(calls.comparisons).toBeLessThan(40);
});

test.each([
  ["news2", "NEWS2 8, emergency assessment: pulse 115/min", "NEWS2 8"],
  [
    "news2",
    "Unidentified patient: NEWS2 8, emergency assessment: pulse 115/min",
    "Unidentified patient: NEWS2 8",
  ],
  [
    "threshold:POTASSIUM:high",
    "Potassium 7.3 mmol/L, above the critical limit of 6 mmol/L",
    "Potassium 7.3 mmol/L",
  ],
  [
    "threshold:MAP:low",
    "MAP 50, below the critical limit of 55, worked out from 70/40",
    "MAP 50, worked out from 70/40",
  ],
  ["threshold:HEART_RATE:low", "No pulse: possible arrest", "No pulse: possible arrest"],
  [
    "concern",
    "Concern raised by Nia: pale,\nabove the usual limit of chat",
    "Concern raised by Nia: pale,\nabove the usual limit of chat",
  ],
  ["trend:SPO2", "SpO2 fell from 98% to 90% in 5 min", "SpO2 fell from 98% to 90% in 5 min"],
])(
  "a message of %s loses nothing in pieces, and keeps its finding on a phone: %s",
  (rule, message, onPhone) => {
    const [{ finding, advice = "", evidence = "", rest = "" }] = findingsIn({ rule, message });
    expect(finding + advice + evidence + rest).toBe(message);
    expect(finding + rest).toBe(onPhone);
  },
);

test("each concern is a finding, and a wall says only whose it is", () => {
  const concerns = ["Ann: Mrs Müller is cannulated | pale", "Raj: Zoë: cold", "Ann: Her son is worried"];
  const message = concerns.map((words) => `Concern raised by ${words}`).join(" | ");
  expect(findingsIn({ rule: "concern", message })).toEqual([
    { finding: "Concern raised by Ann", rest: ": Mrs Müller is cannulated | pale" },
    { finding: "Concern raised by Raj", rest: ": Zoë: cold" },
    { finding: "Concern raised by Ann", rest: ": Her son is worried" },
  ]);
  for (const prefix of ["", "Unidentified patient: "])
    expect(findingsForWall({ rule: "concern", message: prefix + message })).toEqual([
      { finding: "Concern raised by Ann" },
      { finding: "Concern raised by Raj" },
    ]);
  expect(findingsForWall({ rule: "concern", message: "Zoë is cold" })).toEqual([
    { finding: "Concern raised" },
  ]);
});
