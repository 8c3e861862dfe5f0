/**
 * A kind of destination knows one receiver's protocol, and makes one attempt at a time to send a message.
 * Selection, order, retries, time limits, fallback and takeover are the same for every kind, and are not its concern.
 */
import type { z } from "zod";
import type { AlertEvent, ScoresEvent } from "../encounter/changes.js";
import type { EncounterDetails } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { ScoreDefinition } from "../scores/definition.js";

/** A cause is shown in logs and to operators, so it holds no secret, no URL and nothing that the receiver wrote. */
export type Outcome =
  | { readonly result: "delivered" }
  /** The protocol has nothing to say for this message, so nothing was sent. A page is never skipped. */
  | { readonly result: "skipped" }
  | {
      readonly result: "retry";
      readonly cause: string;
      /** The receiver asked for this pause. No more than 30 seconds of it is granted. */
      readonly afterMs?: number | undefined;
      /** The receiver certainly did not take the message, as when it refused the connection. */
      readonly notReceived?: boolean | undefined;
    }
  /** The receiver will never take this message, but may take others. A fault of the set-up is a retry. */
  | { readonly result: "refused"; readonly cause: string };

export const DELIVERED: Outcome = { result: "delivered" };
export const SKIPPED: Outcome = { result: "skipped" };

export interface Patient
  extends Pick<EncounterDetails, "patientId" | "patientIds" | "visitIds" | "patientClass" | "site"> {
  /** These two are set only for a destination that has `patient_name: true`. */
  readonly name?: string | undefined;
  readonly birthDate?: string | undefined;
}

interface AboutAlert {
  /**
   * This is given if the kind `needsPatient` or the destination has `patient_name`. A page never waits
   * for it, so it may be missing, as in an outage. The alert itself has the patient's id, ward and bed.
   */
  readonly patient: Patient | undefined;
  readonly provisional: boolean;
  /**
   * These are the alert's versions in the pages that this receiver may have had, oldest first. A page
   * lists itself last. They survive a takeover, so a kind can name and end all that it began, with no
   * memory. The list is empty for an alert that was only ever a companion in another alert's page.
   */
  readonly pagedVersions: readonly number[];
}

/**
 * This is a page if `event.notify` is set. Otherwise it is news of an alert that an earlier page named: it was
 * acknowledged, accepted, declined or transferred, or it recovered, closed or was withdrawn.
 * After a delay only the latest news is sent, so go by the state of `event.alert`, and not by `event.kind` alone.
 * One page closes its alert, and that is the return of a silent feed, whose alert has no encounter.
 */
export interface AlertMessage extends AboutAlert {
  /** It is the same on every attempt, from every replica. It is 20 letters and digits, so it fits MSH-10. */
  readonly id: string;
  readonly event: AlertEvent;
  /** An operator asked for this page, and it is about no patient. A message that closes it follows at once. */
  readonly test: boolean;
}

export interface OpenAlert extends AboutAlert {
  readonly alert: Alert;
  /** These are the recipients of its last page. */
  readonly recipients: AlertEvent["recipients"];
}

export interface ScoresMessage {
  readonly id: string;
  readonly event: ScoresEvent;
  /** If this is set, the event is about the set of this time alone, which need not be the patient's newest. */
  readonly setAt?: number | undefined;
  readonly patient: Patient;
  readonly bed: string;
  /** These are the scores of the current policy, which give each score's codes. */
  readonly definitions: readonly ScoreDefinition[];
}

/**
 * A sender connects when it is first used. Calls for different patients overlap. Each call must end soon
 * after its signal is aborted, which is how its time is limited. One that throws is tried again.
 */
export interface Sender<Message> {
  send(message: Message, signal: AbortSignal): Promise<Outcome>;
  /** Finds out whether the receiver can be reached, and pages nobody. It is called by the doctor, and while idle. */
  check(signal: AbortSignal): Promise<Outcome>;
  close(): void;
}

export interface AlertSender extends Sender<AlertMessage> {
  /**
   * A receiver that forgets alerts has this. It is called every minute, and after a takeover, with the open
   * alerts that the receiver has been told of, a few hundred at a time. It never overlaps a `send` for one of them.
   */
  refresh?(alerts: readonly OpenAlert[], signal: AbortSignal): Promise<Outcome>;
}

export interface ScoresSender extends Sender<ScoresMessage> {
  /** A sender may keep a monitor's change in memory for this long. The next replica is given such changes again. */
  readonly monitorDelayMs?: number;
}

export type Environment = Readonly<Record<string, string | undefined>>;

interface Kind<Takes, KindSender> {
  /** This is the value of `kind` in the file. */
  readonly name: string;
  readonly takes: Takes;
  readonly needsPatient?: boolean;
  /**
   * Returns the schema of the kind's own keys, which must be strict. Its output opens a sender for the
   * destination of that name, so settings and secrets stay inside the kind's file.
   */
  settings(environment: Environment): z.ZodType<(destination: string) => KindSender>;
}

export type AlertKind = Kind<"alerts", AlertSender>;
/** Such a destination gets every set's scores and every change of them. It gets no page, so it gives no coverage and cannot be a fallback. */
export type ScoresKind = Kind<"scores", ScoresSender>;
export type DestinationKind = AlertKind | ScoresKind;
