import {
  BoardOrder,
  EncounterService,
  type ListBoardRequest,
} from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { Board } from "../../board/board.js";
import { type BoardIndex, INDEXES, indexOfScore } from "../../board/indexes.js";
import type { LiveBoard } from "../../board/live-board.js";
import { type BoardQuery, idIn } from "../../board/sort-key.js";
import { quote } from "../../clinical/input.js";
import { mapInSteps } from "../../clinical/steps.js";
import { UNASSIGNED_WARD } from "../../encounter/encounter-record.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { nextSlice, runInSlices } from "../../engine/slices.js";
import type { Policy } from "../../policy/policy.js";
import { type Caller, maySeeWard } from "../access/caller.js";
import { BoardPage, bytesOfEntry, toFittingEntry } from "../messages/board-bytes.js";
import { toWatchResponses, type WatchResponse } from "../messages/board-stream.js";
import { countFitting } from "../messages/size.js";
import { implement, type Rpc } from "../rpc.js";
import { fromPageToken, pageSizeOf, toPage } from "./pagination.js";
import { allowRead, requiredName } from "./requests.js";
import { wardsField } from "./wards-field.js";

const ORDERS: Record<BoardOrder, BoardIndex> = {
  [BoardOrder.UNSPECIFIED]: INDEXES.worst,
  [BoardOrder.NEWS2]: INDEXES.news2,
  [BoardOrder.RISK]: INDEXES.risk,
  [BoardOrder.SOFA]: INDEXES.sofa,
  [BoardOrder.NEXT_DUE]: INDEXES.nextDue,
  [BoardOrder.UNACKNOWLEDGED]: INDEXES.unacknowledged,
};

function indexOf({ order, score }: ListBoardRequest, { definitions }: Policy): BoardIndex {
  if (score === "") {
    const index: BoardIndex | undefined = ORDERS[order];
    if (index === undefined) throw new Refusal("invalid", `order: ${order} is not a BoardOrder`);
    return index;
  }
  if (order !== BoardOrder.UNSPECIFIED) throw new Refusal("invalid", "score: give it or order, not both");
  const definition = definitions.scores.find(({ name }) => name === score);
  if (definition === undefined)
    throw new Refusal("invalid", `score: ${quote(score)} is not a known score; see ListScoreDefinitions`);
  return indexOfScore(definition);
}

function queryOf(request: ListBoardRequest, index: BoardIndex, caller: Caller, limit: number): BoardQuery {
  for (const field of ["min", "max"] as const) {
    if (Number.isNaN(request[field])) throw new Refusal("invalid", `${field}: is not a number`);
    if (request[field] !== undefined && index === INDEXES.worst)
      throw new Refusal("invalid", `${field}: needs an order or a score, to say which figure it bounds`);
  }
  const [name, after] = fromPageToken(request.pageToken, [index.name, ""]);
  if (name !== index.name) throw new Refusal("invalid", "page_token: it was given out for another order");
  return {
    index,
    groups: wardsField(caller, request.wardIds),
    min: request.min,
    max: request.max,
    after,
    limit,
  };
}

export function boardRpcs(engine: Engine, board: Board, live: LiveBoard): Rpc[] {
  return implement(EncounterService, {
    getEncounter: {
      role: "read",
      async handle({ encounterId }, call) {
        const found = await engine.readState(requiredName("encounter_id", encounterId));
        return { entry: toFittingEntry(board.entryOf(allowRead(call, found, ({ record }) => record))) };
      },
    },

    listBoard: {
      role: "read",
      async handle(request, call) {
        const size = pageSizeOf(request.pageSize);
        const query = queryOf(request, indexOf(request, engine.policy), call.caller, size + 1);
        call.noteRead(query.groups);
        const { keys, count, unassigned } = await board.rank(query);
        const entries = await board.entriesAt(keys.slice(0, size), query);
        const byId = new Map(entries.map((entry) => [entry.record.id, entry]));
        // The page is cut in the order of its keys, because the next one starts after the last of them.
        const sizes = await runInSlices(
          mapInSteps(keys.slice(0, size), (key) => {
            const entry = byId.get(idIn(key));
            return entry ? bytesOfEntry(entry) : 0;
          }),
        );
        const fitting = countFitting(sizes, (bytes) => bytes);
        const { items, nextPageToken } = toPage(keys, fitting, (key) => [query.index.name, key]);
        const onPage = new Set(items.map(idIn));
        return new BoardPage(
          entries.filter(({ record }) => onPage.has(record.id)),
          {
            nextPageToken,
            count,
            unassigned: maySeeWard(call.caller, UNASSIGNED_WARD) ? unassigned : 0,
          },
        );
      },
      encode: (page) => (page as BoardPage).toBytes(),
    },

    watchBoard: {
      role: "read",
      async *handle(request, { caller, signal, noteRead }) {
        const wardIds = wardsField(caller, request.wardIds);
        noteRead(wardIds);
        const seesUnassigned = maySeeWard(caller, UNASSIGNED_WARD);
        for await (const message of live.watch({ wardIds, seesUnassigned, signal })) {
          for (const response of toWatchResponses(message, request.omitNamedScores)) {
            yield response;
            // Encoding a whole hospital can take most of a second, and alerts must not wait for it.
            if (response.more) await nextSlice();
          }
        }
      },
      encode: (response) => (response as WatchResponse).toBytes(),
    },
  });
}
