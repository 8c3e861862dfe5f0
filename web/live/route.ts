import { computed, signal } from "@preact/signals";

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
