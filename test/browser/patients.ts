import { timestampFromDate, type WardwatchClient } from "../../src/client/index.js";

type Vitals = Record<string, number | string>;

/** NEWS2 0. */
export const WELL: Vitals = {
  RESP_RATE: 16,
  SPO2: 98,
  SUPPLEMENTAL_O2: "air",
  SYSTOLIC_BP: 124,
  HEART_RATE: 72,
  ACVPU: "A",
  TEMPERATURE: 36.8,
};
/** NEWS2 2, and no alert. */
export const OFF_COLOUR: Vitals = { ...WELL, SPO2: 95, HEART_RATE: 95 };
/** NEWS2 5: one warning. */
export const UNWELL: Vitals = { ...WELL, RESP_RATE: 22, SPO2: 94, HEART_RATE: 115 };
/** NEWS2 8: one critical alert. */
export const ILL: Vitals = { ...UNWELL, SPO2: 92, SUPPLEMENTAL_O2: "oxygen" };

export function observationsOf(encounterId: string, vitals: Vitals, minutesAgo = 0) {
  const observedAt = timestampFromDate(new Date(Date.now() - minutesAgo * 60_000));
  return Object.entries(vitals).map(([code, value]) => ({
    encounterId,
    code,
    observedAt,
    result: typeof value === "number" ? { case: "value" as const, value } : { case: "text" as const, value },
  }));
}

export async function chart(client: WardwatchClient, encounterId: string, vitals: Vitals, minutesAgo = 0) {
  const { rejections } = await client.ingest({
    observations: observationsOf(encounterId, vitals, minutesAgo),
  });
  if (rejections.length > 0) throw new Error(rejections[0]!.message);
}

/** Admits each patient to the next bed. Their sets are 40 minutes old, so that the next makes no trend. */
export async function fillWard(client: WardwatchClient, wardId: string, patients: Record<string, Vitals>) {
  for (const [index, [encounterId, vitals]] of Object.entries(patients).entries()) {
    await client.encounters.admitEncounter({ encounterId, wardId, bed: `${index + 1}` });
    await chart(client, encounterId, vitals, 40);
  }
}
