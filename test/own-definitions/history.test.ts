import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Scores } from "../../src/client/index.js";
import { BUILT_IN_SCORES } from "../../src/scores/built-in.js";
import { HOUR, MINUTE, normalSet, readings } from "../support/readings.js";
import { hospitalWith, setPolicy } from "./fixtures.js";

const localScore = (points: number, rest = "") =>
  `scores: { local: { parts: { HEART_RATE: { "<=100": 0, ">=101": ${points} } }, ${rest} } }`;
const local = ({ all }: Scores) => all.find(({ name }) => name === "local");

describe("History", () => {
  test("scores each set by the revision that was in force when it was scored", async () => {
    const { client, clock, advance } = await hospitalWith(localScore(1));
    const chart = (at: number) =>
      client.scoring.ingest({ observations: readings("e1", at, { HEART_RATE: 110 }) });
    const start = clock();
    await chart(start);
    await advance(10 * MINUTE);
    await chart(clock());
    await advance(MINUTE);
    await setPolicy(client, localScore(2));
    await chart(start + 5 * MINUTE);
    await advance(MINUTE);
    await setPolicy(client, "hospital: {}");
    await chart(clock());

    const expected = [
      [2, 1],
      [3, 2],
      [2, 1],
      [4, undefined],
    ];
    const figures = (row: Scores) => [row.policyRevision, local(row)?.total];
    expect((await client.scoring.listScores({ encounterId: "e1" })).scores.map(figures)).toEqual(expected);
    let pageToken = "";
    for (const row of expected) {
      const page = await client.scoring.listScores({ encounterId: "e1", pageSize: 1, pageToken });
      expect(page.scores.map(figures)).toEqual([row]);
      pageToken = page.nextPageToken;
    }
    expect(pageToken).toBe("");
  });

  test("gives at known_at what was given then, whatever has since been said of the patient", async () => {
    const { client, clock, advance } = await hospitalWith(
      localScore(1, "applies_to: { wards: [b] }, alert: { warning: 1 }"),
    );
    const { encounters, policy, scoring } = client;
    const encounterId = "e1";
    const admission = { encounterId, wardId: "a", bed: "1", at: timestampFromMs(clock()) };
    const transfer = { encounterId, wardId: "b", bed: "1", at: timestampFromMs(clock() + 3 * MINUTE) };
    const endsAt = timestampFromMs(clock() + HOUR);
    const steps = [
      () =>
        scoring.ingest({
          observations: normalSet({ encounterId, wardId: "b" }, clock(), { HEART_RATE: 110 }),
        }),
      () => encounters.admitEncounter(admission),
      () => encounters.transferEncounter(transfer),
      () => encounters.admitEncounter(admission),
      () => policy.setPatientPolicy({ encounterId, settings: "primary: local", endsAt, reason: "trial" }),
      () => policy.setPatientPolicy({ encounterId, reason: "over" }),
      () => encounters.transferEncounter({ encounterId, wardId: "c", bed: "1" }),
      () => encounters.transferEncounter(transfer),
      () => encounters.updateEncounter({ encounterId, pregnant: true }),
      () => encounters.updateEncounter({ encounterId, pregnant: false, gaveBirthOn: "" }),
      () =>
        encounters.updateEncounter({
          encounterId,
          birthDate: `${new Date(clock()).getUTCFullYear() - 5}-01-01`,
        }),
    ];
    const given: Scores[] = [];
    for (const step of steps) {
      await advance(MINUTE);
      await step();
      given.push((await scoring.getScores({ encounterId })).scores!);
    }
    expect(given.slice(0, 8).map((scores) => local(scores)?.primary)).toEqual([
      false,
      undefined,
      false,
      false,
      true,
      false,
      undefined,
      undefined,
    ]);
    expect(given.slice(7).map(({ news2 }) => news2!.total)).toEqual([1, undefined, 1, undefined]);
    for (const scores of given)
      expect((await scoring.getScores({ encounterId, knownAt: scores.at })).scores).toEqual(scores);
    expect(local((await scoring.listScores({ encounterId })).scores[0]!)!.total).toBe(1);
  });

  test("loses only the score that throws", async () => {
    const { client, clock } = await hospitalWith(localScore(1));
    await client.scoring.ingest({ observations: normalSet("e1", clock(), { HEART_RATE: 110 }) });
    const broken = vi.spyOn(BUILT_IN_SCORES.find(({ name }) => name === "qsofa")!, "compute");
    broken.mockImplementation(() => {
      throw new Error("a bug");
    });
    onTestFinished(() => broken.mockRestore());
    const listed = await client.scoring.listScores({ encounterId: "e1" });
    const known = await client.scoring.getScores({ encounterId: "e1", knownAt: timestampFromMs(clock()) });
    for (const scores of [listed.scores[0]!, known.scores!])
      expect([scores.qsofa!.notApplicable, scores.news2!.total, local(scores)!.total]).toEqual([
        "could not be computed",
        1,
        1,
      ]);
  });
});
