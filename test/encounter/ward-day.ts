/** Plays a random day straight through `decide`, so that a test can meddle between the steps. */
import { checkObservation, type Observation } from "../../src/clinical/codes/check-input.js";
import { HOUR_MS, SECOND_MS } from "../../src/clinical/time.js";
import type { EncounterEvent } from "../../src/encounter/changes.js";
import { type Command, TICK } from "../../src/encounter/commands.js";
import { type Decision, decide } from "../../src/encounter/decide.js";
import type { Environment } from "../../src/encounter/draft.js";
import { Archive } from "../../src/encounter/record/archive.js";
import { Refusal } from "../../src/encounter/refusal.js";
import type { EncounterState } from "../../src/encounter/state.js";
import { type Batch, checkBatch, ItemOutcomes } from "../../src/hospital/batch.js";
import { Directory, occupanciesOf } from "../../src/hospital/directory.js";
import { route } from "../../src/hospital/routing.js";
import { SERVICE_SENDER } from "../../src/hospital/simulation.js";
import { Policy } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import type { Act, WardDay } from "./arbitrary.js";
import { ID, STAFF, START } from "./fixtures.js";

export const POLICY = new Policy(1, {
  wards: { icu: { alerts: { news2: false }, windows: { gcs_parts: "30m", trend_longest: "1h" } } },
});

export interface Meddling {
  /** Stands in for `decide`. */
  decide?: (
    state: EncounterState | undefined,
    command: Command,
    archive: Archive,
    env: Environment,
  ) => Decision;
  /** The times to tick at, in a wait. */
  nextTick?: (state: EncounterState, now: number) => number | undefined;
  after?: (decision: Decision, archive: Archive, now: number) => void;
}

function observe(batch: Batch, { record }: EncounterState, now: number): Command {
  const entries = checkBatch(
    batch,
    SERVICE_SENDER,
    { now, vocabulary: POLICY.vocabulary },
    new ItemOutcomes(batch),
  );
  return (
    route(entries, SERVICE_SENDER, new Directory(occupanciesOf(record), [record])).commands.get(ID) ?? TICK
  );
}

function commandOf(act: Act, state: EncounterState, now: number): Command {
  const { wardId, bed, observationCount } = state.record;
  if (act.kind === "identify") return { ...STAFF, kind: "update", ...act.patient };
  if (act.kind === "chart" || act.kind === "monitor") {
    const address = act.byBed && bed ? { wardId, bed } : { encounterId: ID };
    const at = now - act.ageMs;
    if (act.kind === "chart") {
      const observations = act.readings.map((input) => ({
        ...input,
        ...address,
        observedAt: at,
        correction: act.correction,
      }));
      return observe({ observations }, state, now);
    }
    const { values, source } = act;
    const start = at - values.length * SECOND_MS;
    return observe(
      {
        observations: [],
        series: [{ ...address, code: "SPO2", source, start, periodMs: SECOND_MS, values }],
      },
      state,
      now,
    );
  }
  const open = state.alerts.filter(({ closed }) => !closed);
  const alert = open[act.pick % open.length];
  const ordinal = 1 + (act.pick % (observationCount || 1));
  const observation = checkObservation(
    { encounterId: ID, code: "HEART_RATE", value: 70 + 2 * act.pick },
    { now, vocabulary: POLICY.vocabulary },
  );
  // Each kind of command reads the fields that it has.
  return {
    ...STAFF,
    kind: act.kind,
    ordinal,
    observation: observation as Observation,
    alerts: alert ? [alert] : [],
    alertId: alert?.id ?? "",
    wardId: act.pick % 3 === 0 ? "icu" : "north",
    bed: String(act.pick % 2),
    at: "ageMs" in act ? now - act.ageMs : undefined,
    durationMs: HOUR_MS,
    codes: [],
    muted: ["news2", "threshold:SPO2"],
    reviewAt: now + 2 * HOUR_MS,
    until: now + (1 + (act.pick % 12)) * HOUR_MS,
    settings: { limits: { SPO2: { critical_low: 75, warning_low: 82 } } },
    endsAt: now + HOUR_MS,
    birthDate: ["", "2008-01-02", "2020-01-01"][act.pick % 3],
    pregnant: act.pick % 5 === 0,
  } as Command;
}

export function play(day: WardDay, meddling: Meddling = {}) {
  const archive = Archive.empty();
  const events: EncounterEvent[] = [];
  let state: EncounterState | undefined;
  let now = START;
  const run = (command: Command) => {
    const env = {
      now,
      policy: POLICY,
      upSince: -Infinity,
      rota: NO_ROTA,
      silences: [],
      newAlertId: (_: string, ordinal: number) => `#${ordinal}`,
    };
    const decision =
      meddling.decide?.(state, command, archive, env) ?? decide(ID, state, command, archive, env);
    archive.absorb(decision.changes);
    state = decision.state;
    events.push(...decision.changes.events);
    meddling.after?.(decision, archive, now);
  };

  run({ ...STAFF, kind: "admit", wardId: "north", bed: "1", at: START - HOUR_MS });
  for (const { waitMs, act } of day) {
    const until = now + waitMs + (act.kind === "monitor" ? act.values.length * SECOND_MS : 0);
    for (
      let at = meddling.nextTick?.(state!, now);
      at !== undefined && at < until;
      at = meddling.nextTick?.(state!, now)
    ) {
      now = Math.max(now, at);
      run(TICK);
    }
    now = until;
    // Staff act on what they see, which is the state once timers have run.
    run(TICK);
    try {
      run(commandOf(act, state!, now));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return { state: state!, events, archive };
}
