/** A reading that its device doubts can raise an alert. It never clears or eases one, and it is no recheck. */
import type { Chart } from "../../clinical/chart/chart.js";
import type { Code } from "../../clinical/codes/codes.js";
import type { Reading } from "../../clinical/reading.js";
import { rank, type Verdict } from "../../scores/rule.js";
import type { Alert } from "./alerts/alert.js";

/** Returns whether every reading of the newest instant among these codes is doubtful. */
export function isNewestDoubtful({ charted, monitored }: Chart, codes: readonly Code[]): boolean {
  let newest: Reading | undefined;
  for (const code of codes) {
    for (const reading of [...(charted[code] ?? []), ...(monitored[code] ?? [])])
      if (!newest || reading.at > newest.at || (reading.at === newest.at && newest.doubtful))
        newest = reading;
  }
  return newest?.doubtful === true;
}

/** Returns whether the newest reading of any of these codes is doubtful. */
export function isAnyInDoubt(chart: Chart, codes: readonly Code[]): boolean {
  const { charted, monitored } = chart;
  return codes.some(
    (code) =>
      (charted[code]?.[0].doubtful || monitored[code]?.[0].doubtful) && isNewestDoubtful(chart, [code]),
  );
}

export function noBetterThan({ condition }: Alert, verdict: Verdict): Verdict {
  const { finding, lingering } = verdict;
  return {
    ...verdict,
    finding: rank(finding?.severity) >= rank(condition) ? finding : undefined,
    lingering: rank(lingering) >= rank(condition) ? lingering : condition,
  };
}
