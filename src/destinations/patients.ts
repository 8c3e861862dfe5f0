/** This is the only way by which a patient's record reaches a destination. */
import type { EncounterRecord } from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import { type Context, logBug } from "../engine/context.js";
import type { Engine } from "../engine/engine.js";
import type { Destination } from "./destination.js";
import type { Patient } from "./kind.js";

/** A page goes without the patient's details if they take longer than this to read. */
const READ_MS = 500;

export function patientFor({ patientName }: Destination, record: EncounterRecord): Patient {
  const { patientId, patientIds, visitIds, patientClass, site } = record;
  const personal = patientName && { name: record.patientName, birthDate: record.birthDate };
  return { patientId, patientIds, visitIds, patientClass, site, ...personal };
}

export class PatientReader {
  constructor(
    private readonly engine: Pick<Engine, "readStates">,
    private readonly context: Context,
  ) {}

  /** Returns undefined if the records cannot be read now. An unknown encounter is left out. */
  async readRecords(encounterIds: readonly string[]): Promise<Map<string, EncounterRecord> | undefined> {
    if (this.context.availability.degraded) return undefined;
    try {
      const states = await this.engine.readStates(encounterIds);
      return new Map([...states].map(([id, { record }]) => [id, record]));
    } catch (error) {
      if (!(error instanceof Refusal))
        logBug(this.context.log, error, "reading a patient for a destination failed");
      return undefined;
    }
  }

  /** Gives those of the patients that the destination needs, and that can be read at once. */
  async find(destination: Destination, encounterIds: readonly string[]): Promise<Map<string, Patient>> {
    if (!destination.needsPatient) return new Map();
    const records = await new Promise<Map<string, EncounterRecord> | undefined>((resolve) => {
      const timer = setTimeout(() => resolve(undefined), READ_MS);
      void this.readRecords(encounterIds)
        .then(resolve)
        .finally(() => clearTimeout(timer));
    });
    return new Map([...(records ?? [])].map(([id, record]) => [id, patientFor(destination, record)]));
  }
}
