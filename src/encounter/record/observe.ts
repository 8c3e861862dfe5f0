import type { PatientDetails } from "../../clinical/input.js";
import { NO_READING } from "../../clinical/patient-details.js";
import type { ItemOutcome, Observe } from "../commands.js";
import type { Draft } from "../draft.js";
import { applyDemographics } from "../encounter-record.js";
import { reassessWithCurrentSettings } from "../judgement/reassess.js";
import { closeRecoveredSignalAlerts } from "../judgement/rules/signal-lost.js";
import { scoreNewReadings } from "../judgement/sets.js";
import { adoptPlace, changedPlace, checkAddress, isByBed } from "../stay/address.js";
import { noteReportedDetails } from "../stay/reported-details.js";
import { reassessAfterRetractions } from "./corrections.js";
import { correctFutureReadings } from "./future-readings.js";
import type { Arrival } from "./samples/signal.js";
import { addSeries } from "./samples/store-series.js";
import { type SignalVerdict, sampleTime } from "./samples/window.js";
import { type StoredItems, storeObservations } from "./store-observations.js";

/** Gives the outcome of each observation, and then of each series. */
export function observe(draft: Draft, command: Observe): ItemOutcome[] {
  const { observations, series } = command;
  const { record } = draft;
  const { patientId, wardId, patientClass, otherWard } = record;
  const forbidden = adoptPlace(draft, command);
  if (forbidden) return [...observations, ...series].map(() => forbidden);

  if (command.continues) record.partlyDecidedAt = draft.now;
  correctFutureReadings(draft, command);
  const retractedByService = draft.changes.retracted.length;
  const details = adoptDetails(draft, command);
  const checked = checkObservations(draft, command, details);
  const { samples, corrections } = storeObservations(draft, observations, command.actor, checked);
  const outcomes = checked as ItemOutcome[];
  const by =
    draft.changes.retracted.length > retractedByService
      ? draft.changes.retracted.at(-1)?.retracted
      : undefined;
  const signalVerdicts = storeSeries(draft, command, samples, outcomes);
  if (!record.admitted && outcomes.includes("accepted")) record.heardAt = draft.now;
  // This charts and judges the observations that were just added to `draft.changes`.
  scoreNewReadings(draft, signalVerdicts, by && (() => reassessAfterRetractions(draft, by)));
  if (series.length + samples.length > 0) closeRecoveredSignalAlerts(draft);

  const place = changedPlace({ wardId, patientClass, otherWard }, record);
  if (record.steps === 1 || details || place || corrections.length > 0 || patientId !== record.patientId) {
    draft.audit({
      kind: "observe",
      actor: command.actor,
      actorName: command.actorName,
      observations: corrections,
      series: [],
      place,
      details,
    });
  }
  return outcomes;
}

/** Returns the details that changed. They choose the patient's score, so they come before the readings. */
function adoptDetails(draft: Draft, command: Observe): PatientDetails | undefined {
  const reports = command.observations
    .filter(
      ({ observation, address }) =>
        observation.details && !checkAddress(draft, command, address, observation),
    )
    .map(({ observation }) => observation);
  const details = command.details ?? (reports.length > 0 ? noteReportedDetails(draft, reports) : undefined);
  if (details === undefined) return undefined;
  applyDemographics(draft.record, details, draft.now);
  reassessWithCurrentSettings(draft);
  return details;
}

/** Gives the outcome of each observation that cannot be stored here, or that has no reading. */
function checkObservations(
  draft: Draft,
  command: Observe,
  changed: PatientDetails | undefined,
): (ItemOutcome | undefined)[] {
  return command.observations.map(({ observation, address }) => {
    const problem = checkAddress(draft, command, address, observation);
    return problem ?? (observation.code !== NO_READING ? undefined : changed ? "accepted" : "duplicate");
  });
}

function storeSeries(
  draft: Draft,
  command: Observe,
  samples: StoredItems["samples"],
  outcomes: ItemOutcome[],
): SignalVerdict[] {
  if (command.series.length + samples.length === 0) return [];
  const arrivals: Arrival[] = samples.slice();
  for (const { series, address } of command.series) {
    const problem = checkAddress(
      draft,
      command,
      address,
      { at: series.start, source: series.source },
      sampleTime(series, series.values.length - 1),
    );
    if (problem === undefined) arrivals.push({ series, viaBed: isByBed(address), position: outcomes.length });
    outcomes.push(problem ?? "accepted");
  }
  return addSeries(draft, arrivals, outcomes);
}
