import type { Coding } from "../../clinical/codes/coding.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { type Correction, type ObservationInput, Problem, quote } from "../../clinical/input.js";
import { type PassedOver, passOver, type SentAs } from "../../clinical/passed-over.js";
import type { Steps } from "../../clinical/steps.js";
import { findScored, type Scored, sentCode, unscored } from "../terminology/codings.js";
import { deviceCodeOf, signalOf } from "../terminology/devices.js";
import { isPlaceholderResult, nameResult, nameRetraction, type SentResult } from "../terminology/results.js";
import {
  type Blood,
  bloodOf,
  dependsOnBlood,
  isSpecimenResult,
  notArterial,
} from "../terminology/specimen.js";
import { checkHiddenCritical, withdraws } from "../terminology/withdrawal.js";
import { Fault, type Place, rejectionFault } from "./fault.js";
import type { Segment } from "./message.js";
import { obxText, obxUnit, readObxValue, WAVEFORM_TYPES, WITH_RESULT } from "./obx-value.js";
import type { Order } from "./orders.js";
import {
  CORRECTED,
  flagsOf,
  isCancelled,
  ofMonitor,
  provenanceOf,
  statusOf,
  WITHOUT_RESULT,
  withdrawalOf,
} from "./result-status.js";
import type { MessageTimes, TimeField } from "./times.js";
import { isOwnScore } from "./write-scores.js";

/** A device's flags in OBX-8 for a number that is not the patient's. A questionable one is kept. */
const NOT_GENUINE = ["INV", "NAV", "NI", "OFF", "CAL", "TEST", "DEMO"];
/** The specimen roles of HL7 table 0369 in which an analyser is being checked. */
const CONTROL_ROLES = ["B", "C", "E", "F", "O", "Q", "V"];
/** PCD-01 nests a metric under a channel, a device and a system, and may add a facet. */
const MAX_CONTAINMENT_DEPTH = 6;

export interface Hl7Item {
  readonly place: Place;
  readonly input: ObservationInput;
}

export interface Results {
  readonly items: Hl7Item[];
  /** A bad OBX leaves the others in `items`. */
  readonly faults: Fault[];
  /** One for each OBX that is not scored. */
  readonly passedOver: PassedOver[];
}

/** All of a message's orders share this. */
export interface MessageContext {
  readonly sender: string;
  readonly issuedAt: number | undefined;
  readonly isFromDevice: boolean;
  /** This counts the results so far of each signal and instant. */
  readonly signals: Map<string, number>;
}

/** This class turns the OBX segments of one order into readings. */
export class OrderReader {
  /** The OBXs so far that give a time and no value, by their place in the containment tree (OBX-4). */
  readonly #timedParents = new Map<string, Segment>();
  readonly #occurrences = new Map<string, number>();
  #blood: Blood | undefined | null = null;

  constructor(
    private readonly order: Order,
    private readonly context: MessageContext,
    private readonly times: MessageTimes,
    private readonly vocabulary: Vocabulary,
    private readonly results: Results,
  ) {}

  *read(): Steps<void> {
    // Panels share order numbers, so withdrawing by the number could take back another panel's critical result.
    if (this.order.results.length === 0 && isCancelled(this.order.obr))
      this.results.passedOver.push(passOver("no-result", "cancelled orders that list no result"));
    for (const obx of this.order.results) {
      if (obx.get(14) && !obx.has(5)) this.#timedParents.set(obx.get(4).replace(/(?:\.0){1,5}$/, ""), obx);
      const outcome = this.#readResult(obx);
      if (outcome instanceof Fault) this.results.faults.push(outcome);
      else if (!Array.isArray(outcome)) this.results.passedOver.push(outcome);
      else for (const input of outcome) this.results.items.push({ place: obx, input });
      yield;
    }
  }

  #readResult(obx: Segment): ObservationInput[] | Fault | PassedOver {
    if (isOwnScore(obx, this.order.obr)) return passOver("not-scored", "scores that Wardwatch wrote");
    const codings = obx.codings(3);
    const scored = findScored(codings, this.vocabulary);
    const status = statusOf(obx);
    if (WAVEFORM_TYPES.includes(obx.get(2).toUpperCase()))
      return passOver("not-read", "waveforms", sentCode(codings));
    const channel = deviceCodeOf(codings);
    const isMonitors = channel !== undefined || this.context.isFromDevice;
    const isCancellable = scored?.meaning.definition.kind === "lab" || (!isMonitors && obx.has(5));
    const withdrawal = withdrawalOf(obx, this.order.obr, isCancellable);
    if (!scored) {
      // A monitor's message has an OBX with no value for each of its devices and channels.
      if (!obx.has(5) && !withdrawal)
        return passOver("no-result", "results with no value", sentCode(codings));
      if (isSpecimenResult(codings)) return passOver("not-scored", "specimen types", sentCode(codings));
      return unscored(codings, this.#sentValue(obx));
    }
    const ofOtherBlood =
      dependsOnBlood(scored) && notArterial(scored, codings, this.#bloodSampled(), this.#sentValue(obx));
    if (ofOtherBlood) return ofOtherBlood;
    if (!withdrawal && WITHOUT_RESULT.includes(status))
      return passOver("no-result", `results with status ${status}`, sentCode(codings));
    if (!withdrawal && !WITH_RESULT.includes(status))
      return new Fault(obx, 11, "invalid", `OBX-11 ${quote(status)} is not a result status`, 103);

    const id = this.#idOf(obx, scored);
    const value = readObxValue(obx, scored, this.vocabulary);
    const lack = this.#lackOf(obx, scored, value);
    const hidden =
      !withdrawal &&
      lack?.reason !== "not-genuine" &&
      !(value instanceof Fault) &&
      checkHiddenCritical(value, flagsOf(obx), scored, this.vocabulary);
    if (hidden) return rejectionFault(obx, hidden);
    const isCorrected = CORRECTED.includes(status);
    const mayWithdraw = (isCorrected || (status === "F" && id !== undefined)) && !(value instanceof Fault);
    const isRetracted =
      withdrawal !== undefined ||
      (mayWithdraw && withdraws(value, isCorrected, scored, this.vocabulary)) ||
      (isCorrected && lack !== undefined && (lack.reason === "no-result" || !obx.has(5)));
    if (lack && !isRetracted) return { ...lack, ...sentCode(codings) };

    const named = isRetracted
      ? nameRetraction(scored, obxText(obx))
      : value instanceof Fault
        ? value
        : nameResult(scored, value);
    if (named instanceof Problem) return named instanceof Fault ? named : rejectionFault(obx, named);
    const { address } = this.order;
    if (!address.encounterId && !address.patientId && !address.bed) {
      return new Fault(
        obx,
        undefined,
        "missing",
        "a result needs a visit in PV1-19, a ward and bed in PV1-3, or a patient in PID-3",
      );
    }
    const observedAt = this.times.first(this.#timeFields(obx, scored));
    if (observedAt instanceof Fault) return observedAt;
    const correction: Correction | undefined = isRetracted
      ? "retracted"
      : isCorrected || id
        ? "amended"
        : undefined;
    const { sender, issuedAt } = this.context;
    // A monitor gives several pulses and pressures at one instant, and deleting one must leave the others.
    const source = channel ? `${sender}/${channel}` : sender;
    let provenance = provenanceOf(obx, issuedAt);
    if (isMonitors && scored.meaning.definition.continuous)
      provenance = ofMonitor(provenance, obx, this.order.obr, this.#signalOf(scored, codings, observedAt));
    if (isRetracted || isCorrected)
      provenance = { ...provenance, reason: this.#reasonOf(obx, withdrawal, isRetracted) };
    // V8 is ten times slower to add keys after a leading spread.
    return named.map((result) => ({ observedAt, id, source, correction, provenance, ...address, ...result }));
  }

  /** Two probes can send one code at one instant, and neither must hide the other. */
  #signalOf(scored: Scored, codings: readonly Coding[], at: number): string | undefined {
    const signal = signalOf(this.context.sender, scored, codings);
    const occurrence = signal && count(this.context.signals, `${signal} ${at}`);
    return occurrence && occurrence > 1 ? `${signal}/${occurrence}` : signal;
  }

  #reasonOf(obx: Segment, withdrawal: string | undefined, isRetracted: boolean): string {
    const words = isRetracted && /^\D*\p{L}\D*$/u.test(obxText(obx)) && obxText(obx);
    const { notes, obr } = this.order;
    return [withdrawal, words, notes.get(obx) ?? notes.get(obr)].filter(Boolean).join(": ");
  }

  #sentValue(obx: Segment): SentAs {
    return { unit: obxUnit(obx, "", this.vocabulary), value: obxText(obx), place: obx.line };
  }

  /** Says why a result with a scored code gives no reading. */
  #lackOf(obx: Segment, scored: Scored, value: SentResult | Fault): PassedOver | undefined {
    const flag = flagsOf(obx).find((each) => NOT_GENUINE.includes(each));
    if (flag) return passOver("not-genuine", `results flagged ${flag}`);
    const { obr, specimens } = this.order;
    const roles = [obr?.get(15, 7) ?? "", ...specimens.map((spm) => spm.get(11))];
    if (roles.some((role) => CONTROL_ROLES.includes(role)))
      return passOver("not-genuine", "results of control specimens");
    if (value instanceof Fault) return undefined;
    if (isPlaceholderResult(value, scored, this.vocabulary)) return passOver("no-result", "placeholders");
    const isEmpty = value.value === undefined && value.text === undefined;
    return isEmpty && !scored.finding ? passOver("no-result", "results with no value") : undefined;
  }

  /** What is said of the specimen outranks the name of the panel that was ordered. */
  #bloodSampled(): Blood | undefined {
    if (this.#blood !== null) return this.#blood;
    const { obr, specimens, results } = this.order;
    const described = [
      ...specimens.flatMap((spm) => [...spm.codings(4), { display: spm.get(4, 9) }]),
      { code: obr?.get(15), display: `${obr?.get(15, 2)} ${obr?.get(15, 3)}` },
      ...results.flatMap((obx) => (isSpecimenResult(obx.codings(3)) ? obx.codings(5) : [])),
    ];
    this.#blood = bloodOf(described) ?? bloodOf(obr?.codings(4) ?? []);
    return this.#blood;
  }

  /**
   * A metric with no time takes that of its nearest parent, and then the order's. An analyser may give a sample's
   * time on its first result alone, but a monitor's first result can be an old cuff pressure.
   */
  #timeFields(obx: Segment, { meaning }: Scored): TimeField[] {
    const ofSample = meaning.definition.kind === "lab" ? this.order.results[0] : undefined;
    const path = obx.get(4).split(".", MAX_CONTAINMENT_DEPTH);
    const parents = path.slice(1).map((_, up) => this.#timedParents.get(path.slice(0, -1 - up).join(".")));
    return [
      [obx, 14],
      ...parents.map((parent): TimeField => [parent, 14]),
      [this.order.obr, 7],
      [ofSample, 14],
    ];
  }

  /**
   * A laboratory's order number names one specimen's results from preliminary to corrected. Monitors
   * and charts reuse theirs, so a vital sign is known by its code and time.
   */
  #idOf(obx: Segment, { meaning }: Scored): string | undefined {
    const { obr } = this.order;
    if (meaning.definition.kind !== "lab" || !obr?.get(3) || !obr.get(7)) return undefined;
    const id = [obr.get(3), obr.get(7), obx.get(3), obx.get(4)].join("/");
    const occurrence = count(this.#occurrences, id);
    return occurrence > 1 ? `${id}/${occurrence}` : id;
  }
}

function count(counts: Map<string, number>, key: string): number {
  const occurrence = (counts.get(key) ?? 0) + 1;
  counts.set(key, occurrence);
  return occurrence;
}
