import { useSignal } from "@preact/signals";
import type { ComponentType, JSX } from "preact";
import { useRef } from "preact/hooks";
import type { BoardEntry, Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PatientClass } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { EndReviewDialog } from "../dialogs/reason-dialogs.js";
import { mayAct, mayChart } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { DetailsDialog, PregnancyDialog } from "./details-dialogs.js";
import { ClearLimitsDialog, LimitsDialog } from "./limits-dialogs.js";
import { DischargeDialog, MoveDialog, UndoDischargeDialog } from "./movement-dialogs.js";
import { hasOwnLimits, readSettings } from "./own-limits.js";
import { ComfortCareDialog, EndComfortCareDialog, EndPauseDialog, PauseDialog } from "./plan-dialogs.js";
import { ScaleDialog } from "./scale-dialog.js";

type Action = readonly [label: string, dialog: ComponentType<{ entry: BoardEntry }>, applies: unknown];

function groupsOf(entry: BoardEntry, encounter: Encounter): [string, Action[]][] {
  const { dischargedAt, died, wardId, pausedUntil, comfortCare, patientPolicy, review } = encounter;
  const [mayMove, mayPlan] = [mayChart(entry), mayAct(entry) && !dischargedAt];
  const groups: Record<string, Action[]> = {
    Stay: [
      [wardId === UNASSIGNED ? "Move to a ward" : "Move", MoveDialog, mayMove && !dischargedAt],
      ["Discharge", DischargeDialog, mayMove && !dischargedAt],
      [died ? "Undo the record of death" : "Undo discharge", UndoDischargeDialog, mayMove && dischargedAt],
      ["Record a death", DischargeDialog, mayMove && dischargedAt && !died],
      ["Correct name or date of birth", DetailsDialog, mayMove],
    ],
    Scoring: [
      ["SpO₂ scale", ScaleDialog, mayPlan],
      ["Pregnancy and birth", PregnancyDialog, mayMove && !dischargedAt],
      ["Own limits", LimitsDialog, mayPlan],
      ["Clear own limits", ClearLimitsDialog, mayPlan && hasOwnLimits(readSettings(patientPolicy?.settings))],
    ],
    Paging: [
      ["Pause", PauseDialog, mayPlan],
      ["End pause", EndPauseDialog, mayPlan && pausedUntil],
      ["Comfort care", ComfortCareDialog, mayPlan],
      ["End comfort care", EndComfortCareDialog, mayPlan && comfortCare],
      ["End review", EndReviewDialog, mayPlan && review],
    ],
  };
  return Object.entries(groups)
    .map(([name, actions]): [string, Action[]] => [name, actions.filter(([, , applies]) => applies)])
    .filter(([, actions]) => actions.length > 0);
}

/** The button, and the panel that it opens under the heading's other actions. */
export function MoreActions({ entry }: { entry: BoardEntry }): JSX.Element | null {
  const isOpen = useSignal(false);
  const toggle = useRef<HTMLButtonElement>(null);
  // A stay of unidentified readings is nobody's, and the service lets it be neither moved nor named.
  const { encounter } = entry;
  const groups =
    encounter && encounter.patientClass !== PatientClass.UNIDENTIFIED ? groupsOf(entry, encounter) : [];
  if (groups.length === 0) return null;

  /** A dialog gives the focus back to whatever had it, so that must be something which stays on the page. */
  function close(): void {
    toggle.current?.focus();
    isOpen.value = false;
  }

  const closeOnEscape = (event: KeyboardEvent): void => {
    if (event.key === "Escape") close();
  };

  return (
    <>
      <button
        ref={toggle}
        type="button"
        class="more-toggle"
        aria-expanded={isOpen.value}
        onKeyDown={closeOnEscape}
        onClick={() => {
          isOpen.value = !isOpen.value;
        }}
      >
        More
      </button>
      {isOpen.value && (
        <div class="more-actions">
          {groups.map(([name, actions]) => (
            <fieldset key={name} onKeyDown={closeOnEscape}>
              <legend>{name}</legend>
              {actions.map(([label, Dialog]) => (
                <button
                  key={label}
                  type="button"
                  onClick={() => {
                    close();
                    openDialog(<Dialog entry={entry} />);
                  }}
                >
                  {label}
                </button>
              ))}
            </fieldset>
          ))}
        </div>
      )}
    </>
  );
}
