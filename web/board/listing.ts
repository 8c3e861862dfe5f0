/** Which patients the board lists, and in what order, as the address asks. */
import { computed } from "@preact/signals";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Compare } from "../live/live-list.js";
import { byBed, soonestDueFirst, worstFirst } from "../live/patient-order.js";
import { linkTo, parameter, view } from "../live/route.js";
import { criticalWaiting, firstArrivals, type PatientTest, patients, selectPatients } from "../live/ward.js";
import { watchedWard } from "../live/wards.js";
import { FILTERS, type FilterName } from "./filters.js";
import { isMine } from "./my-patients.js";

/** More than any one ward has. */
export const PAGE_SIZE = 100;

/** By their names in the address. */
export const SORTS = {
  "": { label: "Worst first", order: worstFirst },
  bed: { label: "By bed", order: byBed },
  due: { label: "Next set due", order: soonestDueFirst },
} satisfies Record<string, { label: string; order: Compare<BoardEntry> }>;

const asked = { sort: parameter("sort"), filter: parameter("filter"), page: parameter("page") };

// A mistyped name shows everyone, worst first.
export const sort = computed(() =>
  Object.hasOwn(SORTS, asked.sort.value) ? (asked.sort.value as keyof typeof SORTS) : "",
);
export const filter = computed(() => {
  const name = asked.filter.value;
  return name === "mine" || Object.hasOwn(FILTERS, name) ? (name as FilterName | "mine") : "";
});

/** Links to the board of the patients who are being followed, with this filter or with none. */
export function linkToPatients(name: FilterName | ""): string {
  return linkTo(watchedWard.value, "", { filter: name, page: "" });
}

const test = computed((): PatientTest => {
  if (filter.value === "") return () => true;
  if (filter.value !== "mine") return FILTERS[filter.value].test;
  const mine = isMine.value;
  return typeof mine === "function" ? mine : () => mine === "unknown";
});

const selection = computed(() =>
  filter.value || sort.value ? selectPatients(test.value, SORTS[sort.value].order) : patients,
);

/** The patients who pass the filter, on every page. */
export const listed = computed(() => selection.value.value);
export const pageCount = computed(() => Math.max(1, Math.ceil(listed.value.length / PAGE_SIZE)));
/** It counts from 1. */
export const page = computed(() =>
  Math.min(Math.max(1, Number.parseInt(asked.page.value, 10) || 1), pageCount.value),
);

/** The first part of a board is its first page only if everyone is wanted, worst first. */
export const isArriving = computed(
  () =>
    firstArrivals.value.length > 0 &&
    patients.value.length === 0 &&
    [view, sort, filter, asked.page].every(({ value }) => value === ""),
);

export const onPage = computed(() =>
  (isArriving.value ? firstArrivals : listed).value.slice(
    (page.value - 1) * PAGE_SIZE,
    page.value * PAGE_SIZE,
  ),
);

/** How many patients with an unacknowledged critical alert are filtered out, or are on another page. */
export const hiddenCritical = computed(() => {
  const visible = new Set(onPage.value);
  return criticalWaiting.value.filter((entry) => !visible.has(entry)).length;
});
