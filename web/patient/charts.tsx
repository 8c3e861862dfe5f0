import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { definitions } from "../live/definitions.js";
import { primaryOf } from "../show/primary-score.js";
import { chartSpecs } from "./chart-specs.js";
import { type History, MAX_MONITOR_SPAN_MS } from "./history.js";
import { Plot } from "./plot.js";

interface Props {
  readonly entry: BoardEntry;
  readonly history: History;
  readonly onPaper?: boolean;
}

export function Charts({ entry, history, onPaper = false }: Props): JSX.Element {
  const primary = primaryOf(entry);
  // The entry changes with each sample from a monitor, so the charts follow only what chooses their bands.
  const bandChoice = [
    entry.scores?.policyRevision,
    primary?.name,
    primary?.parts.map(({ note, points }) => [note, points]),
  ].join();
  const specs = useMemo(() => chartSpecs(entry, history), [history, bandChoice, definitions.value]);
  return (
    <>
      <div class="plots">
        {specs.map((spec, index) => (
          <Plot key={spec.title + index} spec={spec} onPaper={onPaper} />
        ))}
      </div>
      <ul class="key" aria-label="Key to the charts">
        <li>● Charted</li>
        <li>○ Incomplete score</li>
        <li>
          <span class="monitor-key">━</span> Monitor's median and range
        </li>
        <li>
          <span class="warning-key">▲</span> Warning
        </li>
        <li>
          <span class="critical-key">◆</span> Critical alert
        </li>
        {primary && <li>Beside a band: its {primary.label} points</li>}
        {history.monitored.length > 0 && history.until - history.since > MAX_MONITOR_SPAN_MS && (
          <li>A monitor's readings are drawn for the last 3 days only.</li>
        )}
      </ul>
    </>
  );
}
