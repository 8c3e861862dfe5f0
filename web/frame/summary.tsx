import "../styles/counts.css";
import type { ComponentChildren, JSX } from "preact";
import { FILTERS, type FilterName } from "../board/filters.js";
import { HiddenPatients, ListControls, Pager, WallSwitch } from "../board/list-controls.js";
import { filter, isArriving, linkToPatients } from "../board/listing.js";
import { linkTo, patientId, view } from "../live/route.js";
import {
  criticalWaiting,
  loaded,
  patients,
  selectPatients,
  UNASSIGNED,
  unassignedCount,
} from "../live/ward.js";
import { Icon, type IconName } from "../show/icon.js";
import { bedAndName, count } from "../show/words.js";

const MAX_ANNOUNCED = 5;

const COUNTED = new Map(Object.entries(FILTERS).map(([name, { test }]) => [name, selectPatients(test)]));

/** The ward in one line. It stays in view on a patient's page, and above rows that are scrolled away. */
export function Summary(): JSX.Element {
  const waiting = criticalWaiting.value;
  const hasRows = !patientId.value && !view.value && patients.value.length > 0;
  return (
    <div class="counts">
      {isArriving.value && <b>Loading the other patients…</b>}
      {loaded.value && (
        <a class="tag everyone" href={linkToPatients("")}>
          {count(patients.value.length, "patient")}
        </a>
      )}
      <Count of="critical" icon="critical" look={`critical ${waiting.length > 0 ? "filled calling" : ""}`}>
        {(n) => `${n} critical${waiting.length > 0 ? `, ${waiting.length}\u00a0unacknowledged` : ""}`}
      </Count>
      <Count of="no-responder" look="critical filled">
        {(n) => `${n} with no responder`}
      </Count>
      <Count of="not-rechecked" icon="clock" look="critical filled">
        {(n) => `${n} not rechecked`}
      </Count>
      <Count of="warning" icon="warning" look="warning">
        {(n) => count(n, "warning")}
      </Count>
      <Count of="waiting">{(n) => `${n} waiting`}</Count>
      <Count of="overdue" icon="clock">
        {(n) => `${n} overdue`}
      </Count>
      <Count of="no-receiver" look="gap">
        {(n) => `Alerts are not reaching the usual pager for ${count(n, "patient")}`}
      </Count>
      {unassignedCount.value > 0 && (
        <a class="tag gap" href={linkTo(UNASSIGNED)}>
          {count(unassignedCount.value, "patient")} with no ward
        </a>
      )}
      {hasRows && (
        <div class="list-notes">
          <HiddenPatients />
          <Pager />
        </div>
      )}
      <span class="list-controls">
        {hasRows && <ListControls />}
        <WallSwitch />
      </span>
      <span class="unseen" aria-live="assertive">
        {waiting.length > 0 &&
          `Critical alert: ${waiting.slice(0, MAX_ANNOUNCED).map(bedAndName).join("; ")}`}
      </span>
    </div>
  );
}

interface CountProps {
  readonly of: FilterName;
  readonly icon?: IconName;
  readonly look?: string;
  readonly children: (patients: number) => ComponentChildren;
}

/** It leads to the patients whom it counts, and is absent while there are none. */
function Count({ of, icon, look = "", children }: CountProps): JSX.Element | null {
  const total = COUNTED.get(of)?.value.length ?? 0;
  if (total === 0) return null;
  return (
    <a class={`tag ${look}`} href={linkToPatients(of)} aria-current={filter.value === of && !patientId.value}>
      {icon && <Icon name={icon} />}
      {children(total)}
    </a>
  );
}
