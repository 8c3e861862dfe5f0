import { durationFromMs, type Encounter, MovementKind, type WardwatchClient } from "../../client/index.js";
import { requiredField, timestampOf } from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import { CommandError, EXIT } from "../errors.js";
import type { ReasonFlags, ServiceFlags } from "../flags.js";
import { printRow, printRows } from "../output.js";
import { ENCOUNTERS, MERGES, STAYS } from "./view.js";

interface PlaceFlags extends ReasonFlags {
  readonly ward: string;
  readonly bed?: string;
  readonly at?: number;
}

interface DetailFlags extends ReasonFlags {
  readonly patient?: string;
  readonly name?: string;
  readonly birthDate?: string;
  readonly pregnant?: boolean;
  readonly gaveBirthOn?: string;
}

/** Makes a change, and prints the encounter as it then is. */
export function changeAndPrintEncounter(
  flags: ServiceFlags,
  change: (client: WardwatchClient) => Promise<{ encounter?: Encounter }>,
): Promise<void> {
  return withClient(flags, async (client) =>
    printRow(flags.format, ENCOUNTERS, requiredField((await change(client)).encounter)),
  );
}

export function listStays(patientId: string, flags: ServiceFlags): Promise<void> {
  return withClient(flags, ({ encounters }) =>
    printRows(
      flags.format,
      STAYS,
      paged(
        (paging) => encounters.listEncounters({ patientId, ...paging }),
        (page) => page.encounters,
      ),
    ),
  );
}

export function admit(encounterId: string, flags: PlaceFlags & DetailFlags): Promise<void> {
  const { ward: wardId, bed, patient: patientId, birthDate, pregnant, gaveBirthOn, reason } = flags;
  const request = {
    encounterId,
    wardId,
    bed,
    patientId,
    patientName: flags.name,
    birthDate,
    pregnant,
    gaveBirthOn,
    at: timestampOf(flags.at),
    reason,
  };
  return changeAndPrintEncounter(flags, ({ encounters }) => encounters.admitEncounter(request));
}

export function update(encounterId: string, flags: DetailFlags): Promise<void> {
  const { patient: patientId, name: patientName, birthDate, pregnant, gaveBirthOn, reason } = flags;
  if ((patientId ?? patientName ?? birthDate ?? pregnant ?? gaveBirthOn) === undefined)
    throw new CommandError(
      "give --patient, --name, --birth-date, --pregnant, --no-pregnant or --gave-birth-on",
      EXIT.usage,
    );
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    encounters.updateEncounter({
      encounterId,
      patientId,
      patientName,
      birthDate,
      pregnant,
      gaveBirthOn,
      reason,
    }),
  );
}

export function transfer(encounterId: string, flags: PlaceFlags): Promise<void> {
  const { ward: wardId, bed, reason } = flags;
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    encounters.transferEncounter({ encounterId, wardId, bed, at: timestampOf(flags.at), reason }),
  );
}

export function discharge(
  encounterId: string,
  flags: ReasonFlags & { at?: number; undo?: boolean; died?: boolean },
): Promise<void> {
  const { reason } = flags;
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    flags.undo
      ? encounters.undoDischarge({ encounterId, reason })
      : encounters.dischargeEncounter({ encounterId, at: timestampOf(flags.at), died: flags.died, reason }),
  );
}

export function merge(
  prior: string,
  flags: ReasonFlags & { into: string; authority?: string; undo?: boolean },
): Promise<void> {
  const { into, authority, undo, reason, format } = flags;
  return withClient(flags, async ({ encounters }) => {
    const { unknownVisit } = await encounters.reportMovement({
      kind: undo ? MovementKind.UNMERGE : MovementKind.MERGE,
      patientId: into,
      registration: { patientIdentifiers: [{ value: into, authority }] },
      priorPatientId: prior,
      prior: { patientIdentifiers: [{ value: prior, authority }] },
      reason,
    });
    if (unknownVisit) throw new CommandError("those two patients have not been merged");
    await printRow(format, MERGES, { prior, into, merged: !undo });
  });
}

export function pause(encounterId: string, flags: ReasonFlags & { for?: number }): Promise<void> {
  const duration = flags.for === undefined ? undefined : durationFromMs(flags.for);
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    encounters.pauseMonitoring({ encounterId, duration, reason: flags.reason }),
  );
}

export function resume(encounterId: string, flags: ReasonFlags): Promise<void> {
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    encounters.resumeMonitoring({ encounterId, reason: flags.reason }),
  );
}

export function endMonitoring(encounterId: string, flags: ReasonFlags & { code?: string[] }): Promise<void> {
  return changeAndPrintEncounter(flags, ({ encounters }) =>
    encounters.endMonitoring({ encounterId, codes: flags.code, reason: flags.reason }),
  );
}

export function comfortCare(
  encounterId: string,
  flags: ReasonFlags & { mute?: string[]; review?: number; end?: boolean },
): Promise<void> {
  if (!flags.end && !flags.review) throw new CommandError("give --review, or --end", EXIT.usage);
  const request = {
    encounterId,
    mutedRules: flags.end ? [] : (flags.mute ?? ["all"]),
    reviewAt: timestampOf(flags.review),
    reason: flags.reason,
  };
  return changeAndPrintEncounter(flags, ({ encounters }) => encounters.setComfortCare(request));
}
