/** A board with no rows says why, because a ward where all is well would look much the same. */
import "../styles/no-patients.css";
import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { spellWard } from "../../src/rota/check-shift.js";
import { AdmitButton } from "../care/admit-dialog.js";
import { isWall, linkTo } from "../live/route.js";
import { caller } from "../live/session.js";
import { loaded, patients, UNASSIGNED } from "../live/ward.js";
import { wardExists, watchedWard } from "../live/wards.js";
import { offeredWards } from "./navigation.js";
import { wardLabel } from "./place-labels.js";

export const hasPatients = computed(() => patients.value.length > 0);

const isLimited = (): boolean => (caller.value?.wardIds.length ?? 0) > 0;

export function NoPatients(): JSX.Element {
  const ward = watchedWard.value;
  if (wardExists.value === false) return <NoSuchWard ward={ward} />;
  if (!loaded.value || !wardExists.value) return <p class="empty">No patients can be shown yet.</p>;
  return ward || isLimited() ? <EmptyWard ward={ward} /> : <EmptyHospital />;
}

function NoSuchWard({ ward }: { ward: string }): JSX.Element {
  const wardIds = offeredWards().map(({ wardId }) => wardId);
  return (
    <section class="card no-patients">
      <h2>No such ward</h2>
      <p>
        {isLimited() ? "None of the wards that you may see is" : "No ward is"} called <q>{ward}</q>.{" "}
        <Suggestion ward={ward} among={wardIds} />
      </p>
      <ul class="ward-links" aria-label="Wards">
        {["", ...wardIds].map((wardId) => (
          <li key={wardId}>
            <a class="button" href={linkTo(wardId)}>
              {wardLabel(wardId) || (isLimited() ? "My wards" : "All wards")}
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}

function EmptyWard({ ward }: { ward: string }): JSX.Element {
  if (ward === UNASSIGNED) return <p class="empty">Every patient has a ward.</p>;
  // One mistyped admission makes 7B exist beside 7b.
  const occupied = offeredWards().flatMap(({ wardId, hasPatients }) =>
    hasPatients && wardId !== ward ? wardId : [],
  );
  return (
    <section class="card no-patients">
      <h2>There are no patients on {ward || "your wards"}</h2>
      <p>
        A patient appears here as soon as they are admitted or moved here.{" "}
        <Suggestion ward={ward} among={occupied} />
      </p>
      {!isWall.value && <AdmitButton class="primary" />}
    </section>
  );
}

function Suggestion({ ward, among }: { ward: string; among: readonly string[] }): JSX.Element | null {
  const likely = spellWard(ward, new Set(among));
  return likely === ward ? null : (
    <b>
      Did you mean <a href={linkTo(likely)}>{likely}</a>?
    </b>
  );
}

function EmptyHospital(): JSX.Element {
  return (
    <section class="card no-patients">
      <h2>There are no patients on any ward</h2>
      <p>
        A ward appears with its first patient. Ward staff can admit one here, or with{" "}
        <code>wardwatch admit</code>.
      </p>
      {!isWall.value && <AdmitButton class="primary" />}
      <h3>Try it with simulated patients</h3>
      <p>
        Run <code>wardwatch demo</code> in a terminal, and open the address that it prints. It has a database
        of its own, so nothing is added here.
      </p>
      <h3>Connect the hospital's systems</h3>
      <p>
        Admissions and results can arrive by HL7 v2, FHIR or gRPC. If they already should, run{" "}
        <code>wardwatch feeds</code> to see what has come.
      </p>
    </section>
  );
}
