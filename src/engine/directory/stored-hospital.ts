import { createHash } from "node:crypto";
import type { AddressInput } from "../../clinical/input.js";
import type { Command } from "../../encounter/commands.js";
import type { Decision } from "../../encounter/decide.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import type { Handover } from "../../encounter/follow-ups.js";
import { isRefusal } from "../../encounter/refusal.js";
import type { Bed, Occupancy } from "../../hospital/directory.js";
import type { HeldFilter, Hospital, PatientEntry } from "../../hospital/hospital.js";
import type { Places } from "../../hospital/places.js";
import type { AccessEntry, AccessLogStore } from "../access-store.js";
import type { Committer } from "../commit/committer.js";
import type { Clock } from "../context.js";
import type { StateCache } from "../state/state-cache.js";
import type { AddressStore } from "../store.js";
import type { DirectoryLoader } from "./directory-loader.js";
import type { HeldItemFiler } from "./held-item-filer.js";

export interface StoredHospitalParts {
  readonly committer: Pick<Committer, "submit">;
  readonly states: Pick<StateCache, "read">;
  readonly addresses: AddressStore;
  readonly directoryLoader: DirectoryLoader;
  readonly filer: HeldItemFiler;
  readonly accessLog: Pick<AccessLogStore, "write">;
  readonly clock: Clock;
  /** This asks for held items to be filed in the background. */
  readonly fileHeldSoon: () => void;
}

/** This is the hospital as PostgreSQL has it. */
export class StoredHospital implements Hospital {
  constructor(private readonly parts: StoredHospitalParts) {}

  now(): number {
    return this.parts.clock();
  }

  decide(encounterId: string, command: Command): Promise<Decision> {
    return this.parts.committer.submit(encounterId, command, true);
  }

  async readRecord(encounterId: string): Promise<EncounterRecord | undefined> {
    return (await this.parts.states.read([encounterId])).get(encounterId)?.state.record;
  }

  readOccupancies(bed: Bed, since: number): Promise<Occupancy[]> {
    return this.parts.addresses.readOccupancies([bed], since);
  }

  readEncountersOf(numbers: readonly string[]): Promise<EncounterRecord[]> {
    return this.parts.addresses.readEncountersOf(numbers);
  }

  readPatients(numbers: readonly string[]): Promise<PatientEntry[]> {
    return this.parts.addresses.readPatients(numbers);
  }

  writePatient(entry: PatientEntry): Promise<void> {
    return this.parts.addresses.writePatient(entry);
  }

  readPlaces(addresses: readonly AddressInput[]): Places | Promise<Places> {
    return this.parts.directoryLoader.placesFor(addresses);
  }

  async claimWard(wardId: string, site: string): Promise<Places> {
    await this.parts.addresses.claimWard(wardId, site);
    return this.parts.directoryLoader.refreshPlaces();
  }

  async logHandovers(handovers: readonly Handover[]): Promise<void> {
    if (handovers.length > 0)
      await this.parts.accessLog.write(handovers.map((handover) => toAccessEntry(handover, this.now())));
  }

  /** The command has been committed by now, so it must not be reported as refused if the items have to stay held. */
  async fileHeld(filter: HeldFilter): Promise<void> {
    try {
      await this.parts.filer.file(filter);
    } catch (error) {
      if (!isRefusal(error, "unavailable") && !isRefusal(error, "exhausted")) throw error;
      this.parts.fileHeldSoon();
    }
  }
}

/** The id is a digest, so that writing the same handover again adds nothing. PostgreSQL reads 32 hex digits as a UUID. */
function toAccessEntry(
  { kind, encounterId, actor, credential, occasion }: Handover,
  nowMs: number,
): AccessEntry {
  const id = createHash("sha256").update(`${kind}\n${encounterId}\n${occasion}`).digest("hex").slice(0, 32);
  return {
    id,
    kind,
    actor,
    credential,
    subject: encounterId,
    method: "",
    firstAtMs: nowMs,
    lastAtMs: nowMs,
    count: 1,
  };
}
