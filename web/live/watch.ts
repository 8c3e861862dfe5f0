import { Code } from "@connectrpc/connect";
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Heartbeat } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { BoardChange, WatchBoardResponse } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { SubscribeAlertsResponse } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { MINUTE_MS, SECOND_MS } from "../../src/clinical/time.js";
import { access, hasCode, subscribeAlerts, watchBoard } from "./api.js";
import { serviceNow, setServiceClock } from "./clock.js";
import { type Follower, follow } from "./follow.js";
import { checkSignIn, identity, isPerson } from "./hospital-sign-in.js";
import { caller, needsSignIn } from "./session.js";
import { soundWanted } from "./sound-setting.js";
import {
  applyChange,
  clearWard,
  dropRecordedProvisionals,
  loaded,
  patients,
  provisionalAlerts,
  setProvisional,
  showFirstPart,
} from "./ward.js";
import { followWards, forgetWards, wardExists, watchedWard } from "./wards.js";

/** Ends a provisional alert whose replica died before it could record or withdraw it. */
const PROVISIONAL_GRACE_MS = 5 * MINUTE_MS;
const FIRST_BOARD_MS = 2 * SECOND_MS;
const READY_TIMEOUT_MS = 5 * SECOND_MS;

type StreamStatus = "live" | "connecting" | "paused" | "lost" | "refused";
export type Status = StreamStatus | "degraded" | "not-ready" | "no-such-ward";

const stream = signal<StreamStatus>("connecting");
const degraded = signal(false);
const ready = signal(true);

export const status = computed((): Status => {
  if (stream.value !== "live" && stream.value !== "connecting") return stream.value;
  if (degraded.value) return "degraded";
  if (!ready.value) return "not-ready";
  // The stream of a mistyped ward is as healthy as any other, and will never have a patient.
  if (wardExists.value === false) return "no-such-ward";
  return wardExists.value ? stream.value : "connecting";
});
/** When the board was last known to be right, by the service's clock. */
export const lastLiveAt = signal<number | undefined>(undefined);

const justStarted = signal(true);
let startTimer: number | undefined;

/** The whole page should warn. It does not for the moment that an empty page takes to fill. */
export const warns = computed(() => {
  const isFilling = status.value === "connecting" && justStarted.value && !(loaded.value && wardExists.value);
  return status.value !== "live" && !isFilling;
});

const hidden = signal(document.hidden);
// HTTP/1.1 gives all tabs six connections to share, so one that is neither seen nor heard lets go.
const wanted = computed(() => !hidden.value || soundWanted.value);

// The second stream is opened only when needed. The service then sends the provisional alerts that stand.
const followsProvisionals = computed(() => degraded.value || provisionalAlerts.value.length > 0);

let lastDegradedAt = 0;

export function startWatching(): void {
  document.addEventListener("visibilitychange", () => {
    hidden.value = document.hidden;
  });
  identity.subscribe(forgetCaller);
  watchedWard.subscribe(forgetBoard);
  effect(() => {
    const wardIds = watchedWard.value ? [watchedWard.value] : [];
    const stop = new AbortController();
    void identity.value;
    stream.value = wanted.value ? "connecting" : "paused";
    if (wanted.value && !needsSignIn.value)
      untracked(() => {
        void follow(boardFollower(wardIds), stop.signal);
        void followWards(stop.signal);
      });
    return () => stop.abort();
  });
  effect(() => {
    const wardIds = watchedWard.value ? [watchedWard.value] : [];
    const stop = new AbortController();
    if (wanted.value && followsProvisionals.value)
      untracked(() => follow(provisionalFollower(wardIds), stop.signal));
    return () => stop.abort();
  });
}

function forgetBoard(): void {
  clearWard();
  lastLiveAt.value = undefined;
  justStarted.value = true;
  clearTimeout(startTimer);
  startTimer = setTimeout(() => {
    justStarted.value = false;
  }, FIRST_BOARD_MS);
}

function forgetCaller(): void {
  forgetBoard();
  caller.value = undefined;
  forgetWards();
  degraded.value = false;
}

function boardFollower(wardIds: string[]): Follower<WatchBoardResponse> {
  let parts: BoardChange[] = [];
  return {
    async *open(signal) {
      parts = [];
      caller.value = await access.getCaller({}, { signal });
      yield* watchBoard({ wardIds, omitNamedScores: true }, { signal });
    },
    receive({ message }) {
      batch(() => {
        if (message.case === "heartbeat") onHeartbeat(message.value);
        if (message.case === "change" && parts.push(message.value) === 1) onFirstPart(message.value);
        if (message.case === "change" && !message.value.more) onChange(parts.splice(0));
        if (status.peek() !== "live") return;
        lastLiveAt.value = serviceNow();
        retireProvisionals();
      });
    },
    lost: (error) => batch(() => onLost(error)),
  };
}

function onFirstPart(part: BoardChange): void {
  // The board arrives before the first heartbeat, and its scores carry the service's time too.
  const at = part.entries[0]?.scores?.at;
  if (at && (part.reset || patients.peek().length === 0)) setServiceClock(at);
  if (part.reset) void checkReadiness();
  if (part.more && !loaded.peek()) showFirstPart(part);
}

function onChange(parts: readonly BoardChange[]): void {
  applyChange(parts);
  stream.value = "live";
}

function onHeartbeat(heartbeat: Heartbeat): void {
  if (heartbeat.at) setServiceClock(heartbeat.at);
  degraded.value = heartbeat.degraded;
  if (heartbeat.degraded) lastDegradedAt = serviceNow();
  // The service answers again, but only a whole board makes the page live.
  if (stream.peek() !== "live") stream.value = "connecting";
  void checkReadiness();
}

function onLost(error: unknown): void {
  if (hasCode(error, Code.Unauthenticated)) {
    forgetCaller();
    // A person's streams also end when their roles change, and then open again.
    if (isPerson.peek()) checkSignIn();
    else needsSignIn.value = true;
    stream.value = "connecting";
  } else if (hasCode(error, Code.PermissionDenied, Code.InvalidArgument)) {
    forgetBoard();
    stream.value = "refused";
  } else {
    stream.value = "lost";
  }
}

/** Only a plain "no" counts: a proxy may hide the route, and a dead service is the stream's to find. */
async function checkReadiness(): Promise<void> {
  const reply = await fetch("health/ready", { signal: AbortSignal.timeout(READY_TIMEOUT_MS) }).catch(
    () => {},
  );
  ready.value = reply?.status !== 503;
}

function retireProvisionals(): void {
  if (provisionalAlerts.peek().length === 0) return;
  if (serviceNow() - lastDegradedAt > PROVISIONAL_GRACE_MS) provisionalAlerts.value = [];
  else dropRecordedProvisionals();
}

function provisionalFollower(wardIds: string[]): Follower<SubscribeAlertsResponse> {
  return {
    open: (signal) => subscribeAlerts({ wardIds, observer: true }, { signal }),
    receive({ message }) {
      if (message.case === "event" && message.value.alert?.provisional) setProvisional(message.value.alert);
    },
    // The page already says that the service is degraded, and the board's stream finds anything worse.
    lost() {},
  };
}
