/**
 * Sorts a file's rows and movements into stays, each in time order. A stay holds only the numbers of its rows until
 * its turn comes, so a large file takes little memory.
 */

import { checkObservation } from "../clinical/codes/check-input.js";
import type { Vocabulary } from "../clinical/codes/vocabulary.js";
import { type AddressInput, type ObservationInput, Problem } from "../clinical/input.js";
import { type IndexList, IndexLists, RepeatingColumn } from "../formats/columns.js";
import type { ObservationFile } from "../formats/read-file.js";
import type { RowTable } from "../formats/row-table.js";
import type { PlaceNames } from "../policy/places.js";
import { FileDirectory } from "./file-directory.js";
import { endsStay, withNeighbours } from "./neighbours.js";
import type { MovementStep, RejectedRow, Row, RowAddress } from "./rows.js";
import { settleDetails } from "./stay-details.js";
import { inTimeOrder, type Stay, type Step } from "./steps.js";

export interface Stays {
  /**
   * Stays with movements come first. Otherwise they are in the order in which the file first names them. Each is put
   * together as it is reached, and they can be gone through once.
   */
  readonly stays: Iterable<Stay>;
  readonly count: number;
  /** These are about people who have no stay in the file, such as a merge of two. */
  readonly otherMovements: readonly MovementStep[];
  /** These rows could not be read, or belong to no stay or time. Going through the stays adds to them. */
  readonly rejected: RejectedRow[];
}

interface StayDraft {
  readonly name: string;
  readonly hasEncounterId: boolean;
  readonly rows: IndexList;
  firstRow: number;
  readonly movements: Step[];
}

export function staysOf(file: ObservationFile, vocabulary: Vocabulary, names: PlaceNames = {}): Stays {
  return new StaySorter(file, names).sort(vocabulary);
}

/** Each kind of id has its own prefix, so that patient 7 is not taken for encounter 7. */
function keyOf({ encounterId, patientId, wardId, bed }: AddressInput): string | undefined {
  if (encounterId) return encounterId;
  if (patientId) return `\0patient\0${patientId}`;
  return wardId && bed ? `\0bed\0${wardId}\0${bed}` : undefined;
}

/** A row that names its encounter, and nothing that could change that, needs no look-up. */
function namesItsEncounter({ encounterId, visitIds, site, observedAt }: ObservationInput): boolean {
  return Boolean(encounterId) && !visitIds && !site && observedAt !== undefined;
}

class StaySorter {
  readonly #rows: RowTable;
  readonly #directory: FileDirectory;
  readonly #drafts = new Map<string, StayDraft>();
  readonly #rowLists = new IndexLists();
  /** The directory gave these to the rows that it looked up. */
  readonly #addresses = new RepeatingColumn<RowAddress>();
  readonly #otherMovements: MovementStep[] = [];
  readonly #rejected: RejectedRow[];

  constructor(
    private readonly file: ObservationFile,
    names: PlaceNames,
  ) {
    this.#rows = file.rows;
    this.#rejected = [...file.unreadable];
    this.#directory = new FileDirectory(names, file.rows, {
      onMovement: (encounterId, step) =>
        (encounterId ? this.#draftOf({ encounterId }).movements : this.#otherMovements).push(step),
      onRow: (row, found) => {
        this.#addresses.set(row, found);
        this.#add(row, found.address);
      },
    });
  }

  sort(vocabulary: Vocabulary): Stays {
    const rows = this.#rows;
    const toLookUp = new Uint32Array(rows.length);
    let count = 0;
    const isNamed = new Uint8Array(rows.length);
    for (let row = 0; row < rows.length; row++) {
      const { line, input } = rows.at(row);
      const checked = namesItsEncounter(input)
        ? undefined
        : checkObservation(input, { now: undefined, vocabulary });
      if (checked === undefined) isNamed[row] = 1;
      else if (checked instanceof Problem) this.#rejected.push({ line, problem: checked });
      else toLookUp[count++] = row;
    }
    if (count + this.file.movements.length > 0) {
      for (const row of this.#firstRows(isNamed)) toLookUp[count++] = row;
      this.#playDirectory(toLookUp.subarray(0, count), isNamed);
    }
    for (let row = 0; row < rows.length; row++)
      if (isNamed[row]) this.#add(row, { encounterId: rows.encounterIdAt(row) });
    this.#directory.finish();
    return {
      stays: this.#inFileOrder(),
      count: this.#drafts.size,
      otherMovements: this.#otherMovements,
      rejected: this.#rejected,
    };
  }

  /** Of the rows that name their encounter, only the first of each stay can tell the directory anything. */
  #firstRows(isNamed: Uint8Array): Iterable<number> {
    const firsts = new Map<string, number>();
    for (let row = 0; row < isNamed.length; row++) {
      if (!isNamed[row]) continue;
      const { encounterId, patientId } = this.#rows.at(row).input;
      const key = `${encounterId}\0${patientId}`;
      const first = firsts.get(key);
      if (first === undefined || this.#rows.timeAt(row) < this.#rows.timeAt(first)) firsts.set(key, row);
    }
    return firsts.values();
  }

  /** Gives the directory the rows and the file's movements, in time order. */
  #playDirectory(rows: Uint32Array, isNamed: Uint8Array): void {
    const movements = this.file.movements
      .map((each): MovementStep => ({ ...each, at: each.movement.at, commands: [] }))
      .sort(inTimeOrder)
      .reverse();
    const moveBefore = (step: Step): void => {
      for (let next = movements.at(-1); next && inTimeOrder(next, step) < 0; next = movements.at(-1)) {
        movements.pop();
        this.#directory.move(next);
      }
    };
    for (const row of rows.sort((a, b) => this.#rows.timeAt(a) - this.#rows.timeAt(b))) {
      const at = this.#rows.timeAt(row);
      moveBefore({ at, rows: [] });
      this.#directory.place(row, isNamed[row] === 1);
    }
    for (const movement of movements.reverse()) this.#directory.move(movement);
  }

  #draftOf(address: AddressInput): StayDraft {
    const { encounterId, patientId, wardId, bed } = address;
    const key = keyOf(address) ?? "";
    let draft = this.#drafts.get(key);
    if (draft === undefined) {
      const name = encounterId || patientId || `${wardId}/${bed}`;
      const hasEncounterId = Boolean(encounterId) && !this.#directory.isOwnName(name);
      draft = {
        name,
        hasEncounterId,
        rows: this.#rowLists.create(),
        firstRow: this.#rows.length,
        movements: [],
      };
      this.#drafts.set(key, draft);
    }
    return draft;
  }

  #add(row: number, address: AddressInput): void {
    const draft = this.#draftOf(address);
    this.#rowLists.append(draft.rows, row);
    draft.firstRow = Math.min(draft.firstRow, row);
  }

  *#inFileOrder(): Generator<Stay> {
    const orderOf = ({ movements, firstRow }: StayDraft): number => (movements.length > 0 ? -1 : firstRow);
    const drafts = [...this.#drafts.values()].sort((a, b) => orderOf(a) - orderOf(b));
    const ofSamePatient = this.#linkedDrafts(drafts);
    const ready = new Map<StayDraft, Stay>();
    for (const draft of drafts) {
      const group = ofSamePatient.get(draft);
      if (group && !ready.has(draft))
        withNeighbours(group.map((each) => this.#stayOf(each))).forEach((stay, index) => {
          ready.set(group[index] as StayDraft, stay);
        });
      yield ready.get(draft) ?? this.#stayOf(draft);
      ready.delete(draft);
    }
  }

  /** Gives all of a patient's stays for each of them, if the file ends any. */
  #linkedDrafts(drafts: readonly StayDraft[]): Map<StayDraft, StayDraft[]> {
    const byPatient = new Map<string, StayDraft[]>();
    for (const draft of drafts) {
      const patientId = draft.hasEncounterId ? this.#directory.patientOf(draft.name) : undefined;
      if (patientId && !byPatient.get(patientId)?.push(draft)) byPatient.set(patientId, [draft]);
    }
    const groups = [...byPatient.values()].filter(
      (group) => group.length > 1 && group.some(({ movements }) => movements.some(endsStay)),
    );
    return new Map(groups.flatMap((group) => group.map((draft) => [draft, group] as const)));
  }

  #stayOf({ name, hasEncounterId, rows, movements }: StayDraft): Stay {
    const sets = new Map<number, Row[]>();
    for (const index of this.#rowLists.read(rows)) {
      const [row, at] = [this.#rowAt(index), this.#rows.timeAt(index)];
      if (!sets.get(at)?.push(row)) sets.set(at, [row]);
    }
    const steps = movements.concat(
      Array.from(settleDetails(sets, this.#rejected), ([at, rows]) => ({ at, rows })),
    );
    const patientId = this.#directory.patientOf(name);
    return { name, hasEncounterId, patientId, steps: steps.sort(inTimeOrder), neighbours: [] };
  }

  #rowAt(index: number): Row {
    const row = this.#rows.at(index);
    const found = this.#addresses.get(index);
    if (found) return { ...row, ...found };
    const address = this.#directory.locate(row.input);
    return address === row.input ? row : { ...row, address };
  }
}
