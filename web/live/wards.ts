import { batch, computed, signal } from "@preact/signals";
import type { Ward } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { encounters } from "./api.js";
import { allPages } from "./fetched.js";
import { view, wardId } from "./route.js";
import { seenWards } from "./ward.js";

const REFRESH_MS = 15 * SECOND_MS;
/** This applies while the ward on show is not known to exist. */
const REFRESH_SOON_MS = 2 * SECOND_MS;

export type KnownWard = Pick<Ward, "wardId" | "hasPatients">;

const listed = signal<readonly KnownWard[]>([]);
/** This ward was on show when the list was asked for. An older list could lack a ward that is new. */
const listedFor = signal<string | undefined>(undefined);

/** The ward whose patients the page follows, or "" for all that the caller may see. */
export const watchedWard = computed(() => (view.value === "hospital" ? "" : wardId.value));

/** Ward 2 comes before ward 10. */
export const compareWardIds = new Intl.Collator("en", { numeric: true }).compare;

/** Every ward that the caller may see. A ward's first patient shows that it exists before the list does. */
export const wards = computed((): readonly KnownWard[] => {
  const byId = new Map(listed.value.map((ward) => [ward.wardId, ward]));
  for (const wardId of seenWards.value)
    if (!byId.has(wardId)) byId.set(wardId, { wardId, hasPatients: true });
  return [...byId.values()].sort((a, b) => compareWardIds(a.wardId, b.wardId));
});

/** Whether the watched ward exists for this caller. It is undefined until the service has said. */
export const wardExists = computed((): boolean | undefined => {
  const watched = watchedWard.value;
  if (watched === "" || wards.value.some(({ wardId }) => wardId === watched)) return true;
  return listedFor.value === watched ? false : undefined;
});

/** Keeps the list up to date until `stop` is raised. After a failure the last one stands, and the board's stream reports the trouble. */
export async function followWards(stop: AbortSignal): Promise<void> {
  listedFor.value = undefined;
  while (!stop.aborted) {
    const pages = await allPages((paging) => encounters.listWards(paging, { signal: stop })).catch(() => {});
    if (pages && !stop.aborted)
      batch(() => {
        listed.value = pages.flatMap((page) => page.wards);
        listedFor.value = watchedWard.peek();
      });
    await new Promise((resolve) =>
      setTimeout(resolve, pages && wardExists.peek() ? REFRESH_MS : REFRESH_SOON_MS),
    );
  }
}

export function forgetWards(): void {
  batch(() => {
    listed.value = [];
    listedFor.value = undefined;
    seenWards.value = new Set();
  });
}
