import "../styles/board.css";
import "../styles/board-narrow.css";
import "../styles/wall.css";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useDefinitionsOf } from "../live/definitions.js";
import { isWall } from "../live/route.js";
import { findPatient, loaded } from "../live/ward.js";
import { Pips, VITAL_COLUMNS } from "../show/vital.js";
import { useHeldOrder } from "./held-order.js";
import { filter, linkToPatients, onPage, page, SORTS, sort } from "./listing.js";
import { isMine } from "./my-patients.js";
import { PatientRow } from "./patient-row.js";
import { useRowAnchor, useWallFit } from "./row-layout.js";
import { layOutScores, type ScoreLayout } from "./score-layout.js";

export function BoardPage(): JSX.Element {
  // Another choice of patients starts at the top, with no rows held.
  return <Rows key={[sort.value, filter.value, page.value].join()} />;
}

function Rows(): JSX.Element {
  const order = useHeldOrder(onPage.value);
  const element = useRef<HTMLDivElement>(null);
  const keepStill = useRowAnchor(element, order.isHeld);
  const fits = useWallFit(element, isWall.value, order.isHeld);
  useLayoutEffect(() => element.current?.closest("main")?.scrollTo(0, 0), []);
  useDefinitionsOf(Math.max(0, ...order.rows.map(({ scores }) => scores?.policyRevision ?? 0)));
  // A row is drawn again only if its entry or the layout is a new object.
  const newLayout = layOutScores(order.rows);
  const layout = useMemo(() => newLayout, [JSON.stringify(newLayout)]);

  function hold({ target }: Event): void {
    const row = (target as Element).closest("tr");
    if (row) keepStill(row);
    order.hold();
  }
  return (
    <div ref={element} class={`rows ${isWall.value ? "wall" : ""}`}>
      {order.rows.length === 0 ? (
        <NobodyListed />
      ) : (
        <>
          <table
            class={`board ${layout.hasLongLabel ? "long-label" : ""}`}
            style={{ "--score-columns": "var(--score-width) ".repeat(layout.columns.length) || " " }}
            aria-label={`Patients, ${SORTS[sort.value].label.toLowerCase()}`}
          >
            <Headings layout={layout} />
            <tbody
              onPointerMove={hold}
              onPointerDown={hold}
              onKeyUp={hold}
              // A finger "leaves" each time that it lifts, just before it taps again.
              onPointerLeave={(event) => event.pointerType === "mouse" && order.release()}
            >
              {order.rows.map((entry) => (
                <PatientRow
                  key={entry.encounterId}
                  entry={entry}
                  layout={layout}
                  gone={loaded.value && !findPatient(entry.encounterId)}
                />
              ))}
            </tbody>
          </table>
          <Key primaryLabel={layout.primaryLabel} />
        </>
      )}
      <div role="status">
        {order.isOutOfOrder && <p class="held">Order held while you point. It has changed.</p>}
        {!order.isOutOfOrder && !fits && <p class="held">Not everyone fits. Scroll for the rest.</p>}
      </div>
    </div>
  );
}

function NobodyListed(): JSX.Element {
  const isOwn = filter.value === "mine";
  if (isOwn && isMine.value === "loading") return <p class="empty">Finding your patients…</p>;
  return (
    <p class="empty">
      {isOwn
        ? "You are not on duty for any of these patients, and have none of their alerts."
        : "Nobody just now."}{" "}
      <a href={linkToPatients("")}>Show everyone</a>
    </p>
  );
}

function Headings({ layout }: { layout: ScoreLayout }): JSX.Element {
  const headings = [
    ["Bed", "of-bed"],
    ["Patient", "of-patient"],
    [layout.primaryLabel ?? "Primary score", "of-lead"],
    ...VITAL_COLUMNS.map(({ heading }) => [heading, ""]),
    ...layout.columns.map(({ label }) => [label, "other-score"]),
    ["Next set", ""],
    ...(layout.hasSecondLine ? [["Other scores", "unseen other-score"]] : []),
    ["Open alerts", "of-alerts"],
  ];
  return (
    <thead>
      <tr>
        {headings.map(([heading, look], index) => (
          <th key={index} scope="col" class={look}>
            {heading}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function Key({ primaryLabel }: { primaryLabel: string | undefined }): JSX.Element {
  return (
    <ul class="key" aria-label="Key">
      <li>
        <span class="figure tone-2">
          22
          <Pips points={2} of={primaryLabel} />
        </span>
        A dot for each {primaryLabel} point, up to three
      </li>
      <li>
        <span class="figure alerted-warning">38.4</span> The cause of an alert
      </li>
      <li>
        <span class="score incomplete">≥3</span> Incomplete: an input is missing
      </li>
      <li>
        <span class="score expired">3</span> Expired: too old to rely on
      </li>
    </ul>
  );
}
