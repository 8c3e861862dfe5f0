/** Turns the steps that concern the rota, and the answers to a page, into what staff would do. */

import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import { Rota } from "../rota/rota.js";
import { EVERY_WARD } from "../rota/shift.js";
import { type ScenarioRun, StepFailure } from "./scenario-run.js";
import type { Step } from "./scenario-schema.js";

export function openAlert(run: ScenarioRun, rule: string): Alert {
  const alert = run.state.alerts.find((candidate) => candidate.rule === rule && !candidate.closed);
  if (alert === undefined) throw new StepFailure(`there is no open ${rule} alert`);
  return alert;
}

/** Gives the open alerts of these rules, or all of them, at the versions that staff saw. */
export function alertsAsSeen(
  run: ScenarioRun,
  verb: string,
  { alerts: rules, as_seen_at }: { alerts?: readonly string[] | undefined; as_seen_at?: number | undefined },
): Alert[] {
  const open =
    rules?.map((rule) => openAlert(run, rule)) ??
    run.state.alerts.filter(({ closed, silent }) => !closed && !silent);
  if (open.length === 0) throw new StepFailure(`there is no open alert to ${verb}`);
  return open.map(({ id, rule }) => {
    const seen = run.events.findLast(({ alert, at }) => alert.id === id && at <= (as_seen_at ?? at));
    if (seen === undefined) throw new StepFailure(`the ${rule} alert had not been raised by as_seen_at`);
    return seen.alert;
  });
}

export function accept(run: ScenarioRun, given: NonNullable<Step["accept"]>): void {
  const alerts = alertsAsSeen(run, "accept", given);
  run.hospital.execute(run.patient, { kind: "accept", alerts, actor: given.by, reason: "" });
}

export function decline(run: ScenarioRun, given: NonNullable<Step["decline"]>): void {
  const alerts = alertsAsSeen(run, "decline", given);
  run.hospital.execute(run.patient, { kind: "decline", alerts, actor: given.by, reason: given.reason });
}

export function addShifts({ hospital }: ScenarioRun, given: NonNullable<Step["shifts"]>): void {
  const { shifts } = hospital.rota;
  const added = given.map(({ person, level, ward, beds, from = hospital.now, until = Infinity }, index) => ({
    id: String(shifts.length + index),
    personId: person,
    name: person,
    level: ESCALATION_LEVELS.indexOf(level),
    wardId: ward === "all" ? EVERY_WARD : ward,
    beds,
    from,
    until,
  }));
  hospital.changeRota(Rota.of([...shifts, ...added]));
}

/** The person's shift ends now, and whoever is named `to` works the rest of it. */
export function endShift({ hospital }: ScenarioRun, { person, to }: NonNullable<Step["end_shift"]>): void {
  const { now, rota } = hospital;
  const ending = rota.shifts.filter(
    ({ personId, from, until }) => personId === person && from <= now && now < until,
  );
  if (ending.length === 0) throw new StepFailure(`${person} is not on duty`);
  const shifts = rota.shifts.map((shift) => (ending.includes(shift) ? { ...shift, until: now } : shift));
  const rest = to
    ? ending.map((shift) => ({ ...shift, id: `${shift.id}+`, personId: to, name: to, from: now }))
    : [];
  hospital.changeRota(Rota.of([...shifts, ...rest]));
}
