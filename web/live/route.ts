import { computed, type ReadonlySignal, signal } from "@preact/signals";

const VIEW_KEY = "wardwatch.view";

/** The service names here why a sign-in failed, when it sends the browser back. */
export const signInProblem = signal(new URLSearchParams(location.search).get("problem") ?? "");

/** The view waits in the tab during a sign-in, so that no server is told which patient was on show. */
export function keepView(): void {
  sessionStorage.setItem(VIEW_KEY, location.hash);
}

const keptView = sessionStorage.getItem(VIEW_KEY) ?? "";
sessionStorage.removeItem(VIEW_KEY);
if (keptView || signInProblem.peek()) history.replaceState(null, "", `./${location.hash || keptView}`);

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

const parameters = computed(() => new URLSearchParams(hash.value.slice(1)));

/** Follows one parameter of the address. It is "" while the address lacks it. */
export function parameter(name: string): ReadonlySignal<string> {
  return computed(() => parameters.value.get(name) ?? "");
}

/** The ward on show, or "" for all that the caller may see. */
export const wardId = parameter("ward");
/** The screen hangs where visitors can read it. A bare `wall` counts, as people type it. */
export const isWall = computed(() => parameters.value.has("wall"));

const asked = { patient: parameter("patient"), view: parameter("view") };

// A patient's page and the handover sheet are full of what staff have typed, so a wall has neither.
/** The encounter whose page is open, or "" on the board. */
export const patientId = computed(() => (isWall.value ? "" : asked.patient.value));
/** A screen other than the board, or "". */
export const view = computed((): "hospital" | "handover" | "" => {
  const name = asked.view.value;
  return name === "hospital" || (name === "handover" && !isWall.value) ? name : "";
});

/** New values for some parameters. "" takes one out of the address. */
export type Changes = Readonly<Record<string, string>>;

/** Links to the present address with these changes. */
export function linkWith(changes: Changes): string {
  const next = new URLSearchParams(parameters.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") next.delete(name);
    else next.set(name, value);
  }
  return `#${next}`;
}

/**
 * Links to a ward's board, or to a patient's page, with any further changes. Wall mode and the order are kept.
 * A filter and a page are kept only within their ward, so that another ward never opens with patients hidden.
 */
export function linkTo(ward: string, patient = "", changes: Changes = {}): string {
  const kept = ["wall", "sort", ...(ward === wardId.value ? ["filter", "page"] : [])];
  const dropped = [...parameters.value.keys()].filter((name) => !kept.includes(name));
  return linkWith({ ...Object.fromEntries(dropped.map((name) => [name, ""])), ward, patient, ...changes });
}

/** Goes to the present address with these changes. Back undoes it. */
export function setParameters(changes: Changes): void {
  location.assign(linkWith(changes));
}
