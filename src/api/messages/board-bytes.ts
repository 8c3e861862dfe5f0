/** Serialising is most of the cost of a board, and most entries are as they were when it was last read. */
import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { BoardEntrySchema } from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import { ListBoardResponseSchema } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { ScoresSchema } from "../../../gen/ts/wardwatch/v1/scores_pb.js";
import { appearanceOf, type BoardEntry } from "../../board/entry.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { toBoardEntry } from "./board.js";
import { MAX_LIST_BYTES } from "./size.js";
import { toTimestamp } from "./time.js";

type Response = MessageInitShape<typeof ListBoardResponseSchema>;
type Totals = Pick<Response, "nextPageToken" | "count" | "unassigned">;

interface Encoded {
  readonly appearance: string;
  readonly abridged: boolean;
  /**
   * These bytes leave out `at`, which differs at every read. It is appended later, since fields can come in
   * any order.
   */
  readonly scores: Uint8Array;
  readonly rest: Uint8Array;
}

/** Every commit makes a new record, so nothing here outlives the state that it was made from. */
const ENCODED = new WeakMap<EncounterRecord, Encoded>();

/** An entry that is too large for a message by itself is abridged, or it would cost its ward the whole board. */
function encode(entry: BoardEntry, appearance: string, abridged = false): Encoded {
  const message = create(BoardEntrySchema, toBoardEntry(entry, abridged));
  const scores = toBinary(ScoresSchema, { ...create(ScoresSchema, message.scores), at: undefined });
  const rest = toBinary(BoardEntrySchema, { ...message, scores: undefined });
  if (!abridged && scores.length + rest.length > MAX_LIST_BYTES) return encode(entry, appearance, true);
  return { appearance, abridged, scores, rest };
}

function encoded(entry: BoardEntry): Encoded {
  const appearance = appearanceOf(entry);
  let known = ENCODED.get(entry.record);
  if (known?.appearance !== appearance) {
    known = encode(entry, appearance);
    ENCODED.set(entry.record, known);
  }
  return known;
}

export function bytesOfEntry(entry: BoardEntry): number {
  const { scores, rest } = encoded(entry);
  return scores.length + rest.length;
}

export function toFittingEntry(entry: BoardEntry): ReturnType<typeof toBoardEntry> {
  return toBoardEntry(entry, encoded(entry).abridged);
}

/**
 * This stands in for a ListBoardResponse. Protobuf replies use its cached bytes, so its entries are built
 * only for JSON.
 */
export class BoardPage {
  readonly nextPageToken: Totals["nextPageToken"];
  readonly count: Totals["count"];
  readonly unassigned: Totals["unassigned"];

  /** The patients are all as of one moment. */
  constructor(
    private readonly patients: readonly BoardEntry[],
    totals: Totals,
  ) {
    this.nextPageToken = totals.nextPageToken;
    this.count = totals.count;
    this.unassigned = totals.unassigned;
  }

  get entries(): ReturnType<typeof toBoardEntry>[] {
    return this.patients.map(toFittingEntry);
  }

  toBytes(): Uint8Array {
    const { nextPageToken, count, unassigned } = this;
    const totals = create(ListBoardResponseSchema, { nextPageToken, count, unassigned });
    const writer = new BinaryWriter().raw(toBinary(ListBoardResponseSchema, totals));
    const at = toBinary(ScoresSchema, create(ScoresSchema, { at: toTimestamp(this.patients[0]?.scores.at) }));
    for (const entry of this.patients) {
      const { scores, rest } = encoded(entry);
      writer.tag(ListBoardResponseSchema.field.entries.number, WireType.LengthDelimited).fork().raw(rest);
      writer
        .tag(BoardEntrySchema.field.scores.number, WireType.LengthDelimited)
        .uint32(scores.length + at.length);
      writer.raw(scores).raw(at).join();
    }
    return writer.finish();
  }
}
