import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { isWall, linkTo, patientId, view } from "../live/route.js";
import { caller } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { type KnownWard, wardExists, wards, watchedWard } from "../live/wards.js";
import { wardLabel } from "./place-labels.js";

/** The place for patients with no ward is offered only while it has some. */
export function offeredWards(): KnownWard[] {
  return wards.value.filter(({ wardId, hasPatients }) => hasPatients || wardId !== UNASSIGNED);
}

export function WardChooser(): JSX.Element {
  const chosen = watchedWard.value;
  const offered = offeredWards();
  const isFirstGroup = ({ wardId, hasPatients }: KnownWard): boolean => hasPatients || wardId === chosen;
  const empty = offered.filter((ward) => !isFirstGroup(ward));
  const isOffered = chosen === "" || offered.some(({ wardId }) => wardId === chosen);
  const option = ({ wardId }: Pick<KnownWard, "wardId">): JSX.Element => (
    <option key={wardId} value={wardId} selected={wardId === chosen}>
      {wardLabel(wardId)}
    </option>
  );
  return (
    <select
      class="ward"
      aria-label="Ward"
      value={chosen}
      onChange={({ currentTarget }) =>
        location.assign(
          linkTo(currentTarget.value, "", { view: view.value === "handover" ? "handover" : "" }),
        )
      }
    >
      <option value="">{caller.value?.wardIds.length ? "My wards" : "All wards"}</option>
      {!isOffered && option({ wardId: chosen })}
      {offered.filter(isFirstGroup).map(option)}
      {empty.length > 0 && <optgroup label="With no patients">{empty.map(option)}</optgroup>}
    </select>
  );
}

/** The whole hospital has no ward in its address, so the other links lead back to the last one. */
export function ViewLinks(): JSX.Element {
  const lastWard = useRef("");
  if (view.value !== "hospital" && wardExists.value !== false) lastWard.current = watchedWard.value;
  const link = (label: string, ward: string, to: string): JSX.Element => (
    <a href={linkTo(ward, "", { view: to })} aria-current={view.value === to && !patientId.value && "page"}>
      {label}
    </a>
  );
  return (
    <nav class="views in-menu" aria-label="Views">
      {link("Ward", lastWard.current, "")}
      {link("Whole hospital", "", "hospital")}
      {!isWall.value && link("Handover sheet", lastWard.current, "handover")}
    </nav>
  );
}
