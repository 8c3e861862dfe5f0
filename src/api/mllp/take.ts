/** Applies an HL7 v2 message to the record, whether it has just arrived or an admin submits it again. */
import { isTransient, Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import { type Receipt, UNKNOWN_VISIT } from "../../engine/feeds/feeds.js";
import type { FeedMessage } from "../../engine/feeds/store.js";
import { MAX_ITEMS_PER_BATCH } from "../../engine/intake.js";
import { Fault, rejectionFault } from "../../formats/hl7/fault.js";
import type { Hl7Item } from "../../formats/hl7/order-reader.js";
import { sourceOf } from "../../formats/hl7/orders.js";
import type { Hl7Reading } from "../../formats/hl7/read-message.js";
import { type BatchSender, countItems, noItems } from "../../hospital/batch.js";

export interface Hl7Receipt extends Receipt {
  readonly faults: readonly Fault[];
  /** These tell of results and movements that are held. */
  readonly warnings: readonly Fault[];
}

const HELD_FOR_LOCK = new Fault(
  undefined,
  undefined,
  "locked",
  "another PostgreSQL session has locked this patient's record; the movement is held until the lock ends",
  207,
);

/** It throws only if sending the same message again might succeed. */
export async function takeHl7(
  engine: Engine,
  message: FeedMessage,
  reading: Hl7Reading,
  sender: BatchSender,
): Promise<Hl7Receipt> {
  try {
    return await take(engine, message, reading, sender);
  } catch (error) {
    if (!(error instanceof Refusal) || isTransient(error)) throw error;
    const { items, faults, movements = [], passedOver } = reading;
    const reason = error.kind === "invalid" ? "invalid" : "conflict";
    const fault = new Fault(undefined, undefined, reason, error.message, 207);
    noteFaults(engine, reading, [fault]);
    const refused = items.length + faults.length + movements.length;
    return {
      items: { ...noItems(), refused, passedOver: passedOver.length },
      faults: [fault],
      warnings: [],
      passedOver,
    };
  }
}

async function take(
  engine: Engine,
  message: FeedMessage,
  reading: Hl7Reading,
  sender: BatchSender,
): Promise<Hl7Receipt> {
  const { items, faults, movements = [], recordedAt } = reading;
  if (items.length > MAX_ITEMS_PER_BATCH)
    throw new Refusal(
      "invalid",
      `the message has ${items.length} results; the limit is ${MAX_ITEMS_PER_BATCH}`,
    );
  const passedOver = [...reading.passedOver];
  let applied = 0;
  let held = 0;
  for (const movement of movements) {
    const outcome = await engine.applyOrHoldMovement({
      movement: { ...movement, recordedAt },
      sender,
      message,
    });
    if (outcome === "unknown-visit") passedOver.push(UNKNOWN_VISIT);
    else if (outcome === "held") held++;
    else applied++;
  }
  const outcome = await engine.ingest({ observations: items.map(({ input }) => input) }, sender);
  noteFaults(engine, reading, faults);

  const counts = countItems(outcome, items.length);
  counts.stored += applied;
  counts.held += held;
  counts.refused += faults.length;
  counts.passedOver += passedOver.length;
  const receipt = {
    items: counts,
    faults: [...faults],
    warnings: held > 0 ? [HELD_FOR_LOCK] : [],
    passedOver,
  };
  for (const rejection of outcome.rejections) {
    const fault = rejectionFault((items[rejection.index] as Hl7Item).place, rejection);
    (outcome.fateOf(rejection.index) === "held" ? receipt.warnings : receipt.faults).push(fault);
  }
  return receipt;
}

function noteFaults(engine: Engine, { message }: Hl7Reading, faults: readonly Fault[]): void {
  if (faults.length === 0) return;
  const item = { source: sourceOf(message), controlId: message?.header.get(10) };
  for (const { field, reason, message } of faults)
    engine.rejections.noteItem({ field, reason, message, index: 0, inSeries: false }, item);
}
