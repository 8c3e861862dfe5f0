import { mayBePatientOf } from "../clinical/identifiers.js";
import { runAtOnce } from "../clinical/steps.js";
import type { EncounterEvent, HeldItem } from "../encounter/changes.js";
import { type Command, TICK } from "../encounter/commands.js";
import { type Decision, decide } from "../encounter/decide.js";
import type { Environment, SilenceNotification } from "../encounter/draft.js";
import { type EncounterRecord, SERVICE_ACTOR } from "../encounter/encounter-record.js";
import { silenceNotificationOf } from "../encounter/judgement/paging/shared-page.js";
import { Archive, type StoredObservation } from "../encounter/record/archive.js";
import type { EncounterState } from "../encounter/state.js";
import { isOtherPatient } from "../encounter/stay/address.js";
import { DEFAULT_POLICY, type Policy } from "../policy/policy.js";
import { NO_ROTA, type Rota } from "../rota/rota.js";
import {
  type Batch,
  type BatchOutcome,
  type BatchSender,
  batchOf,
  checkBatch,
  type Entry,
  ItemOutcomes,
} from "./batch.js";
import { execute } from "./execute.js";
import { hasStay, numbersOfHeld, timesOf } from "./held.js";
import type { Hospital } from "./hospital.js";
import { MemoryDirectory } from "./memory-directory.js";
import type { Movement } from "./movement.js";
import type { Places } from "./places.js";
import { runSync } from "./procedure.js";
import { applyMovement, type MovementOutcome } from "./reconcile.js";
import { addressesOf, forEachOutcome, type Routes, route } from "./routing.js";
import { holdAndAlert, withdrawCopies } from "./unidentified.js";
import { ofOtherPatient } from "./unmatched.js";

export const SERVICE_SENDER: BatchSender = { actor: SERVICE_ACTOR, isClinician: true };

export interface SimulationOptions {
  readonly now: number;
  readonly policy?: Policy;
  readonly onEvent?: (event: EncounterEvent) => void;
  /** This sees each command that has been decided. */
  readonly onCommand?: (encounterId: string, command: Command) => void;
  readonly newAlertId?: Environment["newAlertId"];
}

/** The whole record is in memory, so every id has been looked up. */
class AllOriginals extends Map<string, StoredObservation | undefined> {
  override has(): boolean {
    return true;
  }
}

/** A simulation runs the service's decision in memory, on a clock of its own and with no database. */
export class Simulation {
  /** Setting it runs no timer by itself. Each encounter's next command first runs those that came due. */
  now: number;
  policy: Policy;
  #rota = NO_ROTA;
  readonly #encounters = new Map<string, { state: EncounterState; archive: Archive }>();
  readonly #originals = new AllOriginals();
  readonly #silences = new Map<string, SilenceNotification>();
  readonly #directory = new MemoryDirectory();
  #held: HeldItem[] = [];
  readonly #hospital: Hospital = {
    now: () => this.now,
    decide: (encounterId, command) => this.#decide(encounterId, command),
    readRecord: (encounterId) => this.stateOf(encounterId)?.record,
    readOccupancies: (bed, since) => this.#directory.occupancies(bed, since),
    readEncountersOf: (numbers) => this.#directory.encountersOf(numbers),
    readPatients: (numbers) => this.#directory.patients(numbers),
    writePatient: (entry) => this.#directory.setPatient(entry),
    readPlaces: () => this.places,
    claimWard: (wardId, site) => this.#directory.claimWard(wardId, site),
    // A simulation has no access log.
    logHandovers: () => {},
    fileHeld: () => this.#fileHeld(),
  };

  constructor(private readonly options: SimulationOptions) {
    this.now = options.now;
    this.policy = options.policy ?? DEFAULT_POLICY;
  }

  stateOf(encounterId: string): EncounterState | undefined {
    return this.#encounters.get(encounterId)?.state;
  }

  states(): EncounterState[] {
    return [...this.#encounters.values()].map(({ state }) => state);
  }

  observationsOf(encounterId: string): StoredObservation[] {
    return this.#encounters.get(encounterId)?.archive.select([{ from: -Infinity, to: Infinity }]) ?? [];
  }

  encountersOf(numbers: readonly string[]): EncounterRecord[] {
    return this.#directory.encountersOf(numbers);
  }

  get places(): Places {
    return this.#directory.places(this.policy.document);
  }

  get rota(): Rota {
    return this.#rota;
  }

  /** As in the service, the patients who have open alerts are ticked at once. */
  changeRota(rota: Rota): void {
    this.#rota = rota;
    for (const [id, { state }] of this.#encounters)
      if (state.alerts.some(({ closed }) => !closed)) this.execute(id, TICK);
  }

  /** These items wait for an admission. */
  get held(): readonly HeldItem[] {
    return this.#held;
  }

  /** Moves the clock forward, with a tick at each moment that one is due. */
  advanceTo(at: number): void {
    for (;;) {
      let first: { id: string; dueAt: number } | undefined;
      for (const [id, { state }] of this.#encounters) {
        const dueAt =
          state.record.policyRevision === this.policy.revision ? (state.record.dueAt ?? Infinity) : this.now;
        if (dueAt <= at && dueAt < (first?.dueAt ?? Infinity)) first = { id, dueAt };
      }
      this.now = Math.max(this.now, first?.dueAt ?? at);
      if (first === undefined) return;
      this.execute(first.id, TICK);
    }
  }

  ingest(batch: Batch, sender = SERVICE_SENDER): BatchOutcome {
    const itemOutcomes = new ItemOutcomes(batch);
    const entries = checkBatch(
      batch,
      sender,
      { now: this.now, vocabulary: this.policy.vocabulary },
      itemOutcomes,
    );
    const { commands, unmatched } = this.route(entries, sender);
    for (const [encounterId, command] of commands) {
      const { outcomes, state } = this.execute(encounterId, command);
      forEachOutcome(command, outcomes, (entry, outcome) => {
        if (state && isOtherPatient(outcome)) unmatched.push(ofOtherPatient(entry, sender, state.record));
        else itemOutcomes.note(entry.position, outcome);
      });
    }
    for (const { position, problem, held } of unmatched) {
      if (held) itemOutcomes.noteHeld(position, problem);
      else itemOutcomes.note(position, problem);
    }
    const { held, copies } = runAtOnce(holdAndAlert(unmatched, this.policy, this.now));
    this.#held.push(...held);
    for (const [encounterId, command] of copies) this.execute(encounterId, command);
    return itemOutcomes.summary();
  }

  /** Says where the entries would go now. */
  route(entries: readonly Entry[], sender = SERVICE_SENDER): Routes {
    const { places } = this;
    return route(entries, sender, this.#directory.load(addressesOf(entries, places), places));
  }

  execute(encounterId: string, command: Command): Decision {
    return runSync(execute(this.#hospital, encounterId, command));
  }

  applyMovement(movement: Movement): MovementOutcome {
    return runSync(applyMovement(this.#hospital, movement, SERVICE_SENDER));
  }

  #fileHeld(): void {
    const ready = this.#held.filter((item) => this.#isClaimable(item));
    if (ready.length === 0) return;
    const taken = new Set(ready);
    this.#held = this.#held.filter((item) => !taken.has(item));
    const outcome = this.ingest(batchOf(ready));
    for (const [encounterId, command] of withdrawCopies(ready, outcome, this.policy))
      this.execute(encounterId, command);
  }

  /** An item that names a patient goes on waiting if someone else turns out to have had its bed. */
  #isClaimable(item: HeldItem): boolean {
    const address = item.observation ?? item.series;
    const { encounterId, wardId = "", bed = "" } = address;
    const { from, to } = timesOf(item);
    const isBedTaken = this.#directory.occupancies({ wardId, bed }, from).some((stay) => {
      const occupant = this.stateOf(stay.encounterId)?.record ?? {};
      return (
        Math.max(from, stay.from) < (stay.until ?? Infinity) &&
        stay.from <= to &&
        mayBePatientOf(occupant, address)
      );
    });
    if (encounterId || isBedTaken) return true;
    const { places } = this;
    return hasStay(item, this.#directory.load({ beds: [], numbers: numbersOfHeld(item) }, places));
  }

  #decide(encounterId: string, command: Command): Decision {
    const { now, policy, rota, options } = this;
    const known = this.#encounters.get(encounterId);
    const archive = known?.archive ?? Archive.empty(this.#originals);
    const newAlertId = options.newAlertId ?? defaultAlertId;
    const env = { now, policy, rota, upSince: -Infinity, silences: [...this.#silences.values()], newAlertId };
    const decision = decide(encounterId, known?.state, command, archive, env);
    const { state, changes } = decision;
    if (state === undefined) return decision;
    archive.absorb(changes);
    this.#encounters.set(encounterId, { state, archive });
    this.#directory.setRecord(state.record, known?.state.record);
    options.onCommand?.(encounterId, command);
    for (const item of changes.released) this.#held.push(item);
    for (const event of changes.events) {
      if (event.type === "alert" && event.alert.silence) {
        const told = silenceNotificationOf(event.alert);
        if (told) this.#silences.set(event.alert.id, told);
        else this.#silences.delete(event.alert.id);
      }
      options.onEvent?.(event);
    }
    return decision;
  }
}

function defaultAlertId(encounterId: string, ordinal: number): string {
  return `${encounterId}#${ordinal}`;
}
