import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import type { AddressInput } from "../../clinical/input.js";
import type { Steps } from "../../clinical/steps.js";
import { findScored } from "../terminology/codings.js";
import type { Message, Segment } from "./message.js";
import { whoAndWhere } from "./patient.js";
import { isDetail } from "./patient-details.js";

/** In these events a specimen comes before its orders. */
const SPECIMEN_FIRST = ["R22", "R23"];

/** The part of a message that is about one visit of one patient. */
export interface Visit {
  readonly address: AddressInput;
  /** Its PID and PV1, and each OBX that gives one of the patient's details. */
  readonly described: Segment[];
  readonly orders: Order[];
}

/** An OBR with its OBXs. The specimen may be described after them, so they are gathered before they are read. */
export interface Order {
  readonly address: AddressInput;
  readonly obr: Segment | undefined;
  readonly results: Segment[];
  /** These are its SPM segments. */
  readonly specimens: Segment[];
  /** This is the first NTE after its OBR or an OBX, which may say why a result is withdrawn. */
  readonly notes: Map<Segment | undefined, string>;
}

/** Names a message's source by its sending application and facility. */
export function sourceOf(message: Message | undefined): string {
  return [message?.header.get(3), message?.header.get(4)].filter((name) => name).join("@") || "hl7";
}

/** A bedside monitor may know only its bed. Its sender's name then stands for the ward, which the policy can map. */
function withSendersWard(address: AddressInput, pv1: Segment, sender: string): AddressInput {
  if (address.encounterId || address.patientId || address.wardId) return address;
  const bed = [pv1.get(3, 2), pv1.get(3, 3)].filter((part) => part).join("-");
  return bed ? { ...address, wardId: sender, bed } : address;
}

export function* visitsOf(message: Message, vocabulary: Vocabulary): Steps<Visit[]> {
  const { header, segments } = message;
  let visit: Visit = { address: {}, described: [], orders: [] };
  const visits = [visit];
  let pid: Segment | undefined;
  let order: Order | undefined;
  const isSpecimenFirst = SPECIMEN_FIRST.includes(header.get(9, 2).toUpperCase());
  let specimen: Segment | undefined;
  for (const segment of segments) {
    yield;
    if (segment.name === "PID" || segment.name === "PV1") {
      // A new PID is another patient, to whom the last one's visit must not carry over.
      if (segment.name === "PID") pid = segment;
      let address = whoAndWhere(pid, segment.name === "PV1" ? segment : undefined);
      if (address.encounterId) address = { ...address, bed: undefined };
      // A result that has only a placeholder is held under it, so that a critical one still pages.
      else if (!address.patientId && !address.bed)
        address = { ...address, patientId: pid?.get(3) || undefined };
      if (segment.name === "PV1") address = withSendersWard(address, segment, sourceOf(message));
      visit = { address, described: pid && pid !== segment ? [pid, segment] : [segment], orders: [] };
      visits.push(visit);
      order = undefined;
    } else if (segment.name === "OBX" && isDetail(segment) && !findScored(segment.codings(3), vocabulary)) {
      visit.described.push(segment);
      continue;
    } else if (segment.name === "NTE" && order) {
      const about = order.results.at(-1) ?? order.obr;
      order.notes.set(about, order.notes.get(about) || segment.get(3));
    } else if (segment.name === "SPM") {
      if (isSpecimenFirst) [specimen, order] = [segment, undefined];
      else order?.specimens.push(segment);
    } else if (segment.name === "OBR" || (segment.name === "OBX" && !order)) {
      const obr = segment.name === "OBR" ? segment : undefined;
      order = {
        address: visit.address,
        obr,
        results: [],
        specimens: specimen ? [specimen] : [],
        notes: new Map(),
      };
      visit.orders.push(order);
    }
    if (order && segment.name === "OBX") order.results.push(segment);
  }
  return visits;
}
