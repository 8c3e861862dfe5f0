import { expect, onTestFinished, test, vi } from "vitest";
import { hl7Scores } from "../../../src/destinations/kinds/hl7-scores.js";
import { readHl7Message } from "../../../src/formats/hl7/read-message.js";
import { bedside } from "../../encounter/fixtures.js";
import { eventually } from "../../support/listener.js";
import { HOUR, MINUTE, NORMAL, SECOND } from "../../support/readings.js";
import { newId, open, signal } from "./messages.js";
import { acknowledgement, fields, startMllpReceiver } from "./receivers.js";

async function start(settings = {}, patientId = "P1") {
  const record = await startMllpReceiver();
  onTestFinished(record.stop);
  const sender = open(hl7Scores, { host: "127.0.0.1", port: record.port, ...settings });
  const { hospital, events, chart, monitor } = bedside();

  /** Gives the sender each new change of scores, and retries as the service does. */
  async function deliver() {
    const changes = events.splice(0).filter(({ type }) => type === "scores");
    const definitions = hospital.policy.definitions.scores;
    for (const event of changes) {
      const message = { id: newId(), event, patient: { patientId }, bed: "4", definitions };
      while ((await sender.send(message, signal)).result === "retry");
    }
    return changes.length;
  }
  return {
    ...record,
    hospital,
    deliver,
    chart(values: Record<string, number | string>, extra = {}) {
      const inputs = Object.entries(values).map(([code, value]) => ({
        code,
        observedAt: hospital.now,
        ...(typeof value === "number" ? { value } : { text: value }),
        ...extra,
      }));
      chart(...inputs);
      return deliver();
    },
    pulseFor(seconds: number, value: number) {
      for (let sent = 0; sent < seconds; sent += 10) {
        const start = hospital.now;
        hospital.advanceTo(start + 10 * SECOND);
        monitor([
          { code: "HEART_RATE", source: "m", start, periodMs: SECOND, values: Array(10).fill(value) },
        ]);
      }
      return deliver();
    },
    /** Each is its number among the distinct OBR-3s, its status and its value. */
    results(name = "news2") {
      const all = record
        .messages()
        .flatMap((message) =>
          fields(message, "OBX", 3).map((code, index) => ({
            code,
            id: fields(message, "OBR", 3)[index],
            text: `${fields(message, "OBX", 11)[index]} ${fields(message, "OBX", 5)[index]}`,
          })),
        )
        .filter(({ code }) => code.split("^").includes(name));
      const ids = [...new Set(all.map(({ id }) => id))];
      return all.map(({ id, text }) => `${ids.indexOf(id) + 1} ${text}`);
    },
  };
}

test("a partial score is a lower bound, which the rest of its set makes final and a correction corrects", async () => {
  const { chart, results, messages } = await start();
  await chart({ HEART_RATE: 135 });
  await chart({ ...NORMAL, HEART_RATE: 135, RESP_RATE: 22 });
  await chart({ HEART_RATE: 70 }, { correction: "amended" });
  expect(results()).toEqual(["1 P >=^3", "1 F 5", "1 C 2"]);
  expect(fields(messages()[0], "OBX", 2)[0]).toBe("SN");
  expect(fields(messages()[0], "NTE", 3)[0]).toMatch(/^Incomplete: no valid /);
});

test("a score whose readings are withdrawn is withdrawn, and the one before it stands", async () => {
  const { chart, results, hospital } = await start();
  await chart(NORMAL);
  hospital.advanceTo(hospital.now + 10 * MINUTE);
  await chart({ ...NORMAL, HEART_RATE: 135 });
  await chart({ ...NORMAL, HEART_RATE: 135 }, { correction: "retracted" });
  expect(results()).toEqual(["1 F 0", "2 F 3", '2 W ""']);
});

test("a correction of a set that was never written leaves the earlier result alone", async () => {
  const { chart, results, hospital } = await start();
  await chart(NORMAL);
  hospital.advanceTo(hospital.now + 10 * MINUTE);
  await chart(NORMAL);
  await chart({ HEART_RATE: 135 }, { correction: "amended" });
  expect(results()).toEqual(["1 F 0", "2 F 3"]);
});

test("neither expiry nor another score's input writes a score again", async () => {
  const { chart, results, hospital, deliver } = await start();
  await chart({ ...NORMAL, HEART_RATE: 135 });
  await chart({ PLATELETS: 40 });
  hospital.advanceTo(hospital.now + 48 * HOUR);
  expect(await deliver()).toBeGreaterThan(0);
  expect(results()).toEqual(["1 F 3"]);
  expect(results("sofa").at(-1)).toMatch(/P >=\^3/);
});

test("a retry is the same message", async () => {
  const { chart, behaviour, received } = await start();
  behaviour.answer = (socket, id) => socket.write(acknowledgement(received.length === 1 ? "AR" : "AA", id));
  await chart(NORMAL);
  expect(received).toEqual([received[0], received[0]]);
});

test("a pulse that wavers on a monitor makes no flood, and a rise in risk is written at once", async () => {
  const { chart, pulseFor, results } = await start();
  await chart(NORMAL);
  let changes = 0;
  for (const pulse of [95, 85, 95, 85, 95, 85]) changes += await pulseFor(120, pulse);
  expect(changes).toBeGreaterThan(3);
  expect(results()).toEqual(["1 F 0"]);
  await pulseFor(120, 135);
  expect(results()).toEqual(["1 F 0", "2 F 3"]);
});

test("a monitor's change that was put off is written although no other follows", async () => {
  const { chart, pulseFor, results } = await start();
  await chart(NORMAL);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    await pulseFor(120, 95);
    await pulseFor(120, 115);
    expect(results()).toEqual(["1 F 0"]);
    vi.advanceTimersByTime(15 * MINUTE);
  } finally {
    vi.useRealTimers();
  }
  await eventually(results).toEqual(["1 F 0", "2 F 2"]);
});

test("a patient with no number gets no message", async () => {
  const { chart, received } = await start({}, "");
  expect(await chart(NORMAL)).toBe(1);
  expect(received).toEqual([]);
});

test("an echo gives no reading while it keeps any one mark, although GCS has the code of an input", async () => {
  const { chart, received, hospital } = await start();
  await chart({ GCS_EYE: 3, GCS_VERBAL: 4, GCS_MOTOR: 5 });
  const removals = [
    (text: string) => text.replaceAll("|WARDWATCH\r", "\r"),
    (text: string) => text.replaceAll("^WARDWATCH|", "|"),
    (text: string) => text.replaceAll("99WARDWATCH", "L"),
  ];
  const readingsWithout = (removed: typeof removals) => {
    const echo = removed.reduce(
      (text, remove) => remove(text),
      received[0].toString().replace("WARDWATCH", "EHR"),
    );
    const { items, faults } = readHl7Message({ bytes: Buffer.from(echo), oversize: false }, hospital.policy);
    expect(faults).toEqual([]);
    return items.map(({ input }) => input.code);
  };
  for (const kept of removals) expect(readingsWithout(removals.filter((each) => each !== kept))).toEqual([]);
  expect(readingsWithout(removals)).toEqual(["GCS_TOTAL"]);
});
