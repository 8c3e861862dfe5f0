import { computed, effect, signal } from "@preact/signals";
import { SECOND_MS } from "../../src/clinical/time.js";
import { needsSignIn } from "./session.js";
import { soundWanted } from "./sound-setting.js";
import { criticalWaiting } from "./ward.js";
import { status } from "./watch.js";

interface Tune {
  readonly pitchHz: number;
  readonly beepsAtS: readonly number[];
  readonly repeatMs: number;
}

const CRITICAL: Tune = { pitchHz: 880, beepsAtS: [0, 0.2, 0.4, 0.8, 1], repeatMs: 6 * SECOND_MS };
const NOT_LIVE: Tune = { pitchHz: 392, beepsAtS: [0, 0.35], repeatMs: 20 * SECOND_MS };
const BEEP_S = 0.16;
const VOLUME = 0.4;

let audio: AudioContext | undefined;
const running = signal(false);

/** A browser plays nothing until someone has touched the page. */
export const soundBlocked = computed(() => soundWanted.value && !running.value);

const tune = computed((): Tune | undefined => {
  if (!soundWanted.value || !running.value) return undefined;
  if (criticalWaiting.value.length > 0) return CRITICAL;
  const isDown = needsSignIn.value || (status.value !== "live" && status.value !== "connecting");
  return isDown ? NOT_LIVE : undefined;
});

export function startSound(): void {
  soundWanted.subscribe(wake);
  for (const gesture of ["click", "keyup"]) addEventListener(gesture, wake);
  effect(() => {
    const current = tune.value;
    if (!current) return undefined;
    play(current);
    const timer = setInterval(play, current.repeatMs, current);
    return () => clearInterval(timer);
  });
}

/** One beep, by which to set the volume. */
export function playSample(): void {
  play({ ...CRITICAL, beepsAtS: [0] });
}

function wake(): void {
  if (!soundWanted.peek()) return;
  audio ??= new AudioContext();
  audio.onstatechange = noteState;
  void audio.resume().then(noteState);
}

function noteState(): void {
  running.value = audio?.state === "running";
}

function play({ pitchHz, beepsAtS }: Tune): void {
  if (!audio) return;
  for (const offsetS of beepsAtS) {
    const at = audio.currentTime + offsetS;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: pitchHz });
    const envelope = new GainNode(audio, { gain: 0 });
    envelope.gain.setValueCurveAtTime([0, VOLUME, VOLUME, VOLUME, VOLUME, 0], at, BEEP_S);
    tone.connect(envelope).connect(audio.destination);
    tone.start(at);
    tone.stop(at + BEEP_S);
  }
}
