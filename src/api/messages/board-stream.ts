import type { MessageInitShape } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import {
  BoardChangeSchema,
  WatchBoardResponseSchema,
} from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { BoardMessage } from "../../board/live-board.js";
import { bytesOfEntry, toFittingEntry, writeEntries } from "./board-bytes.js";
import { inParts, toBytes } from "./size.js";
import { toTimestamp } from "./time.js";

/** This many can be encoded afresh in about one slice of time, and they fill a screen while the rest arrive. */
const ENTRIES_PER_MESSAGE = 50;

/** This stands in for a WatchBoardResponse. A protobuf stream takes its bytes, and only JSON has its entries built. */
export interface WatchResponse {
  readonly message: MessageInitShape<typeof WatchBoardResponseSchema>["message"];
  /** More parts of this change follow. */
  readonly more: boolean;
  toBytes(): Uint8Array;
}

export function* toWatchResponses(update: BoardMessage, omitNamedScores: boolean): Generator<WatchResponse> {
  if (update.type === "heartbeat") {
    const value = { at: toTimestamp(update.at), degraded: update.degraded };
    const message = { case: "heartbeat" as const, value };
    yield { message, more: false, toBytes: () => toBytes(WatchBoardResponseSchema, { message }) };
    return;
  }
  for (const { part, isFirst, more } of inParts(update.entries, ENTRIES_PER_MESSAGE, bytesOfEntry)) {
    const change = {
      reset: update.reset && isFirst,
      removedEncounterIds: isFirst ? [...update.removedIds] : [],
      more,
      unassigned: update.unassigned,
      silentFeeds: [...update.silentFeeds],
    };
    yield {
      get message() {
        const entries = part.map((entry) => toFittingEntry(entry, omitNamedScores));
        return { case: "change" as const, value: { ...change, entries } };
      },
      more,
      toBytes() {
        const writer = new BinaryWriter();
        writer.tag(WatchBoardResponseSchema.field.change.number, WireType.LengthDelimited).fork();
        writer.raw(toBytes(BoardChangeSchema, change));
        return writeEntries(writer, BoardChangeSchema.field.entries, part, omitNamedScores).join().finish();
      },
    };
  }
}
