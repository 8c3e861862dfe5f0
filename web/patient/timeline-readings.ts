/** The timeline's lines for readings that were entered, corrected or withdrawn. */

import { ResultStatus, type StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { findInput } from "../show/inputs.js";
import { capitalise, moment, toMs } from "../show/words.js";
import type { History } from "./history.js";
import { describeObservation, showResult, whoIs, withUnit } from "./results.js";
import type { Line } from "./timeline-line.js";

/** Readings that agree in all but their text share a line. */
interface Item extends Line {
  readonly takenAt: number;
}

const HEADINGS = { vital: "Observed", other: "Observed", lab: "Result", state: "Recorded" };

export function readingLines({ timeline, charted, since }: History): Line[] {
  const received = timeline.flatMap(({ entry }) => (entry.case === "observation" ? entry.value : []));
  const known = new Map([...charted, ...received].map((stored) => [stored.observationId, stored]));
  const replaced = new Set(received.map((stored) => stored.replacesObservationId));
  const withdrawn = [...known.values()].filter(
    ({ retracted, observationId }) =>
      retracted && toMs(retracted.at) >= since && !replaced.has(observationId),
  );
  const items = [
    ...received.flatMap((stored) => entered(stored, known.get(stored.replacesObservationId))),
    ...withdrawn.flatMap(withdrawal),
  ];
  const lines = new Map<string, Item>();
  for (const item of items) {
    const key = JSON.stringify({ ...item, text: "" });
    const earlier = lines.get(key);
    lines.set(key, earlier ? { ...item, text: `${earlier.text}, ${item.text}` } : item);
  }
  return Array.from(lines.values(), ({ takenAt, ...line }) => {
    const isLater = line.at - takenAt > MINUTE_MS;
    return {
      ...line,
      text: capitalise(isLater ? `taken ${moment(takenAt, line.at)}: ${line.text}` : line.text),
    };
  });
}

/** `old` is what it replaces, if that is in the period. */
function entered(stored: StoredObservation, old: StoredObservation | undefined): Item[] {
  const { observation, replacesObservationId, fromMonitor } = stored;
  if (!observation) return [];
  const times = { at: toMs(stored.receivedAt), takenAt: toMs(observation.observedAt) };
  const by = stored.entered && whoIs(stored.entered);
  const text = describeObservation(observation);
  if (!replacesObservationId.startsWith(`${observation.encounterId}/`)) {
    const remarks = [by && `Entered by ${by}`, replacesObservationId && "Brought here from another stay"];
    const heading = fromMonitor
      ? "Monitor"
      : HEADINGS[findInput(observation.code)?.definition.kind ?? "other"];
    const fate = stored.retracted ? " (no longer counts)" : "";
    return [{ ...times, heading, text: text + fate, remark: remarks.filter(Boolean).join(" · ") }];
  }
  // A laboratory's final result replaces its first one, and nobody has made a mistake.
  const isFinal = observation.provenance?.status === ResultStatus.FINAL;
  const corrector = old?.retracted ? whoIs(old.retracted) : by;
  return [
    {
      ...times,
      heading: isFinal ? "Result" : "Corrected",
      text: text + describeOld(old, times.takenAt),
      remark: corrector && `${isFinal ? "Entered" : "Corrected"} by ${corrector}`,
      note: isFinal ? undefined : old?.retracted?.reason,
    },
  ];
}

function describeOld(old: StoredObservation | undefined, takenAt: number): string {
  if (!old?.observation) return "";
  const oldAt = toMs(old.observation.observedAt);
  const time = oldAt === takenAt ? "" : ` at ${moment(oldAt, takenAt)}`;
  return ` (was ${withUnit(showResult(old.observation))}${time})`;
}

function withdrawal({ observation, retracted }: StoredObservation): Item[] {
  if (!observation || !retracted) return [];
  return [
    {
      at: toMs(retracted.at),
      takenAt: toMs(observation.observedAt),
      heading: "Withdrawn",
      text: describeObservation(observation),
      remark: `Withdrawn by ${whoIs(retracted)}`,
      note: retracted.reason,
    },
  ];
}
