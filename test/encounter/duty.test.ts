import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { snapshotPages } from "../../src/delivery/snapshot-pages.js";
import { TICK } from "../../src/encounter/commands.js";
import { decide } from "../../src/encounter/decide.js";
import { isWaiting } from "../../src/encounter/judgement/alerts/alert.js";
import { Archive } from "../../src/encounter/record/archive.js";
import { Refusal } from "../../src/encounter/refusal.js";
import { acknowledged, raised, reassigned } from "../../src/engine/feeds/feed-alert.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { Rota } from "../../src/rota/rota.js";
import { bedside, ID, SEED, STAFF, START } from "./fixtures.js";

const [NURSE, DOCTOR, RAPID_RESPONSE] = [0, 2, 3];
const runs = { seed: SEED, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) };

const shift = (personId, level, fields = {}) => ({
  ...{ id: personId, personId, name: personId, level, wardId: "7b", from: START, until: Infinity },
  ...fields,
});
const idsOf = (recipients) => recipients?.map(({ personId }) => personId);
const pagesIn = (events) => events.filter((event) => event.type === "alert" && event.notify);

function criticalOnWard(rota) {
  const patient = bedside();
  patient.hospital.changeRota(rota);
  patient.hospital.execute(ID, { ...STAFF, kind: "admit", wardId: "7b", bed: "1" });
  patient.chart({ code: "POTASSIUM", value: 6.5 });
  return patient;
}

function tick(state, now, rota, upSince = START) {
  const env = { now, upSince, policy: DEFAULT_POLICY, rota, silences: [], newAlertId: () => "new" };
  return decide(ID, state, TICK, Archive.empty(), env);
}

const person = fc.constantFrom("a", "b", "c", "d", "e");
const minutes = (max) => fc.nat(max).map((count) => count * MINUTE_MS);
const anyShift = fc
  .tuple(
    person,
    fc.nat(3),
    fc.constantFrom("7b", "7b", "icu", "*"),
    fc.constantFrom(undefined, ["1"], ["2"]),
    minutes(60),
    minutes(90),
  )
  .map(([personId, level, wardId, beds, afterMs, forMs]) => {
    const from = START - 30 * MINUTE_MS + afterMs;
    return shift(personId, level, { wardId, beds, from, until: from + MINUTE_MS + forMs });
  });
const anyRota = fc.array(anyShift, { minLength: 1, maxLength: 10 });
const anyAnswer = (...kinds) => fc.record({ answer: fc.constantFrom(...kinds), actor: person });
const anyStep = fc.record({
  afterMs: fc.oneof(fc.constant(0), minutes(12)),
  act: fc.oneof(
    { weight: 6, arbitrary: anyAnswer("accept", "decline") },
    anyAnswer("acknowledge"),
    { weight: 2, arbitrary: fc.record({ shifts: anyRota }) },
    fc.record({ wardId: fc.constantFrom("7b", "7b", "icu"), bed: fc.constantFrom("1", "2") }),
    fc.record({ code: fc.constant("POTASSIUM"), value: fc.constantFrom(4, 5.8, 6.5, 8) }),
    fc.record({ code: fc.constant("TEMPERATURE"), value: fc.constantFrom(37, 39.5, 41) }),
  ),
});

function perform({ hospital, chart, state }, act) {
  const alerts = state().alerts.filter(({ closed }) => !closed);
  try {
    if (act.shifts) hospital.changeRota(Rota.of(act.shifts));
    else if (act.code) chart(act);
    else if (act.bed) hospital.execute(ID, { ...STAFF, kind: "transfer", ...act });
    else hospital.execute(ID, { kind: act.answer, actor: act.actor, reason: "test", alerts });
  } catch (error) {
    if (!(error instanceof Refusal && error.message.includes("has already accepted"))) throw error;
  }
}

test("Answered: whatever staff and the rota do, a waiting critical alert has someone paged, and pages again soon", () => {
  const seen = { held: 0, noResponder: 0, reached: 0 };
  const property = fc.property(
    anyRota,
    fc.array(anyStep, { maxLength: 25, size: "max" }),
    (shifts, steps) => {
      const patient = criticalOnWard(Rota.of(shifts));
      const { hospital, state, alertEvents } = patient;
      for (const { afterMs, act } of steps) {
        hospital.advanceTo(hospital.now + afterMs);
        const before = alertEvents().length;
        perform(patient, act);
        const { now, rota } = hospital;
        expect(pagesIn(alertEvents().slice(before)).length).toBeLessThanOrEqual(1);
        expect(tick(state(), now, rota).changes.events.map(({ kind }) => kind)).not.toContain("reassigned");

        for (const alert of state().alerts.filter(
          (each) => isWaiting(each) && each.condition === "critical",
        )) {
          const pagesFor = (events) =>
            pagesIn(events).filter((page) =>
              [page.alert, ...page.companions].some(({ id }) => id === alert.id),
            );
          expect(state().record.dueAt).toBeLessThanOrEqual(now + 10 * MINUTE_MS);
          expect(pagesFor(tick(state(), now + 10 * MINUTE_MS, rota).changes.events)).not.toEqual([]);
          const pages = pagesFor(alertEvents());
          // It can wait five minutes, and then be held for ten.
          expect(now - pages.at(-1).at).toBeLessThan(15 * MINUTE_MS);
          if (!rota.hasRota(alert.wardId, now)) continue;

          const onWard = rota.onDuty(alert.wardId, "", now);
          const told = new Set(pages.flatMap(({ recipients }) => idsOf(recipients) ?? []));
          if (alert.accepted?.holdsUntil) {
            seen.held++;
          } else if (alert.noResponder) {
            seen.noResponder++;
            expect(pages.some((page) => page.alert.noResponder)).toBe(true);
            expect(new Set(idsOf(alert.recipients))).toEqual(new Set(idsOf(onWard)));
          } else {
            seen.reached++;
            const able = rota
              .onDuty(alert.wardId, alert.bed, now)
              .filter(
                ({ level, personId }) =>
                  level >= DOCTOR && !alert.declined?.some(({ actor }) => actor === personId),
              );
            expect(
              able.some(({ personId }) => told.has(personId) || personId === alert.accepted?.actor),
            ).toBe(true);
          }
        }
      }
    },
  );
  fc.assert(property, runs);
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

test("after downtime, the one page is for those who are on duty now", () => {
  const change = START + HOUR_MS;
  const rota = Rota.of([
    shift("night", RAPID_RESPONSE, { until: change }),
    shift("day", RAPID_RESPONSE, { from: change }),
  ]);
  const now = START + 2 * HOUR_MS;
  const pages = pagesIn(tick(criticalOnWard(rota).state(), now, rota, now).changes.events);
  expect(pages.map(({ reason, recipients }) => [reason, idsOf(recipients)])).toEqual([
    ["unanswered", ["day"]],
  ]);
});

test("a replica whose rota is out of date does not hand an alert back, and leaves it due for a tick", () => {
  const [old, current] = [
    Rota.of([shift("dev", DOCTOR)], undefined, 1),
    Rota.of([shift("dia", DOCTOR)], undefined, 2),
  ];
  const { hospital, state } = criticalOnWard(old);
  hospital.changeRota(current);
  const stale = tick(state(), START, old);
  expect(stale.changes.events).toEqual([]);
  expect(stale.state.record.rotaRevision).toBe(1);
});

test("a critical alert names the people of another ward that messages put the patient on", () => {
  const { hospital, alertEvents } = criticalOnWard(
    Rota.of([shift("dev", DOCTOR), shift("eve", NURSE, { wardId: "icu", beds: ["9"] })]),
  );
  hospital.execute(ID, {
    ...STAFF,
    kind: "update",
    reportedWard: { wardId: "icu", at: START, source: "lab" },
  });
  expect(pagesIn(alertEvents()).map(({ recipients }) => idsOf(recipients))).toEqual([
    ["dev"],
    ["dev", "eve"],
  ]);
});

test("a snapshot's page names the people of all the alerts that it stands for", () => {
  const { state, chart } = criticalOnWard(Rota.of([shift("ann", NURSE), shift("dev", DOCTOR)]));
  chart({ code: "TEMPERATURE", value: 39.5 });
  expect(snapshotPages(state().alerts, START)).toMatchObject([
    { recipients: [{ name: "dev" }, { name: "ann" }] },
  ]);
});

test("a silent feed pages the ward's nurses, and each later shift once, but never rapid response", () => {
  const [second, third] = [START + HOUR_MS, START + 2 * HOUR_MS];
  const rota = Rota.of([
    shift("ann", NURSE, { beds: ["1"], until: second }),
    shift("bea", NURSE, { from: second, until: third }),
    shift("rex", RAPID_RESPONSE),
  ]);
  const feed = { source: "lab", since: START, expectWithinMs: HOUR_MS, policyRevision: 1 };
  const first = raised("id", feed, "7b", rota, START);
  expect(idsOf(first.recipients)).toEqual(["ann"]);
  expect(reassigned(first.alert, rota, second - 1)).toBeUndefined();

  const next = reassigned(acknowledged(first.alert, { ...STAFF, at: START }).alert, rota, second);
  expect([next.notify, idsOf(next.recipients)]).toEqual([true, ["bea"]]);
  expect(reassigned(next.alert, rota, second + 1)).toBeUndefined();
  expect(reassigned(first.alert, rota, third)).toMatchObject({
    notify: true,
    recipients: [],
    alert: { noResponder: "nobody-on-duty" },
  });
});
