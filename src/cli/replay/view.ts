import type { AlertEvent } from "../../encounter/changes.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import type { Policy } from "../../policy/policy.js";
import { hasSilentRules } from "../../policy/silent.js";
import type { ScoreRow } from "../../replay/replay.js";
import { findScore } from "../../scores/score.js";
import type { Column, Listing } from "../output.js";
import { furtherScores, scoreColumns, severityStyle } from "../score-columns.js";
import { utcTime } from "../times.js";

export function scoreRowListing({ definitions }: Policy): Listing<ScoreRow> {
  return {
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "at", value: ({ scores }) => utcTime(scores.at) },
      ...scoreColumns<ScoreRow>(
        ({ scores }, name) => findScore(scores.all, name),
        furtherScores(definitions.scores),
      ),
    ],
    empty: "Nothing to score.",
  };
}

function levelNameOf({ alert }: AlertEvent): string | undefined {
  return ESCALATION_LEVELS[alert.escalation];
}

const SILENT: Column<AlertEvent> = {
  name: "silent",
  value: ({ alert }) => alert.silent === true,
  only: "programs",
};

export function alertEventListing({ document }: Policy): Listing<AlertEvent> {
  return {
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "at", value: ({ at }) => utcTime(at) },
      { name: "kind", value: ({ kind }) => kind },
      {
        name: "notify",
        value: ({ notify }) => notify,
        show: ({ notify, alert }) => (alert.silent ? "silent" : notify),
      },
      {
        name: "severity",
        value: ({ alert }) => alert.severity,
        style: ({ alert }) => (alert.silent ? "dim" : severityStyle(alert.severity)),
      },
      { name: "rule", value: ({ alert }) => alert.rule },
      { name: "level", value: levelNameOf, only: "people" },
      {
        name: "why",
        value: ({ reason, heldBack }) => reason ?? (heldBack && `held back: ${heldBack}`),
        only: "people",
      },
      { name: "alert_id", value: ({ alert }) => alert.id, only: "programs" },
      { name: "ward_id", value: ({ wardId }) => wardId, only: "programs" },
      { name: "message", value: ({ alert }) => alert.message },
      ...(hasSilentRules(document) ? [SILENT] : []),
      { name: "level", value: levelNameOf, only: "programs" },
      { name: "reason", value: ({ reason }) => reason, only: "json" },
      { name: "held_back", value: ({ heldBack }) => heldBack, only: "json" },
    ],
    empty: "No alerts.",
  };
}
