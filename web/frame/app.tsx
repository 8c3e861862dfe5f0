import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { BoardPage } from "../board/board-page.js";
import { isArriving } from "../board/listing.js";
import { OnDuty } from "../board/on-duty.js";
import { Dialogs } from "../dialogs/dialogs.js";
import { HandoverPage } from "../handover/handover-page.js";
import { HospitalPage } from "../hospital/hospital-page.js";
import { identity } from "../live/hospital-sign-in.js";
import { patientId, view, wardId } from "../live/route.js";
import { caller, needsSignIn } from "../live/session.js";
import { criticalWaiting } from "../live/ward.js";
import { wardExists } from "../live/wards.js";
import { status, warns } from "../live/watch.js";
import { PatientPage } from "../patient/patient-page.js";
import { Header } from "./header.js";
import { hasPatients, NoPatients } from "./no-patients.js";
import { SignIn } from "./sign-in.js";
import { StatusBanner } from "./status-banner.js";
import { Summary } from "./summary.js";

export function App(): JSX.Element {
  // Without this, a bug in drawing would leave the last good picture on the wall.
  const [failure] = useErrorBoundary((error) => reportError(error));
  const isLive = status.value === "live" && !needsSignIn.value && !failure;
  useTitle(isLive);
  if (failure) return <p class="unstarted">The board has failed and is not live. Reload the page.</p>;
  if (needsSignIn.value) return <SignIn />;
  return (
    <div class={`frame ${warns.value ? "not-live" : ""}`}>
      <header>
        <Header />
        <StatusBanner />
        {wardExists.value !== false && <Summary />}
        {caller.value && wardExists.value && !patientId.value && <OnDuty key={wardId.value} />}
      </header>
      <Page />
      <Dialogs key={identity.value} />
    </div>
  );
}

function Page(): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const id = patientId.value;
  // What had the focus is gone after a change of page, and the arrow keys should scroll the new one.
  useEffect(() => {
    main.current?.focus();
    main.current?.scrollTo(0, 0);
  }, [id, view.value]);
  return (
    <main ref={main} tabIndex={-1}>
      {id && caller.value ? <PatientPage key={id} encounterId={id} /> : <Patients />}
    </main>
  );
}

function Patients(): JSX.Element {
  if (!hasPatients.value && !isArriving.value) return <NoPatients />;
  if (view.value === "handover") return <HandoverPage />;
  return view.value === "hospital" ? <HospitalPage /> : <BoardPage key={wardId.value} />;
}

/** The tab's title warns too. It names no patient, because browsers keep titles in their history. */
function useTitle(isLive: boolean): void {
  const critical = criticalWaiting.value.length;
  const parts = [!isLive && "NOT LIVE", critical > 0 && `${critical} critical`, wardId.value, "Wardwatch"];
  document.title = parts.filter(Boolean).join(" · ");
}
