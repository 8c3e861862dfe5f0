/** The page cannot read its sign-in's cookie, so it asks the service how the sign-in stands, and tells it of use. */

import { batch, computed, signal } from "@preact/signals";
import type { SignInStatus } from "../../src/api/access/sign-in/status.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { credential, forgetCredential } from "./api.js";
import { serviceNow } from "./clock.js";
import { caller, needsSignIn } from "./session.js";

const CHECK_EVERY_MS = 30 * SECOND_MS;
const CHECK_SOON_MS = 3 * SECOND_MS;
const MIN_CHECK_GAP_MS = SECOND_MS / 2;
const REPORT_USE_EVERY_MS = 10 * SECOND_MS;
const TIMEOUT_MS = 10 * SECOND_MS;
/** This holds the id of a sign-in that a person has left, until the service confirms that it has ended. */
const LEFT_KEY = "wardwatch.signed-out";
/** With a key's or a token's name after it, this says that its holder has signed out, until they sign in again. */
const SIGNED_OUT_PREFIX = "wardwatch.signed-out.";
/** The board's own streams and polling are not among these, so a screen that is left alone is idle. */
const SIGNS_OF_USE = ["click", "keydown", "wheel", "touchend"];

export interface End {
  readonly cause: "idle" | "expired";
  /** This is by the service's clock. */
  readonly atMs: number;
}

export const signInStatus = signal<SignInStatus>({});
/** This is set while the end of the sign-in is near. */
export const comingEnd = signal<End | undefined>(undefined);
export const whyEnded = signal<End["cause"] | "signed-out" | "ended" | undefined>(undefined);
export const isPerson = computed(() => !credential.value && signInStatus.value.session !== undefined);
/** This changes whenever someone else may be at the screen. */
export const identity = computed(() => credential.value || signInStatus.value.session?.id);

const otherTabs = new BroadcastChannel("wardwatch.sign-out");
let lastRequest = Promise.resolve();
let timer: number | undefined;
let checkedAtMs = 0;
let lastUseAtMs = 0;
let hasUnreportedUse = false;
let end: (End & { readonly warnMs: number; readonly idleMs: number }) | undefined;

export function startSignIn(): void {
  if (!credential.peek() && localStorage.getItem(LEFT_KEY)) needsSignIn.value = true;
  otherTabs.onmessage = ({ data }: MessageEvent<string>) => leave(data);
  caller.subscribe(followSignOut);
  for (const type of ["storage", "pageshow", "visibilitychange"]) addEventListener(type, followSignOut);
  for (const type of SIGNS_OF_USE) addEventListener(type, noteUse, { capture: true, passive: true });
  document.addEventListener("visibilitychange", () => {
    if (signInStatus.peek().startUrl) checkSignIn();
  });
  checkSignIn();
}

/** Every tab is cleared at once, even if the service cannot be reached. A tab that has someone else's key keeps it. */
export function signOut(): void {
  const { session } = signInStatus.peek();
  if (session) localStorage.setItem(LEFT_KEY, session.id);
  const name = credential.peek() && caller.peek()?.name;
  if (name) localStorage.setItem(SIGNED_OUT_PREFIX + name, "yes");
  otherTabs.postMessage(credential.peek());
  leave(credential.peek());
}

export function noteKeySignIn(name: string): void {
  localStorage.removeItem(SIGNED_OUT_PREFIX + name);
}

/** A message misses a tab that was closed, discarded or on another page, and one that has another token of the same person. */
function followSignOut(): void {
  const name = credential.peek() && caller.peek()?.name;
  if (name && localStorage.getItem(SIGNED_OUT_PREFIX + name)) leave(credential.peek());
}

/** Requests take turns, so that an old answer cannot follow a newer one. */
export function checkSignIn(): void {
  lastRequest = lastRequest.then(() => askService().then(apply, noteFailure));
}

function leave(key: string): void {
  batch(() => {
    if (key) forgetCredential(key);
    showSignedOut("signed-out");
  });
  if (signInStatus.peek().startUrl) checkSignIn();
}

function showSignedOut(why: typeof whyEnded.value): void {
  end = undefined;
  hasUnreportedUse = false;
  batch(() => {
    signInStatus.value = { ...signInStatus.peek(), session: undefined };
    comingEnd.value = undefined;
    if (credential.peek()) return;
    whyEnded.value = why;
    needsSignIn.value = true;
  });
}

function noteUse(): void {
  if (!isPerson.peek()) return;
  lastUseAtMs = serviceNow();
  if (hasUnreportedUse) return;
  hasUnreportedUse = true;
  const isUrgent = comingEnd.peek()?.cause === "idle";
  if (isUrgent || performance.now() - checkedAtMs > REPORT_USE_EVERY_MS) checkSignIn();
  else checkIn(Math.min(REPORT_USE_EVERY_MS, untilWarning()));
}

async function askService(): Promise<SignInStatus> {
  checkedAtMs = performance.now();
  const isUse = hasUnreportedUse;
  let status = await post(isUse ? "use" : "status");
  if (isUse) hasUnreportedUse = false;
  const left = localStorage.getItem(LEFT_KEY);
  if (left === null) return status;
  if (status.session?.id === left) status = await post("end");
  localStorage.removeItem(LEFT_KEY);
  return status;
}

async function post(action: "status" | "use" | "end"): Promise<SignInStatus> {
  const reply = await fetch(`sign-in/${action}`, { method: "POST", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!reply.ok) throw new Error(`The service answered ${reply.status}.`);
  return reply.json();
}

function apply(status: SignInStatus): void {
  const { session } = status;
  batch(() => {
    if (!session && signInStatus.peek().session) {
      const isDue = end !== undefined && end.atMs - serviceNow() < CHECK_SOON_MS;
      showSignedOut(isDue ? end?.cause : "ended");
    }
    signInStatus.value = status;
    if (!session || credential.peek()) return;
    const { idleInMs, expiresInMs, warnMs, idleMs } = session;
    const cause = idleInMs < expiresInMs ? "idle" : "expired";
    end = { cause, atMs: serviceNow() + Math.min(idleInMs, expiresInMs), warnMs, idleMs };
    comingEnd.value = untilWarning() <= 0 ? end : undefined;
    whyEnded.value = undefined;
    needsSignIn.value = false;
  });
  if (!status.startUrl) return;
  const untilEnd = (end?.atMs ?? Infinity) - serviceNow();
  const usualMs = hasUnreportedUse ? REPORT_USE_EVERY_MS : CHECK_EVERY_MS;
  checkIn(comingEnd.peek() ? Math.min(CHECK_SOON_MS, untilEnd) : Math.min(usualMs, untilWarning()));
}

/** A screen that nobody is using must not go on showing patients just because the service is away. */
function noteFailure(): void {
  const isKeptInUse = end?.cause === "idle" && serviceNow() - lastUseAtMs < end.idleMs;
  if (end && end.atMs <= serviceNow() && !isKeptInUse) showSignedOut(end.cause);
  checkIn(credential.peek() ? CHECK_EVERY_MS : CHECK_SOON_MS);
}

function untilWarning(): number {
  return end ? end.atMs - end.warnMs - serviceNow() : Infinity;
}

function checkIn(delayMs: number): void {
  clearTimeout(timer);
  timer = setTimeout(checkSignIn, Math.max(MIN_CHECK_GAP_MS, delayMs));
}
