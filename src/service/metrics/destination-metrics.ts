/** The only label that varies is a destination's name, which comes from the operator's file. */
import { Counter, Histogram, Registry } from "prom-client";
import { SECOND_MS } from "../../clinical/time.js";
import type { Destination } from "../../destinations/destination.js";
import type { DestinationTelemetry } from "../../destinations/receiver.js";
import type { DestinationStatus } from "../../destinations/status.js";
import { ScrapedMetrics } from "./scraped-metrics.js";

const PAGE_SECONDS = [0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300];

export class DestinationMetrics implements DestinationTelemetry {
  readonly registry = new Registry();
  readonly #attempts = new Counter({
    name: "wardwatch_destination_attempts_total",
    help: "Attempts by this replica to send a message, by what came of them.",
    labelNames: ["destination", "result"],
    registers: [this.registry],
  });
  readonly #fallbackPages = new Counter({
    name: "wardwatch_destination_fallback_pages_total",
    help: "Pages that this replica passed from a destination to its fallback.",
    labelNames: ["destination"],
    registers: [this.registry],
  });
  readonly #pageSeconds = new Histogram({
    name: "wardwatch_destination_page_seconds",
    help: "Time from deciding a page to its receiver's taking it.",
    labelNames: ["destination"],
    buckets: PAGE_SECONDS,
    registers: [this.registry],
  });

  constructor(
    destinations: readonly Destination[],
    statuses: () => DestinationStatus[],
    stalledWorkers: () => number,
  ) {
    // `increase` misses the first event of a series that did not start at zero.
    for (const { name: destination, takes } of destinations) {
      for (const result of ["delivered", "retry", "refused"]) this.#attempts.inc({ destination, result }, 0);
      if (takes === "scores") continue;
      this.#fallbackPages.inc({ destination }, 0);
      this.#pageSeconds.zero({ destination });
    }
    const scraped = new ScrapedMetrics(this.registry);
    const gauge = (name: string, help: string, read: (status: DestinationStatus) => number | boolean): void =>
      scraped.gaugeBy(`destination_${name}`, help, "destination", () =>
        statuses().map((status) => [status.name, Number(read(status))]),
      );
    gauge("failing", "1 while a destination is failing.", ({ state }) => state === "failing");
    gauge(
      "unattended",
      "1 while no replica delivers to a destination.",
      ({ state }) => state === "unattended",
    );
    gauge(
      "files_differ",
      "1 while replicas' files differ on a destination.",
      ({ filesDiffer }) => filesDiffer,
    );
    gauge("waiting_messages", "Messages that a destination has yet to take.", ({ waiting }) => waiting);
    gauge(
      "longest_wait_seconds",
      "The wait of the oldest of them.",
      (status) => status.longestWaitMs / SECOND_MS,
    );
    scraped.gauge(
      "stalled_workers",
      "Workers of named subscriptions on this replica that take pages and confirm nothing.",
      stalledWorkers,
    );
  }

  attempted(destination: string, result: string): void {
    this.#attempts.inc({ destination, result });
  }

  pageDelivered(destination: string, delayMs: number): void {
    this.#pageSeconds.observe({ destination }, delayMs / SECOND_MS);
  }

  passedToFallback(destination: string): void {
    this.#fallbackPages.inc({ destination });
  }
}
