/** A simulated day of one oximeter: true desaturations among brief dips and probe artefacts. */
import { expect, test } from "vitest";
import { DAY_MS, SECOND_MS } from "../../src/clinical/time.js";
import { bedside, ID, STAFF, START, seeded } from "./fixtures.js";

const SECONDS = DAY_MS / SECOND_MS;
const WARNING_LIMIT = 90;
const ACKNOWLEDGED_AFTER_S = 120;
const SECONDS_A_SERIES = 5;
const SEEDS = [1, 2, 3, 4, 5];

/** How often each comes, how long it lasts in seconds, and how low it goes. */
const DISTURBANCES = [
  { isTrue: true, share: 0.05, seconds: [45, 240], level: [78, 86] },
  { isTrue: false, share: 0.55, seconds: [3, 20], level: [86, 89] },
  { isTrue: false, share: 0.25, seconds: [1, 4], level: [65, 84] },
  { isTrue: false, share: 0.15, seconds: [5, 90], level: [Number.NaN, Number.NaN] },
] as const;

function simulate(seed: number) {
  const random = seeded(seed * 7919);
  const between = ([low, high]: readonly [number, number]) => low + Math.floor(random() * (high - low + 1));
  const values: number[] = [];
  const desaturations: { from: number; to: number }[] = [];
  const hold = (level: number, seconds: number) => {
    for (let second = 0; second < seconds; second++) values.push(level + between([-1, 1]));
  };
  let baseline = 95;
  while (values.length < SECONDS - 900) {
    baseline = Math.min(97, Math.max(93, baseline + between([-1, 1])));
    hold(baseline, between([60, 420]));
    let draw = random();
    const { isTrue, seconds, level } =
      DISTURBANCES.find(({ share }) => {
        draw -= share;
        return draw < 0;
      }) ?? DISTURBANCES[1];
    const from = values.length;
    hold(between(level), between(seconds));
    if (isTrue) desaturations.push({ from, to: values.length });
  }
  hold(baseline, SECONDS - values.length);
  return { values, desaturations };
}

function watch(values: number[]) {
  const { hospital, monitor, state, alertEvents } = bedside();
  const alarmedAt: number[] = [];
  for (let first = 0; first < values.length; first += SECONDS_A_SERIES) {
    const end = first + SECONDS_A_SERIES;
    hospital.advanceTo(START + end * SECOND_MS);
    monitor([
      {
        code: "SPO2",
        start: START + first * SECOND_MS,
        periodMs: SECOND_MS,
        values: values.slice(first, end),
      },
    ]);
    // The nurse takes the rest of the set each hour, and acknowledges whatever has waited long enough.
    if (first % 3600 === 0)
      hospital.ingest({
        observations: Object.entries({ HEART_RATE: 70, RESP_RATE: 16, SYSTOLIC_BP: 120 }).map(
          ([code, value]) => ({ encounterId: ID, code, value }),
        ),
      });
    const open = state().alerts.filter(({ closed }) => !closed);
    if (open.some(({ rule, condition }) => rule === "threshold:SPO2:low" && condition)) alarmedAt.push(end);
    const alerts = open.filter(
      ({ acknowledged, waitingSince }) =>
        !acknowledged && hospital.now - waitingSince >= ACKNOWLEDGED_AFTER_S * SECOND_MS,
    );
    if (alerts.length > 0) hospital.execute(ID, { ...STAFF, kind: "acknowledge", alerts });
  }
  return {
    alarmedAt,
    notifiedAt: alertEvents().flatMap(({ notify, at }) => (notify ? (at - START) / SECOND_MS : [])),
  };
}

test.each(SEEDS)(
  "day %i: every true desaturation alerts, with 70 per cent fewer notifications than crossings",
  (seed) => {
    const { values, desaturations } = simulate(seed);
    const usable = values.filter((value) => !Number.isNaN(value));
    const crossings = usable.filter(
      (value, index) => value < WARNING_LIMIT && usable[index - 1]! >= WARNING_LIMIT,
    ).length;
    const { alarmedAt, notifiedAt } = watch(values);
    const during = (times: number[], { from, to }: { from: number; to: number }) =>
      times.some((at) => at > from && at <= to);
    const paged = desaturations.filter((episode) => during(notifiedAt, episode)).length;
    if (process.env.SHOW_FIGURES)
      console.log({ seed, true: desaturations.length, paged, crossings, notifications: notifiedAt.length });

    expect(desaturations.length).toBeGreaterThanOrEqual(10);
    expect(desaturations.filter((episode) => !during(alarmedAt, episode))).toEqual([]);
    expect(notifiedAt.length).toBeLessThanOrEqual(0.3 * crossings);
  },
);
