import type { JSX } from "preact";
import { now } from "../live/clock.js";
import { silentFeeds } from "../live/ward.js";
import { lastLiveAt, type Status, status, warns } from "../live/watch.js";
import { Icon } from "../show/icon.js";
import { moment } from "../show/words.js";
import { SignInWarning } from "./sign-in-warning.js";

const CHECK = "Check patients at the bedside.";

type Warning = readonly [headline: string, advice: string];

const WARNINGS: Record<Exclude<Status, "live">, Warning> = {
  connecting: ["Not live: connecting", "Waiting for the service."],
  paused: ["Not live: paused", "This tab was out of sight."],
  lost: ["Not live: connection lost", `New alerts will not appear here. ${CHECK} Trying to reconnect.`],
  refused: ["Not live: access refused", "You may not see this ward's patients."],
  "no-such-ward": ["Not live: check the ward's name", "No patients or alerts will appear here."],
  "not-ready": ["Not live: the service is not ready", `Alerts may be late or missing. ${CHECK}`],
  degraded: [
    "Not live: the service is degraded",
    `Nothing is being recorded, and only critical findings appear, as provisional alerts. ${CHECK}`,
  ],
};

export function StatusBanner(): JSX.Element {
  const warning = notLiveWarning() ?? silentFeedWarning();
  return (
    <div role="alert">
      {warning && (
        <div class="banner">
          <Icon name="warning" />
          <p>
            <strong>{warning[0]}</strong>
            {warning[1]}
          </p>
        </div>
      )}
      <SignInWarning />
    </div>
  );
}

function notLiveWarning(): Warning | undefined {
  const state = status.value;
  if (state === "live" || !warns.value) return undefined;
  const [headline, advice] = WARNINGS[state];
  const since = lastLiveAt.value;
  const age = since === undefined ? "" : `Scores and vitals are as of ${moment(since, now.value)}. `;
  return [headline, age + advice];
}

function silentFeedWarning(): Warning | undefined {
  if (silentFeeds.value.length === 0) return undefined;
  return [
    `Nothing is arriving from ${silentFeeds.value.join(", ")}`,
    "Scores and alerts may be out of date. Check those results another way.",
  ];
}
