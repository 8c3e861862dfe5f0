/** The values of these metrics are read at each scrape, so keeping them costs the service nothing in between. */

import { Counter, Gauge, type Registry } from "prom-client";

type Series = readonly [labels: Readonly<Record<string, string>>, value: number];

export class ScrapedMetrics {
  constructor(private readonly registry: Registry) {}

  gauge(name: string, help: string, read: () => number | Promise<number>): void {
    new Gauge({
      name: `wardwatch_${name}`,
      help,
      registers: [this.registry],
      async collect() {
        this.set(await read());
      },
    });
  }

  /** `read` gives the value for each value of the label. A series that it no longer gives is dropped. */
  gaugeBy(name: string, help: string, label: string, read: () => (readonly [string, number])[]): void {
    new Gauge({
      name: `wardwatch_${name}`,
      help,
      labelNames: [label],
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [key, value] of read()) this.set({ [label]: key }, value);
      },
    });
  }

  counter(name: string, help: string, labelNames: string[], read: () => Series[]): void {
    new Counter({
      name: `wardwatch_${name}_total`,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        this.reset();
        for (const [labels, count] of read()) this.inc(labels, count);
      },
    });
  }

  /** The caller goes on adding to `counts`, whose keys are the values of the label. */
  counterBy(name: string, help: string, label: string, counts: Readonly<Record<string, number>>): void {
    this.counter(name, help, [label], () =>
      Object.entries(counts).map(([key, count]) => [{ [label]: key }, count]),
    );
  }
}
