/** Acknowledging, accepting and declining each name the alerts that a person saw, and may come from a paging system. */

import type { Sender } from "../../encounter/commands.js";
import { SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import type { Alert, AlertRef } from "../../encounter/judgement/alerts/alert.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Rota } from "../../rota/rota.js";
import type { Caller } from "../access/caller.js";
import type { AlertMessage } from "../messages/alert.js";
import type { Call } from "../rpc.js";
import { requiredName, requiredText, signedRequest } from "./requests.js";

export const ANSWERING_ROLES = ["clinician", "pager"] as const;

const MAX_COMPANIONS = 100;
/** Every later event of the alert carries each decline's reason. */
const MAX_DECLINE_REASON_LENGTH = 500;

interface SeenAlert {
  readonly alertId: string;
  readonly version: number;
}

export interface PageAnswer extends SeenAlert {
  readonly companions: readonly SeenAlert[];
  readonly onBehalfOf: string;
  readonly requestId: string;
}

export type Answer = { readonly reason: string } & (
  | { readonly kind: "acknowledge"; readonly suppressForMs: number | undefined }
  | { readonly kind: "accept" }
  | { readonly kind: "decline" }
);

export function seenAlerts(request: PageAnswer): AlertRef[] {
  if (request.companions.length > MAX_COMPANIONS)
    throw new Refusal("invalid", `companions: the limit is ${MAX_COMPANIONS}`);
  const alerts = [request, ...request.companions].map(({ alertId, version }) => ({ id: alertId, version }));
  if (alerts.some(({ version }) => version === 0))
    throw new Refusal("invalid", "version: is required; give the version of the alert that was seen");
  return alerts;
}

export function declineReason(reason: string): string {
  if (reason.length > MAX_DECLINE_REASON_LENGTH)
    throw new Refusal("invalid", `reason: the limit is ${MAX_DECLINE_REASON_LENGTH} characters`, {
      reason: "too-long",
      maxCharacters: MAX_DECLINE_REASON_LENGTH,
    });
  return requiredText("reason", reason);
}

export function checkOnBehalfOf({ roles }: Caller, personId: string): void {
  if (personId === "") {
    if (roles.has("clinician")) return;
    throw new Refusal(
      "invalid",
      "on_behalf_of: is required of a paging system; give the id of the person who answered",
    );
  }
  if (!roles.has("pager")) throw new Refusal("forbidden", "on_behalf_of: this needs the role pager");
  if (requiredName("on_behalf_of", personId) === SERVICE_ACTOR)
    throw new Refusal("invalid", `on_behalf_of: ${SERVICE_ACTOR} is the service's own name`);
}

/**
 * A person whom the rota does not know can still answer, since the fallback may have found them. They are then shown
 * by their id.
 */
export function answeredBy(
  call: Call,
  request: PageAnswer,
  rota: Rota,
  { wardId, otherWardId = wardId }: Alert,
): Sender {
  const { onBehalfOf } = request;
  const { reason: _, ...caller } = signedRequest(call, request, "");
  const nameOf = (id: string): string | undefined =>
    (rota.person(wardId, id) ?? rota.person(otherWardId, id))?.name;
  return onBehalfOf === ""
    ? { ...caller, actorName: caller.actorName ?? nameOf(caller.actor) }
    : { ...caller, actor: onBehalfOf, actorName: nameOf(onBehalfOf), via: caller.actor };
}

/** A paging system may not read patients, so it learns only how each alert stands. */
export function withoutPatientData(alert: AlertMessage): AlertMessage {
  const unseen = (by: AlertMessage["closed"]): AlertMessage["closed"] => by && { ...by, seenMessage: "" };
  const { acknowledged, accepted, declined, closed } = alert;
  return {
    ...alert,
    message: "",
    evidence: undefined,
    patientId: "",
    acknowledged: unseen(acknowledged),
    accepted: unseen(accepted),
    declined: declined?.flatMap((by) => unseen(by) ?? []),
    closed: unseen(closed),
  } as AlertMessage;
}
