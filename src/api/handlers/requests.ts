/** Most handlers begin with these steps: they check fields, find the encounter, and name the caller. */

import { checkName } from "../../clinical/codes/check-input.js";
import type { Code } from "../../clinical/codes/codes.js";
import { findCode } from "../../clinical/codes/vocabulary.js";
import { quote } from "../../clinical/input.js";
import type { Sender } from "../../encounter/commands.js";
import { unknownEncounter } from "../../encounter/decide.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { Refusal, refusalOf } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";
import type { BatchSender } from "../../hospital/batch.js";
import { maySeeWard, requireWard } from "../access/caller.js";
import type { Call } from "../rpc.js";

export function optionalName(field: string, text: string): string {
  const problem = checkName(field, text);
  if (problem) throw refusalOf(problem);
  return text;
}

export function requiredName(field: string, text: string): string {
  return optionalName(field, requiredText(field, text));
}

export function requiredText(field: string, text: string): string {
  if (text.trim() === "") throw new Refusal("invalid", `${field}: is required`, { reason: "required" });
  return text;
}

export function codeField(engine: Engine, field: string, name: string): Code {
  const meaning = findCode(requiredText(field, name), engine.policy.vocabulary);
  if (meaning === undefined)
    throw new Refusal("invalid", `${field}: ${quote(name)} is not a known code; see ListCodes`);
  return meaning.code;
}

export function senderOf({ caller: { name, personName, wards, roles }, credential }: Call): BatchSender {
  return {
    actor: name,
    actorName: personName,
    credential: credential.id,
    wards,
    isClinician: roles.has("clinician"),
  };
}

export function signed({ caller, credential }: Call, reason: string): Sender & { reason: string } {
  return {
    actor: caller.name,
    actorName: caller.personName,
    credential: credential.id,
    wards: caller.wards,
    reason,
  };
}

export function requestIdField(text = ""): string | undefined {
  return optionalName("request_id", text) || undefined;
}

/** Signs a command, and adds the id by which a retry of it is recognised. */
export function signedRequest(
  call: Call,
  { requestId }: { readonly requestId: string },
  reason: string,
): Sender & { reason: string; requestId: string | undefined } {
  return { ...signed(call, reason), requestId: requestIdField(requestId) };
}

/** A retry succeeds even if the patient has since left the caller's wards, but must then show nothing of them. */
export function maySeeResult({ caller }: Call, { record }: { readonly record: EncounterRecord }): boolean {
  return maySeeWard(caller, record.wardId);
}

/** Checks that the caller may read the encounter, and notes the read in the access log. */
export function allowRead<Found>(
  call: Call,
  found: Found | undefined,
  recordOf: (found: Found) => EncounterRecord,
): Found {
  if (found === undefined) throw unknownEncounter();
  const { id, wardId } = recordOf(found);
  requireWard(call.caller, wardId);
  call.noteRead(id);
  return found;
}

export async function recordToRead(
  history: History,
  call: Call,
  encounterId: string,
): Promise<EncounterRecord> {
  const record = await history.readRecord(requiredName("encounter_id", encounterId));
  return allowRead(call, record, (found) => found);
}
