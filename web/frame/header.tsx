import type { JSX } from "preact";
import { now } from "../live/clock.js";
import { identity, signOut } from "../live/hospital-sign-in.js";
import { linkTo, wardId } from "../live/route.js";
import { caller } from "../live/session.js";
import { playSample, soundBlocked } from "../live/sound.js";
import { setSoundWanted, soundWanted } from "../live/sound-setting.js";
import { seenWards } from "../live/ward.js";
import { status } from "../live/watch.js";
import { Icon } from "../show/icon.js";
import { day, timeOfDay } from "../show/words.js";

export function Header(): JSX.Element {
  const isLive = status.value === "live";
  return (
    <div class="top">
      <h1>
        <img src="icon.svg" alt="" /> <span>Wardwatch</span>
      </h1>
      <WardPicker />
      <span class={`liveness ${isLive ? "live" : ""}`}>
        <Icon name={isLive ? "pulse" : "warning"} />
        {isLive ? "Live" : "Not live"}
      </span>
      <SoundSwitch />
      {identity.value && (
        <button type="button" onClick={signOut}>
          Sign out <span class="caller">{caller.value?.personName || caller.value?.name}</span>
        </button>
      )}
      <time class="clock">
        <span>{day(now.value)}</span> {timeOfDay(now.value)}
      </time>
    </div>
  );
}

function WardPicker(): JSX.Element {
  const own = caller.value?.wardIds ?? [];
  const wards = [...new Set([...own, ...seenWards.value, wardId.value])].filter(Boolean).sort();
  return (
    <select
      class="ward"
      aria-label="Ward"
      value={wardId.value}
      onChange={(event) => location.assign(linkTo(event.currentTarget.value))}
    >
      <option value="">{own.length > 0 ? "My wards" : "All wards"}</option>
      {wards.map((ward) => (
        <option key={ward} value={ward}>
          {ward}
        </option>
      ))}
    </select>
  );
}

function SoundSwitch(): JSX.Element {
  const isAudible = soundWanted.value && !soundBlocked.value;
  function toggle(): void {
    setSoundWanted(!isAudible);
    if (!isAudible) playSample();
  }
  return (
    <button type="button" class={soundBlocked.value ? "attention" : ""} onClick={toggle}>
      <Icon name={isAudible ? "sound" : "muted"} />
      {soundBlocked.value ? "Tap to allow sound" : isAudible ? "Sound is on" : "Sound is off"}
    </button>
  );
}
