/** Serialising is most of the cost of a board, and most entries are as they were when it was last read. */
import { create, type DescField, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { BoardEntrySchema } from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import { ListBoardResponseSchema } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { ScoresSchema } from "../../../gen/ts/wardwatch/v1/scores_pb.js";
import { appearanceOf, type BoardEntry } from "../../board/entry.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { toBoardEntry } from "./board.js";
import { MAX_LIST_BYTES, toBytes } from "./size.js";
import { toTimestamp } from "./time.js";

type Response = MessageInitShape<typeof ListBoardResponseSchema>;
type Totals = Pick<Response, "nextPageToken" | "count" | "unassigned">;

interface Encoded {
  readonly appearance: string;
  readonly abridged: boolean;
  /**
   * These bytes leave out the named scores, and `at`, which differs at every read. Those are appended later, since
   * fields can come in any order.
   */
  readonly scores: Uint8Array;
  readonly namedScores: Uint8Array;
  readonly rest: Uint8Array;
}

const NO_NAMED_SCORES = { news2: undefined, qsofa: undefined, gcs: undefined, sofa: undefined };

/** Every commit makes a new record, so nothing here outlives the state that it was made from. */
const ENCODED = new WeakMap<EncounterRecord, Encoded>();

/** An entry that is too large for a message by itself is abridged, or it would cost its ward the whole board. */
function encode(entry: BoardEntry, appearance: string, abridged = false): Encoded {
  const message = create(BoardEntrySchema, toBoardEntry(entry, abridged));
  const whole = create(ScoresSchema, message.scores);
  const { news2, qsofa, gcs, sofa } = whole;
  const bytes = {
    scores: toBinary(ScoresSchema, { ...whole, ...NO_NAMED_SCORES, at: undefined }),
    namedScores: toBytes(ScoresSchema, { news2, qsofa, gcs, sofa }),
    rest: toBinary(BoardEntrySchema, { ...message, scores: undefined }),
  };
  if (!abridged && lengthOf(Object.values(bytes)) > MAX_LIST_BYTES) return encode(entry, appearance, true);
  return { appearance, abridged, ...bytes };
}

function lengthOf(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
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
  const { scores, namedScores, rest } = encoded(entry);
  return lengthOf([scores, namedScores, rest]);
}

export function toFittingEntry(entry: BoardEntry, omitNamedScores = false): ReturnType<typeof toBoardEntry> {
  const message = toBoardEntry(entry, encoded(entry).abridged);
  if (omitNamedScores) Object.assign(message.scores ?? {}, NO_NAMED_SCORES);
  return message;
}

/** Writes what `toFittingEntry` gives, as the items of a repeated field. */
export function writeEntries(
  writer: BinaryWriter,
  field: DescField,
  entries: readonly BoardEntry[],
  omitNamedScores = false,
): BinaryWriter {
  for (const entry of entries) {
    const { scores, namedScores, rest } = encoded(entry);
    const at = toBytes(ScoresSchema, { at: toTimestamp(entry.scores.at) });
    const pieces = omitNamedScores ? [scores, at] : [scores, namedScores, at];
    writer.tag(field.number, WireType.LengthDelimited).fork().raw(rest);
    writer.tag(BoardEntrySchema.field.scores.number, WireType.LengthDelimited).uint32(lengthOf(pieces));
    for (const piece of pieces) writer.raw(piece);
    writer.join();
  }
  return writer;
}

/**
 * This stands in for a ListBoardResponse. Protobuf replies use its cached bytes, so its entries are built
 * only for JSON.
 */
export class BoardPage {
  readonly nextPageToken: Totals["nextPageToken"];
  readonly count: Totals["count"];
  readonly unassigned: Totals["unassigned"];

  constructor(
    private readonly patients: readonly BoardEntry[],
    totals: Totals,
  ) {
    this.nextPageToken = totals.nextPageToken;
    this.count = totals.count;
    this.unassigned = totals.unassigned;
  }

  get entries(): ReturnType<typeof toBoardEntry>[] {
    return this.patients.map((entry) => toFittingEntry(entry));
  }

  toBytes(): Uint8Array {
    const { nextPageToken, count, unassigned } = this;
    const writer = new BinaryWriter().raw(
      toBytes(ListBoardResponseSchema, { nextPageToken, count, unassigned }),
    );
    return writeEntries(writer, ListBoardResponseSchema.field.entries, this.patients).finish();
  }
}
