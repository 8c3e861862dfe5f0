/**
 * This file applies what a feed says of a person, and not of one visit: their numbers, name and birth date, a death, or a merge.
 * It goes to the stays that they have, and the directory keeps it for those to come.
 */

import {
  type Identified,
  identifiersOf,
  isSamePatient,
  numbersOf,
  withIdentifiers,
} from "../clinical/identifiers.js";
import { quote } from "../clinical/input.js";
import { DAY_MS } from "../clinical/time.js";
import type { Demographics, Sender, StaffCommand } from "../encounter/commands.js";
import { type EncounterRecord, SERVICE_ACTOR } from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import type { Hospital, PatientEntry } from "./hospital.js";
import type { Movement } from "./movement.js";
import { type Procedure, wait } from "./procedure.js";
import { bestMatches, isEntitled, isOnePatient } from "./recipient.js";

export interface StayCommand {
  readonly encounterId: string;
  readonly command: StaffCommand;
}

export type SenderAndReason = Sender & { readonly reason: string };

type MergeEntry = PatientEntry & { readonly prior: Identified };

function keyOf(who: Identified): string {
  const { authority = "", value = "" } =
    identifiersOf(who).find((each) => each.value === who.patientId) ?? {};
  return `${authority.toUpperCase()}|${value}`;
}

/** Returns every stay that answers to the patient's numbers, whoever is asking. */
export function* readStaysOf(hospital: Hospital, patient: Identified): Procedure<EncounterRecord[]> {
  const candidates = yield* wait(hospital.readEncountersOf(numbersOf(patient)));
  return candidates.filter((stay) => isSamePatient(stay, patient));
}

/** A stay whose patient a ward named for itself learns nothing while the patient is on another ward. */
function ownStays(
  stays: readonly EncounterRecord[],
  all: readonly EncounterRecord[],
  who: Identified,
): EncounterRecord[] {
  const entitled = stays.filter((stay) => isEntitled(stay, all, {}));
  const best = bestMatches(entitled, who);
  if (!isOnePatient(best, who)) {
    throw new Refusal(
      "precondition",
      `${quote(who.patientId ?? "")} is the number of more than one patient; give its assigning authority`,
    );
  }
  return entitled.filter((stay) => best.some((other) => isSamePatient(stay, other)));
}

export function* staysOfPatient(
  hospital: Hospital,
  who: Identified,
  { wards }: Sender,
): Procedure<EncounterRecord[]> {
  const stays = (yield* readStaysOf(hospital, who)).filter(({ wardId }) => wards?.includes(wardId) ?? true);
  return ownStays(stays, stays, who);
}

/** A death ends the stay. A later message that says that the patient is alive takes back one that an update reported. */
export function deathCommand(
  stay: EncounterRecord,
  movement: Movement,
  signed: SenderAndReason,
): StaffCommand | undefined {
  const { died, at, diedAt = at } = movement;
  const { deathReportedAt = Infinity, reopenedAt = -Infinity, admittedAt } = stay;
  if (died === false && at >= deathReportedAt) return { kind: "undo-discharge", asOf: at, ...signed };
  // Someone who was admitted well after the death is alive, whatever the message says.
  if (!died || stay.died || at < reopenedAt || diedAt < admittedAt - DAY_MS) return undefined;
  return {
    kind: "discharge",
    at: Math.max(Math.min(diedAt, at), admittedAt),
    died,
    reportedAt: at,
    ...signed,
  };
}

/** Returns undefined if the sender is limited to wards, and they have no such patient. */
export function* updatePatient(
  hospital: Hospital,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[] | undefined> {
  const { patientId, patientName, birthDate, at } = movement;
  if (!patientId) throw new Refusal("invalid", "patient_id: is required");
  const patient = { patientId, patientIds: identifiersOf(movement), patientName, birthDate };
  const stays = yield* staysOfPatient(hospital, movement, signed);
  if (signed.wards && stays.length === 0) return undefined;
  const key = keyOf(movement);
  const known = (yield* wait(hospital.readPatients(numbersOf(movement)))).find((entry) => entry.key === key);
  const isLate = known !== undefined && at < known.at;
  if (!signed.wards && !isLate) {
    const kept = { patientName: patientName ?? known?.patientName, birthDate: birthDate ?? known?.birthDate };
    yield* wait(hospital.writePatient({ key, at, ...patient, ...kept }));
  }
  const isRecent = ({ dischargedAt = Infinity, summary, deathReportedAt }: EncounterRecord): boolean =>
    at < dischargedAt + DAY_MS || summary.severity !== undefined || deathReportedAt !== undefined;
  return stays.filter(isRecent).flatMap((stay) => {
    // The message names no visit, so it cannot confirm that this one is the patient's.
    const ids = stay.patientNamedBy && !signed.wards ? { patientId: undefined, patientIds: undefined } : {};
    const update: StaffCommand = { kind: "update", ...patient, ...ids, ...signed };
    const commands = [
      isLate || !isNews(stay, { ...patient, ...ids }) ? undefined : update,
      deathCommand(stay, movement, signed),
    ];
    return commands.flatMap((command) => (command ? { encounterId: stay.id, command } : []));
  });
}

/** A feed may send its Patient with every reading, which must not fill the audit trail. */
function isNews(stay: EncounterRecord, { patientIds = [], patientName, birthDate }: Demographics): boolean {
  const known = identifiersOf(stay);
  return (
    withIdentifiers(known, patientIds) !== known ||
    (patientName ?? stay.patientName) !== stay.patientName ||
    (birthDate ?? stay.birthDate) !== stay.birthDate
  );
}

/** Returns the merge if the sender may make or undo one. */
function mergeOf(
  { prior, patientId, patientIds, patientName, birthDate, at }: Movement,
  { wards }: Sender,
): MergeEntry {
  if (wards) throw new Refusal("forbidden", "a merge needs a credential that is not limited to wards");
  if (!prior?.patientId || !patientId)
    throw new Refusal("invalid", "a merge needs the numbers of both patients");
  const survivor = { patientId, patientIds, patientName, birthDate };
  const key = `${keyOf(prior)} into ${keyOf(survivor)}`;
  return { key, at, prior: { patientId: prior.patientId, patientIds: prior.patientIds }, ...survivor };
}

export function* mergePatients(
  hospital: Hospital,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[]> {
  const entry = mergeOf(movement, signed);
  const known = (yield* wait(hospital.readPatients(numbersOf(entry)))).find(({ key }) => key === entry.key);
  // A merge that is sent again must not come back once it has been undone.
  const isResent = entry.at === known?.at && !movement.reason;
  if (known?.undoneAt !== undefined && (isResent || entry.at < known.undoneAt)) return [];
  const commands = yield* mergeCommands(hospital, entry, signed);
  if (entry.at >= (known?.at ?? -Infinity)) yield* wait(hospital.writePatient(entry));
  return commands;
}

/** A temporary number may be given out again, and one that was typed by mistake may be somebody's own. */
function reusesNumber({ admittedAt, birthDate }: EncounterRecord, merge: MergeEntry): boolean {
  return admittedAt > merge.at && Boolean(birthDate && merge.birthDate) && birthDate !== merge.birthDate;
}

function* mergeCommands(
  hospital: Hospital,
  entry: MergeEntry,
  signed: SenderAndReason,
): Procedure<StayCommand[]> {
  const { key, at, prior, patientId, patientIds, patientName, birthDate } = entry;
  const ofPrior = (yield* readStaysOf(hospital, prior)).filter((stay) => !reusesNumber(stay, entry));
  const ofSurvivor = yield* readStaysOf(hospital, entry);
  const all = [...ofPrior, ...ofSurvivor];
  const stays = [...ownStays(ofPrior, all, prior), ...ownStays(ofSurvivor, all, entry)];
  return [...new Map(stays.map((stay) => [stay.id, stay])).values()]
    .filter(
      ({ merges }) =>
        merges?.at(-1)?.key !== key && !merges?.some((known) => known.key === key && known.at >= at),
    )
    .map(({ id, patientNamedBy }) => {
      // A ward must not be able to read anyone's name by admitting their number.
      const survivor = { patientId, patientIds, ...(!patientNamedBy && { patientName, birthDate }) };
      return { encounterId: id, command: { kind: "merge", key, at, prior, survivor, ...signed } };
    });
}

/** The two patients may be given in either order. Returns undefined if they were never merged. */
export function* unmergePatients(
  hospital: Hospital,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[] | undefined> {
  const pair = mergeOf(movement, signed);
  const joins = ({ prior = {}, ...survivor }: PatientEntry, a: Identified, b: Identified): boolean =>
    isSamePatient(prior, a) && isSamePatient(survivor, b);
  const entries = (yield* wait(hospital.readPatients(numbersOf(pair)))).filter(
    (entry) => joins(entry, pair.prior, pair) || joins(entry, pair, pair.prior),
  );
  if (entries.length === 0) return undefined;
  const undone = entries.filter(({ at }) => at <= movement.at);
  for (const entry of undone)
    yield* wait(hospital.writePatient({ ...entry, undoneAt: Math.max(entry.undoneAt ?? 0, movement.at) }));
  const stays = yield* wait(hospital.readEncountersOf([...numbersOf(pair), ...numbersOf(pair.prior)]));
  return stays.flatMap(({ id, merges = [] }) => {
    const first = merges.find(({ key }) => undone.some((entry) => entry.key === key));
    return first ? { encounterId: id, command: { kind: "unmerge", key: first.key, ...signed } } : [];
  });
}

/**
 * Returns the next commands that bring a stay up to what the directory knows of its patient, or none once it
 * is complete. `tried` collects the merges that have been looked at.
 */
export function* completePatient(
  hospital: Hospital,
  stay: EncounterRecord,
  tried: Set<string>,
): Procedure<StayCommand[]> {
  const entries = (yield* wait(hospital.readPatients(numbersOf(stay)))).toSorted((a, b) => a.at - b.at);
  const signed = { actor: SERVICE_ACTOR, reason: "the directory already knew this of the patient" };
  for (const entry of entries) {
    const { key, prior, undoneAt } = entry;
    if (!prior || undoneAt !== undefined || tried.has(key) || stay.merges?.some((known) => known.key === key))
      continue;
    if (!isSamePatient(stay, prior) && !isSamePatient(stay, entry)) continue;
    tried.add(key);
    const commands = yield* unlessAmbiguous(mergeCommands(hospital, { ...entry, prior }, signed));
    const own = commands.filter(({ encounterId }) => encounterId === stay.id);
    if (own.length > 0) return own;
  }
  const people = entries.filter((entry) => !entry.prior && isSamePatient(stay, entry));
  const known = stay.patientNamedBy || !isOnePatient(people, stay) ? [] : people;
  const details = missingDetails(stay, known, yield* correctionsFor(hospital, stay));
  return details ? [{ encounterId: stay.id, command: { kind: "update", ...details, ...signed } }] : [];
}

/** The stay has been admitted by now, so an old merge that has become ambiguous must not fail the admission. */
function* unlessAmbiguous(commands: Procedure<StayCommand[]>): Procedure<StayCommand[]> {
  try {
    return yield* commands;
  } catch (error) {
    if (error instanceof Refusal && error.kind === "precondition") return [];
    throw error;
  }
}

type Correction = Pick<PatientEntry, "at" | "patientName" | "birthDate">;

/** Returns the names and birth dates that were corrected in the patient's other stays. "" is one that was cleared. */
function* correctionsFor(hospital: Hospital, stay: EncounterRecord): Procedure<Correction[]> {
  if (stay.patientName !== undefined && stay.birthDate !== undefined) return [];
  const others = (yield* readStaysOf(hospital, stay)).filter(({ id }) => id !== stay.id);
  if (!others.some(({ correctedAt }) => correctedAt) || !isOnePatient(others, stay)) return [];
  // By admitting a number, a ward must be able neither to read another ward's patient nor to write to them.
  const covers = ({ patientNamedBy }: EncounterRecord, { wardId }: EncounterRecord): boolean =>
    patientNamedBy?.wards.includes(wardId) ?? true;
  return others
    .filter((other) => covers(stay, other) && covers(other, stay))
    .flatMap((other) =>
      (["patientName", "birthDate"] as const).flatMap((key): Correction[] => {
        const at = other.correctedAt?.[key];
        return at === undefined ? [] : [{ at, [key]: other[key] ?? "" }];
      }),
    );
}

/** Returns what the stay lacks. The newest name or birth date is taken, whether it came from the feed or a correction. */
function missingDetails(
  stay: EncounterRecord,
  entries: readonly PatientEntry[],
  corrections: readonly Correction[],
): Demographics | undefined {
  const known = identifiersOf(stay);
  const patientIds = withIdentifiers(known, entries.flatMap(identifiersOf));
  const newestFirst = [...entries, ...corrections].sort((a, b) => a.at - b.at).reverse();
  const lacked = (key: "patientName" | "birthDate"): string | undefined =>
    stay[key] === undefined
      ? newestFirst.find((each) => each[key] !== undefined)?.[key] || undefined
      : undefined;
  const [patientName, birthDate] = [lacked("patientName"), lacked("birthDate")];
  if (patientIds === known && !patientName && !birthDate) return undefined;
  // Naming the patient would confirm a stay that a ward made for itself.
  return { ...(!stay.patientNamedBy && { patientId: stay.patientId, patientIds }), patientName, birthDate };
}
