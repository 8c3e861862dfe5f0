/** Reads the movements of an ADT message. The events are those of HL7 table 0003. */

import { checkName } from "../../clinical/codes/check-input.js";
import type { AddressInput, PatientClass } from "../../clinical/input.js";
import { type PassedOver, passOver } from "../../clinical/passed-over.js";
import type { Movement, MovementKind } from "../../hospital/movement.js";
import { sentCode } from "../terminology/codings.js";
import { dayOf } from "../terminology/patient-details.js";
import { Fault } from "./fault.js";
import type { Message, Segment } from "./message.js";
import { patientIn, visitIn, whoAndWhere } from "./patient.js";
import { isDetail, readDetails } from "./patient-details.js";
import { isDateOnly, type MessageTimes, type TimeField } from "./times.js";

/** Any other event is accepted and counted. A24 is among them, because some systems link a baby to its mother with it. */
const EVENTS: Readonly<Record<MovementKind, readonly string[]>> = {
  admit: ["A01", "A04"],
  transfer: ["A02"],
  discharge: ["A03"],
  "change-class": ["A06", "A07"],
  update: ["A08"],
  "cancel-admit": ["A11"],
  "cancel-transfer": ["A12"],
  "cancel-discharge": ["A13"],
  swap: ["A17"],
  leave: ["A21", "A53"],
  return: ["A22", "A52"],
  "update-patient": ["A28", "A31"],
  merge: ["A18", "A30", "A34", "A36", "A39", "A40", "A43", "A46", "A47", "A48"],
  unmerge: ["A37"],
  "change-visit": ["A35", "A41", "A42", "A49", "A50"],
  "move-visit": ["A44", "A45"],
};

const KINDS = new Map(
  Object.entries(EVENTS).flatMap(([kind, events]) => events.map((event) => [event, kind as MovementKind])),
);

/** These may come with several patients, each with their own PID. */
const REPEATING: readonly MovementKind[] = ["swap", "merge", "change-visit", "move-visit"];
const MAX_PATIENTS = 100;

/** These are the discharge dispositions of HL7 table 0112 that mean "expired". */
const DIED = new Set(["20", "40", "41", "42"]);
/** Systems fill a date that they do not know with one such as 19000101. */
const LATEST_PLACEHOLDER = "1901-01-01";

export interface AdtReading {
  readonly movements?: Movement[];
  /** When the movements were entered, which may be long after they happened. */
  readonly recordedAt?: number | undefined;
  readonly faults: Fault[];
  readonly passedOver: PassedOver[];
}

export function readAdt(message: Message, event: string, times: MessageTimes): AdtReading {
  const { header, segments } = message;
  if (!/^[A-Z]\w\w$/.test(event))
    return {
      faults: [new Fault(header, 9, "invalid", "MSH-9 needs an event, as in ADT^A01", 201)],
      passedOver: [],
    };
  const kind = KINDS.get(event);
  if (kind === undefined) return { faults: [], passedOver: [passOver("not-read", `ADT^${event} messages`)] };

  const groups = REPEATING.includes(kind) ? byPatient(segments) : [segments];
  if (groups.length > MAX_PATIENTS || (kind === "swap" && groups.length < 2)) {
    const text = `ADT^${event} needs ${kind === "swap" ? "a PID and PV1 for each of two" : `at most ${MAX_PATIENTS}`} patients`;
    return { faults: [new Fault(header, 9, "invalid", text, 100)], passedOver: [] };
  }
  const reader = new MovementReader(message, event, times);
  const read = groups.flatMap((group) => reader.read(kind, group));
  const fault = read.find((each) => each instanceof Fault);
  // Half a swap would turn the other patient out of their bed.
  if (fault) return { faults: [fault], passedOver: [] };
  // Every update repeats the weight on admission, which would pass for a new one each time.
  const passedOver = segments
    .filter((each) => each.name === "OBX" && !isDetail(each))
    .map((obx) => passOver("not-read", "OBX segments of ADT messages", sentCode(obx.codings(3))));
  if (read.length === 0) passedOver.push(passOver("not-read", `ADT^${event} messages about other numbers`));
  const entered = times.first([[reader.evn, 2]]);
  const recordedAt = entered instanceof Fault ? undefined : entered;
  return { movements: read as Movement[], recordedAt, faults: reader.faults, passedOver };
}

function byPatient(segments: readonly Segment[]): Segment[][] {
  const groups: Segment[][] = [[]];
  for (const segment of segments) {
    if (segment.name === "PID" && segment.sequence > 1) groups.push([]);
    groups.at(-1)?.push(segment);
  }
  return groups;
}

function named(segments: readonly Segment[], wanted: string): Segment[] {
  return segments.filter(({ name }) => name === wanted);
}

class MovementReader {
  /** These cost only a detail, and not the movement. */
  readonly faults: Fault[] = [];
  readonly evn: Segment | undefined;

  constructor(
    private readonly message: Message,
    private readonly event: string,
    private readonly times: MessageTimes,
  ) {
    [this.evn] = named(message.segments, "EVN");
  }

  read(kind: MovementKind, segments: readonly Segment[]): (Movement | Fault)[] {
    const [pid, otherPid] = named(segments, "PID");
    const [mrgs, pv1s] = [named(segments, "MRG"), named(segments, "PV1")];
    // An A45 lists each visit that moves.
    const pairs = kind === "move-visit" && mrgs.length > 0 ? mrgs.slice(0, MAX_PATIENTS) : [mrgs[0]];
    return pairs.flatMap((mrg, index) => {
      const movement = this.#movementOf(kind, segments, pid, pv1s[index]);
      if (movement instanceof Fault) return movement;
      return this.#withPrior(movement, pid, mrg, kind === "unmerge" ? otherPid : undefined);
    });
  }

  #movementOf(
    kind: MovementKind,
    segments: readonly Segment[],
    pid: Segment | undefined,
    pv1: Segment | undefined,
  ): Movement | Fault {
    const sent = whoAndWhere(pid, pv1);
    const isOfPerson = kind === "update-patient" || kind === "merge" || kind === "unmerge";
    const fault = this.#check(kind, isOfPerson, sent, pid, pv1);
    if (fault) return fault;
    const patientClass = this.#classOf(sent, pv1);
    const at = this.#timeOf(kind, patientClass, pv1);
    if (at instanceof Fault) return at;
    const described = segments.filter(
      (each) => each === pid || each === pv1 || (each.name === "OBX" && isDetail(each)),
    );
    const { patientId, patientIds, patientName, visitIds } = sent;
    return {
      kind,
      ...(isOfPerson
        ? { patientId, patientIds, patientName, visitIds }
        : { ...sent, encounterId: sent.encounterId ?? visitIds?.[0]?.value, patientClass }),
      ...readDetails(described, at, this.faults),
      at,
      isOver: kind === "update" && pv1?.get(45) ? true : undefined,
      ...this.#deathOf(kind, pid, pv1),
      expectedBackAt: kind === "leave" ? this.#optionalTime(named(segments, "PV2")[0], 47) : undefined,
    };
  }

  #check(
    kind: MovementKind,
    isOfPerson: boolean,
    { encounterId, patientId, wardId, bed, site }: AddressInput,
    pid: Segment | undefined,
    pv1: Segment | undefined,
  ): Fault | undefined {
    const { header } = this.message;
    if (isOfPerson && !patientId)
      return new Fault(pid ?? header, pid && 3, "missing", "the message needs a patient in PID-3");
    if (!encounterId && !patientId && !pid?.get(18)) {
      const text = "the message needs a visit number in PV1-19 or a patient in PID-3";
      return new Fault(pv1 ?? header, pv1 && 19, "missing", text);
    }
    if ((kind === "transfer" || kind === "swap") && !wardId)
      return new Fault(pv1 ?? header, pv1 && 3, "missing", `a ${kind} needs the new ward in PV1-3`);
    const problem =
      checkName("PV1-19", encounterId) ??
      checkName("PID-3", patientId) ??
      [wardId, bed, site].map((name) => checkName("PV1-3", name)).find((found) => found);
    const segment = problem?.field === "PID-3" ? pid : pv1;
    return problem && new Fault(segment, Number(problem.field.slice(4)), problem.reason, problem.message);
  }

  /** A patient who is admitted or moved to a bed is watched, even if they are billed as an outpatient under observation. */
  #classOf({ patientClass }: AddressInput, pv1: Segment | undefined): PatientClass | undefined {
    if (this.event === "A06") return patientClass === "emergency" ? patientClass : "inpatient";
    if (this.event === "A07") return patientClass ?? "outpatient";
    const isPutToBed = (this.event === "A01" || this.event === "A02") && pv1?.get(3, 3);
    return patientClass === "outpatient" && isPutToBed ? "inpatient" : patientClass;
  }

  /** The time at which it happened is tried before the time at which it was recorded. A date alone is passed over. */
  #timeOf(
    kind: MovementKind,
    patientClass: PatientClass | undefined,
    pv1: Segment | undefined,
  ): number | Fault {
    // In the cancellation of a leave or a return, EVN-6 is the time of the cancelled event.
    const fields: TimeField[] = this.event === "A52" || this.event === "A53" ? [] : [[this.evn, 6]];
    // A pre-admission's PV1-44 is the time that is planned.
    if (kind === "admit" && patientClass !== "preadmission") fields.push([pv1, 44]);
    if (kind === "discharge") fields.push([pv1, 45]);
    fields.push([this.evn, 2]);
    return this.times.first(fields.filter(([segment, field]) => !isDateOnly(segment?.get(field) ?? "")));
  }

  #optionalTime(segment: Segment | undefined, position: number): number | undefined {
    const at = segment?.get(position) ? this.times.first([[segment, position]]) : undefined;
    return at instanceof Fault ? undefined : at;
  }

  #deathOf(
    kind: MovementKind,
    pid: Segment | undefined,
    pv1: Segment | undefined,
  ): Pick<Movement, "died" | "diedAt"> {
    const indicator = pid?.get(30).toUpperCase();
    const day = dayOf(pid?.get(29) ?? "") ?? "";
    const isDead = indicator === "Y" || (!indicator && day > LATEST_PLACEHOLDER);
    if (kind === "discharge") return { died: isDead || DIED.has(pv1?.get(36) ?? "") || undefined };
    if (kind !== "update" && kind !== "update-patient") return {};
    if (!isDead) return { died: indicator === "N" ? false : undefined };
    // A death on a day is taken at the end of it, which the movement's own time then bounds.
    const endOfDay = day > LATEST_PLACEHOLDER ? Date.parse(`${day}T23:59:59Z`) : undefined;
    return { died: true, diedAt: this.#optionalTime(pid, 29) ?? endOfDay };
  }

  /** An A37 names the other patient in a second PID. Every other event uses MRG. */
  #withPrior(
    movement: Movement,
    pid: Segment | undefined,
    mrg: Segment | undefined,
    otherPid: Segment | undefined,
  ): (Movement | Fault)[] {
    const { kind } = movement;
    // MRG-4 and MRG-2 go with PID-2 and PID-4, whose numbers are not the patient's if PID-3 has another.
    const position = mrg?.get(1) ? 1 : mrg?.get(4) && !(pid?.get(2) && pid.get(3)) ? 4 : pid?.get(4) ? 1 : 2;
    const patient = otherPid ? patientIn(otherPid, 3) : patientIn(mrg, position);
    const visitIds = visitIn([mrg, 5], [mrg, 3]);
    const problem = checkName("MRG-1", patient.patientId);
    if (problem) return [new Fault(mrg ?? otherPid, undefined, problem.reason, problem.message)];
    const missing = (field: number, what: string): Fault[] => [
      new Fault(
        mrg ?? { name: "MRG", sequence: 1, line: 1 },
        field,
        "missing",
        `the message needs the prior ${what} in MRG-${field}`,
      ),
    ];
    const withPrior = { ...movement, prior: { ...patient, visitIds } };
    if (kind === "change-visit")
      return visitIds ? [withPrior] : missing(5, "account in MRG-3, or the prior visit");
    if (kind === "change-class") return [visitIds ? withPrior : movement];
    if (kind !== "merge" && kind !== "unmerge" && kind !== "move-visit") return [movement];
    if (!patient.patientId) return mrg?.get(4) || mrg?.get(2) ? [] : missing(1, "patient");
    const isRenumbered = kind === "merge" && visitIds && movement.visitIds;
    return isRenumbered ? [withPrior, { ...withPrior, kind: "change-visit" }] : [withPrior];
  }
}
