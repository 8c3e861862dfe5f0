/** Reads a birth date, pregnancy and a delivery from PID, PV1 and OBX segments. */
import { type PatientDetails, Problem } from "../../clinical/input.js";
import { checkDate, currentDetails, DETAIL_FIELDS, givenDetails } from "../../clinical/patient-details.js";
import { dayOf, findDetail, readDetail } from "../terminology/patient-details.js";
import { Fault } from "./fault.js";
import type { Segment } from "./message.js";
import { CODED_TYPES, WITH_RESULT } from "./obx-value.js";

/** This is the ambulatory status "pregnant", from HL7 table 0009. */
const PREGNANT = "B6";
/** Systems give an unidentified patient a birth date such as 19000101 or 19010101, whatever their age. */
const LATEST_PLACEHOLDER = "1901-01-01";

export function isDetail(obx: Segment): boolean {
  return findDetail(obx.codings(3)) !== undefined && WITH_RESULT.includes(obx.get(11).toUpperCase());
}

/**
 * Gives what holds at `at`, and adds each OBX that cannot be read to `faults`. A PID-7 that is not a whole,
 * past date is ignored, because systems fill it with a year or a placeholder when they do not know.
 */
export function readDetails(
  segments: readonly Segment[],
  at: number,
  faults: Fault[],
): PatientDetails | undefined {
  const details: PatientDetails = {};
  for (const segment of segments) {
    if (segment.name === "PID") {
      const birthDate = dayOf(segment.get(7));
      const isPlaceholder = birthDate !== undefined && birthDate <= LATEST_PLACEHOLDER;
      if (!isPlaceholder && !checkDate("PID-7", birthDate, at)) Object.assign(details, { birthDate });
    } else if (segment.name === "PV1") {
      if (segment.repetitions(15).some(([status]) => status === PREGNANT))
        Object.assign(details, { pregnant: true });
    } else {
      const read = readObx(segment, at);
      if (read instanceof Problem) faults.push(new Fault(segment, 5, read.reason, read.message));
      else Object.assign(details, givenDetails(read));
    }
  }
  return givenDetails(details);
}

function readObx(obx: Segment, at: number): PatientDetails | Problem {
  const detail = findDetail(obx.codings(3));
  if (detail === undefined) return {};
  const isCoded = CODED_TYPES.includes(obx.get(2).toUpperCase());
  const details = isCoded ? readDetail(detail, "", obx.codings(5)) : readDetail(detail, obx.get(5));
  if (details instanceof Problem) return details;
  const statedOn = dayOf(obx.get(14));
  return (
    checkDate(DETAIL_FIELDS[detail], details.birthDate ?? details.gaveBirthOn, at) ??
    currentDetails(details, statedOn ? Date.parse(statedOn) : at, at)
  );
}
