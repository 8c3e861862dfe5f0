import { signal } from "@preact/signals";

const SOUND_KEY = "wardwatch.sound";

/** Whether this screen should sound. It is remembered across restarts. */
export const soundWanted = signal(localStorage.getItem(SOUND_KEY) === "on");

export function setSoundWanted(on: boolean): void {
  localStorage.setItem(SOUND_KEY, on ? "on" : "off");
  soundWanted.value = on;
}
