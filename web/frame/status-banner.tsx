import type { JSX } from "preact";
import { now } from "../live/clock.js";
import { lastLiveAt, refusal, type Status, status, warns } from "../live/watch.js";
import { Icon } from "../show/icon.js";
import { moment } from "../show/words.js";

const CHECK = "Check patients at the bedside.";

const WARNINGS: Record<Exclude<Status, "live">, readonly [headline: string, advice: string]> = {
  connecting: ["Not live: connecting", "Waiting for the service."],
  paused: ["Not live: paused", "This tab was out of sight."],
  lost: ["Not live: connection lost", `New alerts will not appear here. ${CHECK} Trying to reconnect.`],
  refused: ["Not live: access refused", ""],
  "not-ready": ["Not live: the service is not ready", `Alerts may be late or missing. ${CHECK}`],
  degraded: [
    "Not live: the service is degraded",
    `Nothing is being recorded, and only critical findings appear, as provisional alerts. ${CHECK}`,
  ],
};

export function StatusBanner(): JSX.Element {
  const state = status.value;
  if (state === "live" || !warns.value) return <div role="alert" />;
  const [headline, advice] = WARNINGS[state];
  const since = lastLiveAt.value;
  return (
    <div role="alert">
      <div class="banner">
        <Icon name="warning" />
        <p>
          <strong>{headline}</strong>
          {since !== undefined && `Scores and vitals are as of ${moment(since, now.value)}. `}
          {state === "refused" ? refusal.value : advice}
        </p>
      </div>
    </div>
  );
}
