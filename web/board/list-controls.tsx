import type { JSX } from "preact";
import { isWall, linkTo, setParameters, view, wardId } from "../live/route.js";
import { caller } from "../live/session.js";
import { patients } from "../live/ward.js";
import { Icon } from "../show/icon.js";
import { count } from "../show/words.js";
import { FILTERS } from "./filters.js";
import { filter, hiddenCritical, listed, PAGE_SIZE, page, pageCount, SORTS, sort } from "./listing.js";
import { FollowShifts, isMine } from "./my-patients.js";

export function ListControls(): JSX.Element {
  const personId = caller.value?.name;
  return (
    <>
      <select
        aria-label="Show"
        class={filter.value ? "filtering" : ""}
        value={filter.value}
        onChange={(event) => setParameters({ filter: event.currentTarget.value, page: "" })}
      >
        <option value="">Everyone</option>
        <option value="mine">My patients</option>
        {Object.entries(FILTERS).map(([name, { label }]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Sort"
        value={sort.value}
        onChange={(event) => setParameters({ sort: event.currentTarget.value, page: "" })}
      >
        {Object.entries(SORTS).map(([name, { label }]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </select>
      {filter.value === "mine" && personId && <FollowShifts key={personId} personId={personId} />}
    </>
  );
}

export function WallSwitch(): JSX.Element {
  const changes = { wall: isWall.value ? "" : "on", view: view.value === "hospital" ? "hospital" : "" };
  return (
    <a class={`button ${isWall.value ? "" : "to-wall"}`} href={linkTo(wardId.value, "", changes)}>
      {isWall.value ? "Leave wall mode" : "Wall mode"}
    </a>
  );
}

/** Says what the list leaves out. It is in the header, so that it cannot be scrolled away. */
export function HiddenPatients(): JSX.Element {
  const hidden = hiddenCritical.value;
  const isFiltered = listed.value.length < patients.value.length;
  const showCritical = linkTo(wardId.value, "", { filter: "critical", sort: "", page: "" });
  return (
    <div class="hidden-patients" role="status">
      {filter.value === "mine" && isMine.value === "unknown" && (
        <span>Your shifts cannot be read just now, so everyone is shown.</span>
      )}
      {isFiltered && (
        <span>
          Showing {listed.value.length} of {patients.value.length}.
        </span>
      )}
      {hidden > 0 && (
        <a class="tag critical filled" href={showCritical}>
          <Icon name="critical" />
          {count(hidden, "patient")} with an unacknowledged critical alert {hidden === 1 ? "is" : "are"}{" "}
          {isFiltered ? "hidden" : "on another page"}
        </a>
      )}
    </div>
  );
}

export function Pager(): JSX.Element | null {
  if (pageCount.value === 1) return null;
  const total = listed.value.length;
  return (
    <nav class="pager" aria-label="Pages">
      <button
        type="button"
        disabled={page.value === 1}
        onClick={() => setParameters({ page: `${page.value - 1}` })}
      >
        Previous
      </button>
      <select
        aria-label="Page"
        value={page.value}
        onChange={(event) => setParameters({ page: event.currentTarget.value })}
      >
        {Array.from({ length: pageCount.value }, (_, index) => (
          <option key={index} value={index + 1}>
            {index * PAGE_SIZE + 1} to {Math.min(total, (index + 1) * PAGE_SIZE)} of {total}
          </option>
        ))}
      </select>
      <button
        type="button"
        disabled={page.value === pageCount.value}
        onClick={() => setParameters({ page: `${page.value + 1}` })}
      >
        Next
      </button>
    </nav>
  );
}
