import { create, toBinary } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_REQUEST_BYTES, MAX_REQUEST_ITEMS, toBatches, toItem } from "../../src/client/batches.js";
import { IngestRequestSchema, ObservationSchema, SampleSeriesSchema } from "../../src/client/index.js";

const observation = (encounterId: string, atMs: number, source = "") =>
  create(ObservationSchema, { encounterId, code: "HEART_RATE", source, observedAt: timestampFromMs(atMs) });

test("every item goes once, oldest first, within the limits, and no set is split", () => {
  const shape = fc.record({
    count: fc.integer({ min: 10_001, max: 25_000 }),
    encounters: fc.integer({ min: 7, max: 3000 }),
    instants: fc.constantFrom(1, 2, 11, 997),
    source: fc.constantFrom("", "é".repeat(200)),
  });
  const property = fc.property(shape, ({ count, encounters, instants, source }) => {
    const items = Array.from({ length: count }, (_, i) =>
      observation(`e${i % encounters}`, (i * 7) % instants, source),
    );
    const { batches, oversized } = toBatches(items.map(toItem));
    expect(oversized).toEqual([]);
    expect(
      batches
        .flat()
        .map((item) => item.index)
        .sort((a, b) => a - b),
    ).toEqual([...items.keys()]);
    const times = batches.flat().map((item) => item.atMs);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    const sets = batches.flatMap((batch) => [
      ...new Set(batch.map((item) => `${item.message.encounterId} ${item.atMs}`)),
    ]);
    expect(new Set(sets).size).toBe(sets.length);
    for (const batch of batches) {
      expect(batch.length).toBeLessThanOrEqual(MAX_REQUEST_ITEMS);
      expect(batch.reduce((sum, item) => sum + item.bytes, 0)).toBeLessThanOrEqual(MAX_REQUEST_BYTES);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 8 });
});

test("an item's estimated size is never below its size on the wire", () => {
  const text = "é".repeat(10_000);
  const time = { seconds: -62_135_596_800n, nanos: 999_999_999 };
  const common = {
    encounterId: text,
    code: text,
    unit: text,
    source: text,
    patientId: text,
    wardId: text,
    bed: text,
  };
  const full = create(ObservationSchema, {
    ...common,
    id: text,
    result: { case: "text", value: text },
    observedAt: time,
    correction: 1,
  });
  const series = create(SampleSeriesSchema, {
    ...common,
    start: time,
    period: { seconds: -1n, nanos: -1 },
    values: Array(5000).fill(1),
    unusable: Array(5000).fill(2 ** 32 - 1),
  });
  const size = (request) => toBinary(IngestRequestSchema, create(IngestRequestSchema, request)).length;
  expect(toItem(full, 0).bytes).toBeGreaterThanOrEqual(size({ observations: [full], omitScores: true }));
  expect(toItem(series, 0).bytes).toBeGreaterThanOrEqual(size({ series: [series], omitScores: true }));
});

test("an item too large for any request is set aside, and the rest of its set goes", () => {
  const items = [observation("e", 1), observation("e", 1, "x".repeat(MAX_REQUEST_BYTES))].map(toItem);
  const { batches, oversized } = toBatches(items);
  expect(batches.map((batch) => batch.map((item) => item.index))).toEqual([[0]]);
  expect(oversized.map((item) => item.index)).toEqual([1]);
});
