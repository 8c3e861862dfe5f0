/** Only the levels that an administrator has staffed have a series. */
import { Gauge, Registry } from "prom-client";
import { SECOND_MS } from "../../clinical/time.js";
import type { Engine } from "../../engine/engine.js";
import { runInSlices } from "../../engine/slices.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import { findGaps, GAPS_AHEAD_MS, levelsToWatch } from "../../rota/gaps.js";

export function rotaMetrics(engine: Engine): Registry {
  const registry = new Registry();
  new Gauge({
    name: "wardwatch_rota_next_gap_seconds",
    help: "How long until a level that a ward staffs has nobody on duty: 0 during a gap, and at most 7 days.",
    labelNames: ["ward", "level"],
    registers: [registry],
    async collect() {
      const { rota, rotas } = engine;
      const now = engine.now();
      const until = now + GAPS_AHEAD_MS;
      const uncovered = levelsToWatch(rota.staffed).map((staffed) => ({ ...staffed, from: until }));
      const gaps = await runInSlices(findGaps(rota, undefined, { from: now, until }, rotas.occupied));
      this.reset();
      // The earliest gap of each level is set last.
      for (const { wardId, level, from } of [...uncovered, ...gaps.reverse()])
        this.set({ ward: wardId, level: ESCALATION_LEVELS[level] }, (from - now) / SECOND_MS);
    },
  });
  return registry;
}
