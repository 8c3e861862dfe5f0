import { computed, signal } from "@preact/signals";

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

const parameter = (name: string): string => new URLSearchParams(hash.value.slice(1)).get(name) ?? "";

/** The ward on show, or "" for all that the caller may see. */
export const wardId = computed(() => parameter("ward"));
/** The encounter whose page is open, or "" on the board. */
export const patientId = computed(() => parameter("patient"));

export function linkTo(ward: string, patient = ""): string {
  const given = Object.entries({ ward, patient }).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(given)}`;
}
