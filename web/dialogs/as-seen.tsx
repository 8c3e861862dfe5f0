/** A person answers the alerts that they have read. What changes meanwhile is shown beside them, never in their place. */

import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { RefusalReason } from "../../gen/ts/wardwatch/v1/refusal_pb.js";
import { encounters, hasCode } from "../live/api.js";
import { now } from "../live/clock.js";
import { useFetched } from "../live/fetched.js";
import { findPatient } from "../live/ward.js";
import { AlertLine, byUrgency } from "../show/alert-line.js";
import { isRefusedFor } from "./failure-words.js";

export interface AsSeen {
  /** The patient as the person has read them. */
  readonly seen: BoardEntry;
  /** Its recorded alerts, most urgent first. */
  readonly alerts: readonly Alert[];
  /** The patient as they are now, or undefined if they have gone to a ward that the person may not see. */
  readonly current: BoardEntry | undefined;
  showLatest(): void;
  /** Waits for an answer. If it is refused because the patient is worse, they are shown as they are now. */
  answer(call: Promise<unknown>): Promise<undefined>;
}

const wardOf = (entry: BoardEntry | undefined): string | undefined => entry?.encounter?.wardId;
const recorded = (entry: BoardEntry): Alert[] =>
  entry.alerts.filter(({ provisional }) => !provisional).sort(byUrgency(entry));

export function useAsSeen(opened: BoardEntry): AsSeen {
  const { encounterId } = opened;
  const seen = useSignal(opened);
  const read = async (): Promise<BoardEntry | undefined> =>
    (await encounters.getEncounter({ encounterId })).entry;
  const onBoard = findPatient(encounterId);
  // The stream does not carry a patient who has been discharged, or is on another ward.
  const { value, failed } = useFetched(
    async () => (onBoard ? undefined : read()),
    onBoard ? "" : `${now.value}`,
  );
  const isOutOfSight = !onBoard && failed && hasCode(failed, Code.PermissionDenied);
  const current = isOutOfSight ? undefined : newer(onBoard ?? value ?? seen.value, seen.value);

  // Reading again must not let one ward answer for another.
  function show(entry: BoardEntry | undefined): void {
    if (entry && wardOf(entry) === wardOf(opened)) seen.value = entry;
  }

  return {
    seen: seen.value,
    alerts: recorded(seen.value),
    current,
    showLatest: () => show(current),
    async answer(call) {
      await call.catch(async (error: unknown) => {
        if (isRefusedFor(error, RefusalReason.WORSENED)) show(await read().catch(() => current));
        throw error;
      });
    },
  };
}

/** The stream can be behind what was fetched after a refusal. */
function newer(streamed: BoardEntry, seen: BoardEntry): BoardEntry {
  const isBehind = streamed.alerts.some(({ id, version }) =>
    seen.alerts.some((alert) => alert.id === id && alert.version > version),
  );
  return isBehind ? seen : streamed;
}

/** It keeps the words that were read, with who has the alert now. */
export function SeenAlert({ alert, asSeen }: { alert: Alert; asSeen: AsSeen }): JSX.Element {
  const { message, severity } = alert;
  const current = asSeen.current?.alerts.find(({ id }) => id === alert.id);
  return <AlertLine alert={{ ...(current ?? alert), message, severity }} />;
}

/** This is a dialog's `notice`. */
export function Changes({ asSeen }: { asSeen: AsSeen }): JSX.Element {
  return (
    <div role="status" class="changes">
      <WhatChanged asSeen={asSeen} />
    </div>
  );
}

function WhatChanged({ asSeen }: { asSeen: AsSeen }): JSX.Element | null {
  const { seen, alerts, current, showLatest } = asSeen;
  if (!current) return <b>This patient has moved to a ward that you do not cover.</b>;
  if (wardOf(current) !== wardOf(seen)) return <b>This patient has moved to ward {wardOf(current)}.</b>;
  const changed = recorded(current).filter(
    ({ id, message, severity }) =>
      !alerts.some((alert) => alert.id === id && alert.message === message && alert.severity === severity),
  );
  const closed = alerts.filter(({ id }) => !current.alerts.some((alert) => alert.id === id));
  if (changed.length + closed.length === 0) return null;
  return (
    <>
      <b>Since you opened this</b>
      <ul>
        {changed.map((alert) => (
          <li key={alert.id}>
            <b>{alerts.some(({ id }) => id === alert.id) ? "Now" : "New"}</b> <AlertLine alert={alert} />
          </li>
        ))}
        {closed.map(({ id, message }) => (
          <li key={id}>
            <b>Closed</b> <span>{message}</span>
          </li>
        ))}
      </ul>
      <button type="button" onClick={showLatest}>
        I have read this
      </button>
    </>
  );
}

export function AlertChoices(props: {
  asSeen: AsSeen;
  alerts: readonly Alert[];
  legend: string;
}): JSX.Element {
  return (
    <fieldset class="alert-choices">
      <legend class="unseen">{props.legend}</legend>
      {props.alerts.length === 0 && <p class="hint">No alert is waiting for this now.</p>}
      {props.alerts.map((alert) => (
        <label key={alert.id} class="choice">
          <input type="checkbox" name="alert" value={alert.id} defaultChecked />
          <SeenAlert alert={alert} asSeen={props.asSeen} />
        </label>
      ))}
    </fieldset>
  );
}

interface SeenVersion {
  readonly alertId: string;
  readonly version: number;
}

export const NONE_CHOSEN = "Choose at least one alert.";

/** Gives the ticked alerts as a request names them, or undefined if none is ticked. */
export function chosenAlerts(
  { alerts }: AsSeen,
  fields: FormData,
): (SeenVersion & { companions: SeenVersion[] }) | undefined {
  const [first, ...companions] = alerts
    .filter(({ id }) => fields.getAll("alert").includes(id))
    .map(({ id, version }) => ({ alertId: id, version }));
  return first && { ...first, companions };
}
