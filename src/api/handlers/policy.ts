import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  type LimitsSchema,
  type PolicySchema,
  PolicyService,
} from "../../../gen/ts/wardwatch/v1/policy_service_pb.js";
import { settingsOf } from "../../encounter/patient-settings.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { runInSlices } from "../../engine/slices.js";
import type { PolicyRevision } from "../../engine/store.js";
import type { History } from "../../history/history.js";
import { readPatientSettings } from "../../policy/check-policy.js";
import { LIMITS_NAMES } from "../../policy/schema.js";
import type { Limits } from "../../policy/settings.js";
import { toAttribution } from "../messages/observation.js";
import { timeField } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { changeEncounter } from "./encounters.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";
import { recordToRead, requiredText, signed } from "./requests.js";

function toPolicy({ revision, yaml, created }: PolicyRevision): MessageInitShape<typeof PolicySchema> {
  return { revision, yaml, created: toAttribution(created) };
}

function toLimits(name: string, limits: Limits | undefined): MessageInitShape<typeof LimitsSchema> {
  const { low, high } = limits ?? {};
  return {
    name,
    criticalLow: low?.critical,
    warningLow: low?.warning,
    warningHigh: high?.warning,
    criticalHigh: high?.critical,
  };
}

export function policyRpcs(engine: Engine, history: History): Rpc[] {
  return implement(PolicyService, {
    // A sender needs the hospital's code mappings, and the policy holds nothing of any patient.
    getPolicy: {
      role: ["ingest", "read"],
      async handle({ revision }) {
        if (revision === 0) await engine.refreshPolicy();
        const found = await history.readPolicy(revision || engine.policy.revision);
        if (found === undefined) throw new Refusal("not-found", `revision: there is no revision ${revision}`);
        return { policy: toPolicy(found) };
      },
    },

    updatePolicy: {
      role: "admin",
      allWards: true,
      async handle({ yaml, baseRevision, reason }, { caller }) {
        if (baseRevision === 0)
          throw new Refusal("invalid", "base_revision: is required; give the revision that was edited");
        const created = {
          actor: caller.name,
          actorName: caller.personName,
          at: engine.now(),
          reason: requiredText("reason", reason),
        };
        return { policy: toPolicy(await engine.updatePolicy(yaml, baseRevision, created)) };
      },
    },

    listPolicyRevisions: {
      role: "read",
      async handle({ pageSize, pageToken }) {
        const size = pageSizeOf(pageSize);
        const [before] = fromPageToken(pageToken, [Number.MAX_SAFE_INTEGER]);
        const { items, nextPageToken } = toPage(
          await history.listPolicies(before, size + 1),
          size,
          ({ revision }) => [revision],
        );
        return { policies: items.map(toPolicy), nextPageToken };
      },
    },

    getWardLimits: {
      role: "read",
      async handle({ encounterId }, call) {
        const record = await recordToRead(history, call, encounterId);
        // The patient's other settings stay, because an assumed age or pregnancy chooses their limits.
        const { limits: _, ...others } = record.override?.settings ?? {};
        const override = record.override && { ...record.override, settings: others };
        const { limits } = settingsOf({ ...record, override }, engine.policy, engine.now());
        return { limits: LIMITS_NAMES.map((name) => toLimits(name, limits[name])) };
      },
    },

    setPatientPolicy: {
      role: "clinician",
      async handle(request, call) {
        const checked =
          request.settings.trim() === ""
            ? { value: undefined }
            : await runInSlices(readPatientSettings(request.settings));
        if (!("value" in checked)) throw new Refusal("invalid", `settings: ${checked.mistakes.join("; ")}`);
        const by = signed(call, requiredText("reason", request.reason));
        return changeEncounter(engine, call, request, {
          kind: "override",
          settings: checked.value,
          endsAt: timeField("ends_at", request.endsAt),
          ...by,
        });
      },
    },
  });
}
