import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { DELIVERED } from "../../src/destinations/kind.js";
import { PatientQueues } from "../../src/destinations/patient-queues.js";
import { Receiver } from "../../src/destinations/receiver.js";
import { TIMINGS } from "../../src/destinations/timings.js";
import { eventually } from "../support/listener.js";

test("a new page does not wait for other patients' news, although its own patient's news was waiting", async () => {
  const stopped = new AbortController();
  onTestFinished(() => stopped.abort());
  const context = { log: pino({ enabled: false }), timings: TIMINGS, telemetry: {} as any };
  const tried: string[] = [];
  const queues = new PatientQueues<any>(
    new Receiver({} as any, context),
    {
      attempt({ name }) {
        tried.push(name);
        return name === "hangs" ? new Promise(() => {}) : Promise.resolve(DELIVERED);
      },
      settled() {},
    },
    stopped.signal,
  );
  for (let patient = 0; patient < 100; patient++) queues.add(`${patient}`, { name: "hangs", isPage: false });
  queues.add("sick", { name: "news", isPage: false });
  await eventually(() => tried).toContain("hangs");
  expect(tried).not.toContain("news");
  queues.add("sick", { name: "page", isPage: true });
  await eventually(() => tried.filter((name) => name !== "hangs")).toEqual(["news", "page"]);
});
