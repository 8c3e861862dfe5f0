import "../styles/header.css";
import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { AdmitButton } from "../care/admit-dialog.js";
import { now } from "../live/clock.js";
import { identity, signOut } from "../live/hospital-sign-in.js";
import { isWall, patientId, view, wardId } from "../live/route.js";
import { caller } from "../live/session.js";
import { playSample, soundBlocked } from "../live/sound.js";
import { setSoundWanted, soundWanted } from "../live/sound-setting.js";
import { status } from "../live/watch.js";
import { SearchBox } from "../search/search-box.js";
import { MyShiftButton } from "../shifts/my-shift-dialog.js";
import { Icon } from "../show/icon.js";
import { day, timeOfDay } from "../show/words.js";
import { ViewLinks, WardChooser } from "./navigation.js";
import { hasPatients } from "./no-patients.js";

/** A phone has room for one line, so the rest waits behind its Menu button. */
export function Header(): JSX.Element {
  const isMenuOpen = useSignal(false);
  useSignalEffect(() => {
    void [wardId.value, view.value, patientId.value];
    isMenuOpen.value = false;
  });
  return (
    <div class={`top ${isMenuOpen.value ? "menu-open" : ""} ${isWall.value ? "on-wall" : ""}`}>
      <h1>
        <img src="icon.svg" alt="" /> <span>Wardwatch</span>
      </h1>
      <WardChooser />
      {!isWall.value && <SearchBox key={identity.value} />}
      <Liveness />
      <button
        type="button"
        class="menu-button"
        aria-label="Menu"
        aria-expanded={isMenuOpen.value}
        onClick={() => {
          isMenuOpen.value = !isMenuOpen.value;
        }}
      >
        <Icon name="menu" />
      </button>
      <ViewLinks />
      {hasPatients.value && !isWall.value && <AdmitButton class="in-menu" />}
      <MyShiftButton />
      <SoundSwitch />
      {identity.value && (
        <button type="button" class="in-menu sign-out" onClick={signOut}>
          Sign out <span class="caller">{caller.value?.personName || caller.value?.name}</span>
        </button>
      )}
      <Clock />
    </div>
  );
}

function Liveness(): JSX.Element {
  const isLive = status.value === "live";
  return (
    <span class={`liveness ${isLive ? "live" : ""}`}>
      <Icon name={isLive ? "pulse" : "warning"} />
      {isLive ? "Live" : "Not live"}
    </span>
  );
}

function Clock(): JSX.Element {
  return (
    <time class="clock">
      <span>{day(now.value)}</span> {timeOfDay(now.value)}
    </time>
  );
}

/** It leaves the menu while the browser blocks sound, so that nobody relies on an alarm that cannot ring. */
function SoundSwitch(): JSX.Element {
  const isAudible = soundWanted.value && !soundBlocked.value;
  function toggle(): void {
    setSoundWanted(!isAudible);
    if (!isAudible) playSample();
  }
  return (
    <button type="button" class={soundBlocked.value ? "attention" : "in-menu"} onClick={toggle}>
      <Icon name={isAudible ? "sound" : "muted"} />
      {soundBlocked.value ? "Tap to allow sound" : isAudible ? "Sound is on" : "Sound is off"}
    </button>
  );
}
