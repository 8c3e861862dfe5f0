/**
 * Plays a file's movements through one simulation of the whole hospital, so that the service's own directory
 * says whose each movement and row is. Each stay can then be played by itself.
 */

import type { Observation } from "../clinical/codes/check-input.js";
import { isSamePatient, mayBePatientOf, numbersOf } from "../clinical/identifiers.js";
import type { AddressInput, Problem } from "../clinical/input.js";
import type { Command, StaffCommand } from "../encounter/commands.js";
import { SERVICE_ACTOR, UNASSIGNED_WARD, UNIDENTIFIED_PREFIX } from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import { IndexColumn, type IndexList, IndexLists, RepeatingColumn } from "../formats/columns.js";
import type { RowTable } from "../formats/row-table.js";
import type { Movement } from "../hospital/movement.js";
import { SERVICE_SENDER, Simulation } from "../hospital/simulation.js";
import { unidentifiedId } from "../hospital/unidentified.js";
import { ofOtherPatient, type Unmatched } from "../hospital/unmatched.js";
import { visitIdsOf } from "../hospital/visit.js";
import type { PlaceNames } from "../policy/places.js";
import { Policy } from "../policy/policy.js";
import { movementProblem, refusedMovement } from "./movements.js";
import { type MovementStep, NO_LINE, type RowAddress } from "./rows.js";
import { withoutAlerts } from "./without-alerts.js";

/** The other commands follow from these, so a stay's own simulation makes them again or does without them. */
const PLAYED = new Set<Command["kind"]>([
  "admit",
  "update",
  "transfer",
  "discharge",
  "undo-discharge",
  "leave",
  "return",
  "merge",
  "unmerge",
]);

export interface DirectoryListener {
  /** There is no encounter if the movement is about a person who has no stay in the file. */
  onMovement(encounterId: string | undefined, step: MovementStep): void;
  onRow(row: number, found: RowAddress): void;
}

type StayAddress = AddressInput & { readonly encounterId: string };

interface LookUp {
  readonly found: RowAddress;
  /** No stay fits the row yet, so `found` is where it goes if none ever does. */
  readonly isWaiting: boolean;
}

/** Leaves out a row's result, so that the many rows with one address share one copy of it. */
function addressOf(input: AddressInput): AddressInput {
  const { encounterId, patientId, wardId, bed, patientIds, visitIds, site, patientClass, patientName } =
    input;
  return { encounterId, patientId, wardId, bed, patientIds, visitIds, site, patientClass, patientName };
}

/** A row that fits nobody in the file makes a stay of its own. One that may be another patient's is reported. */
function fallbackOf({ entry: { address }, problem, isContested, wardsToAlert = [] }: Unmatched): RowAddress {
  if (!isContested) return { address };
  const [wardId = UNASSIGNED_WARD] = wardsToAlert;
  return { address: { encounterId: unidentifiedId(wardId, address), wardId, bed: address.bed }, problem };
}

/** The directory needs only a row's address and time. */
function blankAt(at: number): Observation {
  return {
    value: undefined,
    unit: "",
    text: "",
    absent: "unknown",
    code: "HEART_RATE",
    at,
    timeAssumed: false,
    source: "",
    senderId: "",
    correction: undefined,
  };
}

/** Give it every movement and row in time order, and then call `finish`. */
export class FileDirectory {
  readonly #simulation: Simulation;
  #commands = new Map<string, StaffCommand[]>();
  readonly #lists = new IndexLists();
  readonly #waitingByNumber = new Map<string, IndexList>();
  /** A waiting row goes here if no stay claims it. */
  readonly #fallbacks = new RepeatingColumn<RowAddress>();
  readonly #claimed = new IndexColumn();
  /** The rows of one instant share their look-ups, until the directory changes. */
  readonly #lookUps = new Map<string, LookUp>();
  #lookedUpAt = Number.NaN;
  readonly #addressesSeen = new Set<string>();
  readonly #ownNames = new Set<string>();

  constructor(
    { places, authorities }: PlaceNames,
    private readonly rows: RowTable,
    private readonly listener: DirectoryListener,
  ) {
    const onCommand = (encounterId: string, command: Command): void => {
      this.#lookUps.clear();
      if (PLAYED.has(command.kind))
        this.#commands.set(encounterId, [
          ...(this.#commands.get(encounterId) ?? []),
          { ...(command as StaffCommand), plannedFor: undefined },
        ]);
    };
    this.#simulation = new Simulation({
      now: 0,
      policy: new Policy(1, withoutAlerts({ places, authorities })),
      onCommand,
    });
  }

  /** Whether the directory made the name up, so that it means nothing to a service. */
  isOwnName(name: string): boolean {
    return this.#ownNames.has(name) || name.startsWith(UNIDENTIFIED_PREFIX);
  }

  patientOf(encounterId: string): string | undefined {
    return this.#simulation.stateOf(encounterId)?.record.patientId || undefined;
  }

  locate(address: AddressInput): AddressInput {
    return this.#simulation.places.locate(address);
  }

  move(step: MovementStep): void {
    const movement = this.#withVisit(step.movement);
    this.#lookUps.clear();
    this.#simulation.now = step.at;
    let problem: Problem | undefined;
    try {
      problem = movementProblem(movement, this.#simulation.applyMovement(movement));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem = refusedMovement(movement, error.message);
    }
    if (this.#commands.size > 0) this.#reportCommands({ ...step, problem });
    else
      this.listener.onMovement(movement.encounterId ?? (problem && movement.patientId), { ...step, problem });
  }

  /** A file may give no visit numbers. An admission after the patient's last stay has ended then begins a new one. */
  #withVisit(movement: Movement): Movement {
    const { kind, patientId = "" } = movement;
    const needsVisit =
      /^(?:admit|transfer|discharge|change-class|cancel-)/.test(kind) ||
      (kind === "update" && movement.wardId);
    if (!needsVisit || visitIdsOf(movement).length > 0) return movement;
    const stays = this.#simulation
      .encountersOf(numbersOf(movement))
      .filter((stay) => isSamePatient(stay, movement));
    const latest = stays.toSorted((a, b) => a.admittedAt - b.admittedAt).at(-1);
    if (latest && (kind !== "admit" || latest.dischargedAt === undefined || this.#ownNames.has(latest.id)))
      return { ...movement, encounterId: latest.id };
    this.#ownNames.add(patientId);
    return { ...movement, encounterId: patientId };
  }

  /**
   * Reports the commands that each stay has just had. The first stay owns the movement, and for the others it
   * is only an effect.
   */
  #reportCommands(step: MovementStep): void {
    const changed = this.#commands;
    this.#commands = new Map();
    let own = step;
    for (const [encounterId, commands] of changed) {
      this.listener.onMovement(encounterId, { ...own, commands });
      own = { ...step, problem: undefined, isEffect: true };
    }
    for (const encounterId of changed.keys()) this.#fileWaiting(encounterId);
  }

  /** A row that `isFiled` is already in its stay, and only teaches the directory. */
  place(row: number, isFiled: boolean): void {
    const { found, isWaiting } = this.#lookUp(row);
    if (!isWaiting) {
      if (!isFiled) this.listener.onRow(row, found);
      this.#learn(found.address as StayAddress, this.rows.timeAt(row));
    } else if (!isFiled) {
      this.#fallbacks.set(row, found);
      for (const number of numbersOf(this.rows.at(row).input)) {
        const list = this.#waitingByNumber.get(number) ?? this.#lists.create();
        this.#waitingByNumber.set(number, list);
        this.#lists.append(list, row);
      }
    }
  }

  #lookUp(row: number): LookUp {
    const address = addressOf(this.rows.at(row).input);
    const at = this.rows.timeAt(row);
    if (at !== this.#lookedUpAt) this.#lookUps.clear();
    this.#lookedUpAt = at;
    const key = JSON.stringify(address);
    let lookUp = this.#lookUps.get(key);
    if (lookUp === undefined) {
      const routed = this.#route(address, at);
      const isWaiting = "problem" in routed;
      lookUp = { found: isWaiting ? fallbackOf(routed) : { address: routed }, isWaiting };
      this.#lookUps.set(key, lookUp);
    }
    return lookUp;
  }

  #route(address: AddressInput, at: number): StayAddress | Unmatched {
    const { commands, unmatched } = this.#simulation.route([
      { position: 0, observation: blankAt(at), address },
    ]);
    for (const [encounterId, { observations }] of commands) {
      for (const entry of observations) {
        const record = this.#simulation.stateOf(encounterId)?.record;
        if (record && !mayBePatientOf(record, entry.address))
          return ofOtherPatient(entry, SERVICE_SENDER, record);
        return { ...entry.address, encounterId };
      }
    }
    return unmatched[0] as Unmatched;
  }

  /** A row can begin a stay, and can give it a patient, a ward or more numbers. */
  #learn(address: StayAddress, at: number): void {
    const { encounterId, patientId, patientIds, visitIds, patientClass, wardId } = address;
    const key = JSON.stringify([encounterId, patientId, patientIds, visitIds, patientClass, wardId]);
    if (this.#addressesSeen.has(key)) return;
    this.#addressesSeen.add(key);
    this.#simulation.now = at;
    const observations = [{ observation: blankAt(at), address }];
    this.#simulation.execute(encounterId, {
      kind: "observe",
      actor: SERVICE_ACTOR,
      observations,
      series: [],
    });
    this.#reportCommands({
      at,
      line: NO_LINE,
      movement: { kind: "update", at },
      commands: [],
      isEffect: true,
    });
    this.#fileWaiting(encounterId);
  }

  /**
   * Files the waiting rows that now fit a stay. Each is addressed by encounter, since at its own time the
   * stay may have lacked the patient's number.
   */
  #fileWaiting(changedId: string): void {
    for (const number of numbersOf(this.#simulation.stateOf(changedId)?.record ?? {})) {
      const list = this.#waitingByNumber.get(number);
      for (const row of list ? this.#lists.read(list) : []) {
        const lookUp = this.#claimed.get(row) ? undefined : this.#lookUp(row);
        if (lookUp === undefined || lookUp.isWaiting) continue;
        const { encounterId, wardId } = lookUp.found.address;
        this.#claimed.set(row, 1);
        this.listener.onRow(row, { address: { encounterId, wardId } });
      }
    }
  }

  finish(): void {
    for (let row = 0; row < this.rows.length; row++) {
      const fallback = this.#fallbacks.get(row);
      if (fallback && !this.#claimed.get(row)) this.listener.onRow(row, fallback);
    }
  }
}
