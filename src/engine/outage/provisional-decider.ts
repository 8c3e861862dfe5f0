import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { mayBePatientOf } from "../../clinical/identifiers.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type { Environment } from "../../encounter/draft.js";
import { newRecord } from "../../encounter/encounter-record.js";
import { settingsOf } from "../../encounter/patient-settings.js";
import { derive, type EncounterState } from "../../encounter/state.js";
import type { BatchSender, Entry } from "../../hospital/batch.js";
import { Directory } from "../../hospital/directory.js";
import { addressesOf, type ObserveEntries, route } from "../../hospital/routing.js";
import type { Rota } from "../../rota/rota.js";
import { byEncounter } from "../by-encounter.js";
import { type Context, logBug } from "../context.js";
import type { DirectoryLoader } from "../directory/directory-loader.js";
import type { EventLog } from "../log/event-log.js";
import type { Policies } from "../policies.js";
import type { Snapshots, StampedState } from "../state/snapshots.js";
import { MAX_ENCOUNTERS_IN_MEMORY, type StateCache } from "../state/state-cache.js";
import type { EncounterLocations } from "./encounter-locations.js";
import { ProvisionalEncounter, REDUCED_RETENTION, USUAL_RETENTION } from "./provisional-encounter.js";

/**
 * These are in the units of `ProvisionalEncounter.size`. Past the first, each encounter keeps less, so
 * that none has to be dropped.
 */
const REDUCE_RETENTION_FROM = 2_000_000;
const MAX_TOTAL_SIZE = 25_000_000;

export interface ProvisionalDeciderParts {
  readonly directoryLoader: DirectoryLoader;
  readonly locations: EncounterLocations;
  readonly eventLog: EventLog;
  readonly policies: Policies;
  readonly rota: () => Rota;
  readonly snapshots: Snapshots;
  readonly states: StateCache;
}

export type OnCriticalEvents = (
  encounterId: string,
  events: readonly AlertEvent[],
  encounter: ProvisionalEncounter,
) => void;

/** This class runs the usual decision on readings that could not be stored, using whatever state is at hand. */
export class ProvisionalDecider {
  readonly #encounters = new LRUCache<string, ProvisionalEncounter>({
    max: MAX_ENCOUNTERS_IN_MEMORY,
    maxSize: MAX_TOTAL_SIZE,
    sizeCalculation: (encounter) => encounter.size,
  });

  constructor(
    private readonly parts: ProvisionalDeciderParts,
    private readonly context: Context,
  ) {}

  forget(encounterId: string): void {
    this.#encounters.delete(encounterId);
  }

  forgetAll(): void {
    if (this.#encounters.size > 0) this.#encounters.clear();
  }

  async decide(
    entries: readonly Entry[],
    sender: BatchSender,
    onCriticalEvents: OnCriticalEvents,
  ): Promise<void> {
    const commands = this.#route(entries, sender);
    const missing = [...commands.keys()].filter((id) => this.#encounterOf(id) === undefined);
    const snapshots = missing.length > 0 ? await this.parts.snapshots.readUnchecked(missing) : undefined;
    const openAlerts = snapshots && byEncounter(this.parts.eventLog.openAlerts());
    const env: Environment = {
      now: this.context.clock(),
      policy: this.parts.policies.current,
      rota: this.parts.rota(),
      upSince: this.context.clock(),
      silences: [],
      newAlertId: () => randomUUID(),
    };
    const retention =
      this.#encounters.calculatedSize < REDUCE_RETENTION_FROM ? USUAL_RETENTION : REDUCED_RETENTION;
    for (const [id, command] of commands) {
      try {
        const encounter =
          this.#encounterOf(id) ??
          new ProvisionalEncounter(
            this.#stateAtHand(id, snapshots?.get(id), openAlerts?.get(id) ?? [], env),
            this.#baseStampsOf(id),
          );
        const events = encounter.decide(command, sender, env, retention);
        // The cache measures an entry only when it is new.
        this.#encounters.delete(id);
        this.#encounters.set(id, encounter);
        if (events.length > 0) onCriticalEvents(id, events, encounter);
      } catch (error) {
        logBug(this.context.log, error, "judging without PostgreSQL failed");
      }
    }
  }

  #encounterOf(id: string): ProvisionalEncounter | undefined {
    const encounter = this.#encounters.get(id);
    return encounter?.baseStamps === this.#baseStampsOf(id) ? encounter : undefined;
  }

  #baseStampsOf(id: string): string {
    return `${this.parts.locations.of(id)?.stamp} ${this.parts.states.lastKnown(id)?.stamp}`;
  }

  /**
   * A bed or a patient id that leads to no known encounter is treated as an encounter of its own, so
   * that someone is still alerted.
   */
  #route(entries: readonly Entry[], sender: BatchSender): Map<string, ObserveEntries> {
    const { directoryLoader, locations } = this.parts;
    const { places } = directoryLoader;
    const { beds, numbers } = addressesOf(entries, places);
    const directory = new Directory(
      beds.flatMap(({ wardId, bed }) => [
        { encounterId: `bed ${bed} of ${wardId}`, wardId, bed, from: -Infinity },
        ...locations.directory.occupancies({ wardId, bed }),
        ...[directoryLoader.cachedOccupant({ wardId, bed }) ?? []].flat(),
      ]),
      locations.directory.encountersWith(numbers),
      places,
    );
    const { commands, unmatched } = route(entries, sender, directory);
    const unclear = unmatched.flatMap(({ entry, problem }) => (problem.field === "id" ? [] : entry));
    // The decision would refuse a reading that names another patient than its encounter's, and nobody would be paged.
    for (const [id, command] of commands) {
      const isOwn = ({ address }: Entry): boolean => mayBePatientOf(locations.of(id) ?? {}, address);
      unclear.push(...command.observations.filter((entry) => !isOwn(entry)));
      commands.set(id, { ...command, observations: command.observations.filter(isOwn) });
    }
    for (const entry of unclear) {
      // A ward must not take the stand-in that holds other senders' readings of the patient.
      const id = `patient ${entry.address.patientId}${sender.wards ? ` of ${sender.wards.join(", ")}` : ""}`;
      const command = commands.get(id) ?? { kind: "observe", ...sender, observations: [], series: [] };
      commands.set(id, command);
      if ("series" in entry) command.series.push(entry);
      else command.observations.push(entry);
    }
    return commands;
  }

  /** The event log, as far as it was read, tells which copy is the latest, which alerts are open and where the patient is. */
  #stateAtHand(
    id: string,
    snapshot: StampedState | undefined,
    alerts: EncounterState["alerts"],
    { now, policy }: Environment,
  ): EncounterState {
    const { locations, states } = this.parts;
    const known = locations.of(id);
    const isLatest = ({ stamp, state: { record } }: StampedState): boolean =>
      known?.changedAt === undefined
        ? record.decidedAt >= locations.readAt
        : stamp === known.stamp || record.decidedAt > known.changedAt;
    const hasNoClosedAlert = ({ state }: StampedState): boolean =>
      state.alerts.every((held) => held.closed || alerts.some((open) => open.id === held.id));
    const memory = states.lastKnown(id);
    const [latest] = [memory, snapshot]
      .flatMap((copy) => (copy && isLatest(copy) ? [copy.state] : []))
      .sort((a, b) => b.record.decidedAt - a.record.decidedAt);
    if (latest) return { ...latest, alerts };

    const copy = memory && hasNoClosedAlert(memory) ? memory : undefined;
    const record = { ...(copy?.state.record ?? newRecord(id, now)) };
    record.wardId = known?.wardId ?? record.wardId;
    record.bed = known?.bed ?? record.bed;
    record.patientId ||= known?.patientId ?? "";
    record.patientIds = known?.patientIds ?? record.patientIds;
    const derived = copy?.state.derived ?? derive([], settingsOf(record, policy, now));
    return { record, alerts, derived };
  }
}
