import { EncounterService } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { checkObservation } from "../../clinical/codes/check-input.js";
import type { Code } from "../../clinical/codes/codes.js";
import { findCode } from "../../clinical/codes/vocabulary.js";
import { Problem } from "../../clinical/input.js";
import { observationId, parseObservationId } from "../../encounter/record/archive.js";
import { Refusal, refusalOf } from "../../encounter/refusal.js";
import type { EncounterState } from "../../encounter/state.js";
import { scoresAt } from "../../encounter/state.js";
import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";

import { maySeeWard, requireWard } from "../access/caller.js";
import { fromResult, toStoredObservation } from "../messages/observation.js";
import { toDecidedScores, toScores } from "../messages/scores.js";
import { timeField, toMs } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";
import { codeField, recordToRead, requiredName, requiredText, signed } from "./requests.js";

const MAX_COMPANIONS = 100;

function noSuchObservation(): Refusal {
  return new Refusal("not-found", "observation_id: there is no such observation");
}

function targetOf(id: string): { encounterId: string; ordinal: number } {
  const target = parseObservationId(requiredText("observation_id", id));
  if (target === undefined) throw noSuchObservation();
  return target;
}

function companionsOf(encounterId: string, ids: readonly string[]): number[] | undefined {
  if (ids.length > MAX_COMPANIONS)
    throw new Refusal("invalid", `companion_ids: there are ${ids.length}; the limit is ${MAX_COMPANIONS}`);
  if (ids.length === 0) return undefined;
  return ids.map((id) => {
    const companion = parseObservationId(id);
    if (companion?.encounterId === encounterId) return companion.ordinal;
    throw new Refusal("invalid", "companion_ids: each must be an observation of the same encounter");
  });
}

export function observationRpcs(engine: Engine, history: History): Rpc[] {
  async function destination(encounterId: string): Promise<EncounterState> {
    const state = await engine.readState(requiredName("to_encounter_id", encounterId));
    if (state === undefined) throw new Refusal("not-found", "to_encounter_id: there is no such encounter");
    return state;
  }

  /** An input that has left the policy is still known by its name to an encounter that has readings of it. */
  async function codesNamed(encounterId: string, names: readonly string[]): Promise<Code[]> {
    const codes: Code[] = [];
    for (const name of new Set(names)) {
      const stored = name.trim().toUpperCase() as Code;
      const isKnown = findCode(name, engine.policy.vocabulary) !== undefined;
      if (isKnown || !(await history.hasObservationOf(encounterId, stored)))
        codes.push(codeField(engine, "codes", name));
      codes.push(stored);
    }
    return codes;
  }

  return implement(EncounterService, {
    listObservations: {
      role: "read",
      async handle(request, call) {
        const { encounterId, omitRetracted } = request;
        const size = pageSizeOf(request.pageSize);
        const [at, ordinal] = fromPageToken(request.pageToken, [
          timeField("since", request.since) ?? -Infinity,
          0,
        ]);
        const to = timeField("until", request.until) ?? Infinity;
        const range = { from: at, to, omitMedians: request.omitMedians || undefined };
        await recordToRead(history, call, encounterId);
        const codes = request.codes.length > 0 ? await codesNamed(encounterId, request.codes) : undefined;
        const found = await history.listObservations({
          encounterId,
          filters: codes ? [...new Set(codes)].map((code) => ({ ...range, code })) : [range],
          omitRetracted,
          after: { at, ordinal },
          limit: size + 1,
        });
        const { items, nextPageToken } = toPage(found, size, (stored) => [stored.at, stored.ordinal]);
        return { observations: items.map(toStoredObservation), nextPageToken };
      },
    },

    amendObservation: {
      role: "clinician",
      async handle(request, call) {
        const { encounterId, ordinal } = targetOf(request.observationId);
        const by = signed(call, requiredText("reason", request.reason));
        await recordToRead(history, call, encounterId);
        const old = await history.readObservation(encounterId, ordinal);
        if (old === undefined) throw noSuchObservation();
        // An absence was sent with no unit, so there is none to keep.
        const unit = request.unit || (old.absent ? "" : old.unit);
        const input = {
          encounterId,
          code: old.code,
          source: old.source,
          id: old.senderId,
          unit,
          observedAt: toMs(request.observedAt) ?? old.at,
          ...fromResult(request.result),
        };
        const observation = checkObservation(input, {
          now: engine.now(),
          vocabulary: engine.policy.vocabulary,
        });
        if (observation instanceof Problem)
          throw refusalOf({ ...observation, message: `${observation.field}: ${observation.message}` });
        const decision = await engine.execute(encounterId, { kind: "amend", ordinal, observation, ...by });
        return {
          observationId: observationId(encounterId, decision.amendmentOrdinal as number),
          scores: toDecidedScores(decision),
        };
      },
    },

    retractObservation: {
      role: "clinician",
      async handle(request, call) {
        const { encounterId, ordinal } = targetOf(request.observationId);
        const decision = await engine.execute(encounterId, {
          kind: "retract",
          ordinal,
          companions: companionsOf(encounterId, request.companionIds),
          ...signed(call, requiredText("reason", request.reason)),
        });
        call.noteRead(encounterId);
        return { scores: toDecidedScores(decision) };
      },
    },

    moveObservation: {
      role: "clinician",
      async handle(request, call) {
        const { toEncounterId } = request;
        const { encounterId, ordinal } = targetOf(request.observationId);
        const by = signed(call, requiredText("reason", request.reason));
        if (toEncounterId === encounterId)
          throw new Refusal("invalid", "to_encounter_id: the observation is already there");
        requireWard(call.caller, (await destination(toEncounterId)).record.wardId);
        const decision = await engine.execute(encounterId, { kind: "move", ordinal, toEncounterId, ...by });
        const fromScores = toDecidedScores(decision);
        call.noteRead(encounterId);
        const target = await destination(toEncounterId);
        // The other patient may have been transferred since the check above.
        if (!maySeeWard(call.caller, target.record.wardId)) return { fromScores };
        call.noteRead(toEncounterId);
        return {
          fromScores,
          toScores: toScores(scoresAt(target, engine.policy, engine.now()), {
            encounterId: toEncounterId,
            policyRevision: engine.policy.revision,
          }),
        };
      },
    },
  });
}
