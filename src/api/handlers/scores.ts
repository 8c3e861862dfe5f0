import { ScoresSchema } from "../../../gen/ts/wardwatch/v1/scores_pb.js";
import { ScoringService } from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { MAX_CLOCK_SKEW_MS } from "../../clinical/codes/check-input.js";
import { unitsOf } from "../../clinical/codes/codes.js";
import { ALIASES, allInputs } from "../../clinical/codes/vocabulary.js";
import { Refusal } from "../../encounter/refusal.js";
import { scoresAt } from "../../encounter/state.js";
import type { Engine } from "../../engine/engine.js";
import { policyOf } from "../../engine/policies.js";
import type { History } from "../../history/history.js";
import { type PastScores, scoresAsKnown, scoresOverTime } from "../../history/scores.js";
import { toScoreDefinition, toScores } from "../messages/scores.js";
import { timeField } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toMessagePage, toPageToken } from "./pagination.js";
import { allowRead, recordToRead, requiredName } from "./requests.js";

/**
 * This bounds the work for one page when `charted_only` leaves out most times. A monitor gives this many in
 * two weeks.
 */
const MAX_TIMES_PER_PAGE = 20_000;

export function scoreRpcs(engine: Engine, history: History): Rpc[] {
  return implement(ScoringService, {
    getScores: {
      role: "read",
      async handle({ encounterId, knownAt: requested }, call) {
        const knownAt = timeField("known_at", requested);
        if (knownAt === undefined) {
          const state = allowRead(
            call,
            await engine.readState(requiredName("encounter_id", encounterId)),
            ({ record }) => record,
          );
          return {
            scores: toScores(scoresAt(state, engine.policy, engine.now()), {
              encounterId,
              policyRevision: engine.policy.revision,
            }),
          };
        }
        if (knownAt > engine.now() + MAX_CLOCK_SKEW_MS)
          throw new Refusal("invalid", "known_at: is in the future");
        const record = await recordToRead(history, call, encounterId);
        const { scores, policyRevision } = await scoresAsKnown(await history.readStay(record), knownAt);
        return { scores: toScores(scores, { encounterId, policyRevision }) };
      },
    },

    listScores: {
      role: "read",
      async handle(request, call) {
        const { encounterId, omitParts, chartedOnly } = request;
        const size = pageSizeOf(request.pageSize);
        const [after] = fromPageToken(request.pageToken, [-Infinity]);
        const since = Math.max(timeField("since", request.since) ?? -Infinity, after + 1);
        const until = timeField("until", request.until) ?? Infinity;
        const record = await recordToRead(history, call, encounterId);
        const found: PastScores[] = [];
        let times = 0;
        let tokenOfRest = "";
        for await (const row of scoresOverTime(await history.readStay(record), { from: since, to: until })) {
          if ((row.isCharted || !chartedOnly) && found.push(row) > size) break;
          if (++times < MAX_TIMES_PER_PAGE) continue;
          tokenOfRest = toPageToken([row.scores.at]);
          break;
        }
        const { items, nextPageToken } = await toMessagePage(
          found,
          size,
          ({ scores }) => [scores.at],
          ScoresSchema,
          ({ scores, policyRevision }) => toScores(scores, { encounterId, policyRevision, omitParts }),
        );
        return { scores: items, nextPageToken: nextPageToken || tokenOfRest };
      },
    },

    listScoreDefinitions: {
      role: ["ingest", "read"],
      async handle({ policyRevision }) {
        const past = policyRevision === 0 ? undefined : await history.readPolicy(policyRevision);
        if (policyRevision !== 0 && past === undefined)
          throw new Refusal("not-found", `policy_revision: there is no revision ${policyRevision}`);
        const { revision, definitions } = past ? await policyOf(past) : engine.policy;
        return {
          definitions: definitions.scores.map((score) =>
            toScoreDefinition(score, !definitions.customNames.has(score.name)),
          ),
          policyRevision: revision,
        };
      },
    },

    listCodes: {
      role: ["ingest", "read"],
      async handle() {
        const aliases = [...Object.entries(ALIASES), ...engine.policy.vocabulary.codes];
        const codes = [...allInputs(engine.policy.vocabulary)].map(([code, definition]) => {
          const { label, range, texts = {}, loinc = [], kind, unitRequired, continuous } = definition;
          return {
            code,
            label,
            units: unitsOf(definition).filter((unit) => unit !== ""),
            unitRequired,
            min: range[0],
            max: range[1],
            texts: Object.keys(texts),
            loinc: [...loinc],
            aliases: aliases
              .filter(([name, meaning]) => meaning.code === code && name !== code && !loinc.includes(name))
              .map(([name]) => name),
            state: kind === "state",
            continuous,
          };
        });
        return { codes };
      },
    },
  });
}
