/** Works out what oxygen a patient is being given, from the four codes that tell of it. */

import { highest } from "../clinical/chart/newest.js";
import { meansOxygen, newestOxygenReading } from "../clinical/chart/oxygen.js";
import type { Instant } from "../clinical/chart/tracker.js";
import { type Code, O2_DEVICES } from "../clinical/codes/codes.js";
import type { Reading } from "../clinical/reading.js";
import { MINUTE_MS } from "../clinical/time.js";

/** A flow and an FiO2 that are charted this close together describe the same delivery. */
const SAME_DELIVERY_MS = 10 * MINUTE_MS;

type Device = (typeof O2_DEVICES)[number];

/** The flow of these says nothing of how much oxygen is breathed. */
const FIXED_FIO2_DEVICES: readonly Device[] = ["Venturi", "high-flow", "ventilator"];

/** A reservoir mask needs this many L/min to keep its bag full, so it is an amount even with no flow charted. */
const LEAST_RESERVOIR_FLOW = 10;

export interface OxygenDelivery {
  readonly at: number;
  readonly onOxygen: boolean;
  /** Each of these three stands until it is charted again, the patient is on air, or the device changes. */
  readonly device?: Reading | undefined;
  readonly flow?: Reading | undefined;
  readonly fio2?: Reading | undefined;
  /** This is the newest reading that tells air from oxygen. */
  readonly newest: Reading;
}

export function nextDelivery(last: OxygenDelivery | undefined, instant: Instant): OxygenDelivery {
  const { at, charted } = instant;
  const newest = newestOxygenReading(instant) as Reading;
  if (!meansOxygen(newest)) return { at, onOxygen: false, newest };
  const chartedNow = (code: Code): Reading | undefined => {
    const reading = highest(charted[code]);
    return reading?.at === at && meansOxygen(reading) ? reading : undefined;
  };
  const [device, flow, fio2] = [chartedNow("O2_DEVICE"), chartedNow("O2_FLOW"), chartedNow("FIO2")];
  const isNewAmount =
    Boolean(flow ?? fio2) || (device !== undefined && device.value !== (last?.device ?? device).value);
  const kept = (earlier: Reading | undefined): Reading | undefined =>
    earlier && (!isNewAmount || at - earlier.at < SAME_DELIVERY_MS) ? earlier : undefined;
  // A Venturi mask runs at the flow printed on it, so a higher flow with no FiO2 means another mask.
  const isNewMask =
    last !== undefined &&
    deviceOf(last) === "Venturi" &&
    !fio2 &&
    (flow?.value ?? 0) > (last.flow?.value ?? 0);
  return {
    at,
    onOxygen: true,
    device: device ?? (isNewMask ? kept(last.device) : last?.device),
    flow: flow ?? kept(last?.flow),
    fio2: fio2 ?? kept(last?.fio2),
    newest,
  };
}

export function deviceOf({ device }: OxygenDelivery): Device | undefined {
  return device && O2_DEVICES[device.value];
}

/** Returns the reading that says how much oxygen is given. The FiO2 is preferred to the flow. */
export function amountOf(delivery: OxygenDelivery): Reading | undefined {
  const { fio2, flow, device } = delivery;
  const name = deviceOf(delivery);
  if (fio2 || FIXED_FIO2_DEVICES.includes(name as Device)) return fio2;
  return flow ?? (name === "reservoir mask" ? device : undefined);
}

/** Returns the FiO2 or the flow that an amount stands for. */
export function figureOf({ code, value }: Reading): number {
  return code === "O2_DEVICE" ? LEAST_RESERVOIR_FLOW : value;
}

export function readingsOfDelivery({ device, flow, fio2, newest }: OxygenDelivery): Reading[] {
  const readings = [device, flow, fio2].flatMap((reading) => reading ?? []);
  // A chart that has been through JSON holds copies, so the same reading may be two objects.
  const hasNewest = readings.some(({ code, at }) => code === newest.code && at === newest.at);
  return hasNewest ? readings : [...readings, newest];
}
