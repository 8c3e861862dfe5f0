import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { NO_READING, soundDetails } from "../../clinical/patient-details.js";
import type { Steps } from "../../clinical/steps.js";
import { Fault } from "./fault.js";
import type { Message } from "./message.js";
import { type Hl7Item, OrderReader, type Results } from "./order-reader.js";
import { sourceOf, type Visit, visitsOf } from "./orders.js";
import { readDetails } from "./patient-details.js";
import { joinReplacements } from "./replacements.js";
import { isFromDevice } from "./result-status.js";
import type { MessageTimes } from "./times.js";

export function* readResults(message: Message, times: MessageTimes, vocabulary: Vocabulary): Steps<Results> {
  const results: Results = { items: [], faults: [], passedOver: [] };
  const sender = sourceOf(message);
  const sentAt = times.first([]);
  const context = {
    sender,
    issuedAt: sentAt instanceof Fault ? undefined : sentAt,
    isFromDevice: isFromDevice(message.header),
    signals: new Map(),
  };
  for (const visit of yield* visitsOf(message, vocabulary)) {
    const items: Hl7Item[] = [];
    for (const order of visit.orders)
      yield* new OrderReader(order, context, times, vocabulary, { ...results, items }).read();
    const joined = joinReplacements(items, results.passedOver);
    results.items.push(...withDetails(joined, visit, sender, times, results.faults));
    yield;
  }
  return { ...results, faults: withoutRepeats(results.faults) };
}

/** The patient's details go with each of the visit's results. If there are none, those of an OBX go by themselves. */
function withDetails(
  items: readonly Hl7Item[],
  { address, described }: Visit,
  source: string,
  times: MessageTimes,
  faults: Fault[],
): readonly Hl7Item[] {
  const obx = described.find(({ name }) => name === "OBX");
  if (items.length === 0 && obx === undefined) return items;
  const at =
    items.length > 0 ? Math.max(...items.map(({ input }) => input.observedAt ?? 0)) : times.first([]);
  if (at instanceof Fault) {
    faults.push(at);
    return items;
  }
  const details = readDetails(described, at, faults);
  if (details === undefined) return items;
  if (obx && items.length === 0)
    return [{ place: obx, input: { ...address, code: NO_READING, observedAt: at, source, details } }];
  // A result from before a birth cannot carry its date.
  const latest = soundDetails(details, at);
  return items.map(({ place, input }) => ({
    place,
    input: {
      details: input.observedAt === at ? latest : soundDetails(details, input.observedAt ?? at),
      ...input,
    },
  }));
}

/** One bad time in an OBR is every one of its results' fault, and is told once. */
function withoutRepeats(faults: readonly Fault[]): Fault[] {
  return [...new Map(faults.map((fault) => [`${fault.place?.line}|${fault.message}`, fault])).values()];
}
