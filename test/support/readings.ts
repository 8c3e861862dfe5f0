import { timestampFromMs } from "@bufbuild/protobuf/wkt";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const NORMAL = {
  RESP_RATE: 16,
  SPO2: 97,
  SUPPLEMENTAL_O2: 0,
  SYSTOLIC_BP: 120,
  HEART_RATE: 70,
  ACVPU: "A",
  TEMPERATURE: 37,
};

type Address = string | { encounterId?: string; wardId?: string; bed?: string; patientId?: string };

function addressOf(address: Address) {
  return typeof address === "string" ? { encounterId: address } : address;
}

/** Observation messages of one instant. */
export function readings(address: Address, at: number, values: Record<string, number | string>, extra = {}) {
  return Object.entries(values).map(([code, value]) => ({
    ...addressOf(address),
    code,
    observedAt: timestampFromMs(at),
    result: typeof value === "number" ? { case: "value" as const, value } : { case: "text" as const, value },
    ...extra,
  }));
}

export function normalSet(address: Address, at: number, changes: Record<string, number | string> = {}) {
  return readings(address, at, { ...NORMAL, ...changes });
}

/** A series at 10 Hz that holds one value, or follows a function of the second. */
export function samples(
  address: Address,
  code: string,
  start: number,
  seconds: number,
  value: number | ((second: number) => number),
) {
  const values = Array.from({ length: seconds * 10 }, (_, index) =>
    typeof value === "number" ? value : value(index / 10),
  );
  return {
    ...addressOf(address),
    code,
    source: "monitor",
    start: timestampFromMs(start),
    period: { nanos: 100_000_000 },
    values,
  };
}
