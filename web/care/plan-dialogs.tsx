import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { MINUTE_MS, SECOND_MS } from "../../src/clinical/time.js";
import { encounters } from "../live/api.js";
import { count } from "../show/words.js";
import { Choices, PlanEndField, readPlanEnd } from "./fields.js";
import { describeMuted } from "./plan-words.js";
import { StayDialog, type StayRequest, useSeenStay } from "./stay-dialog.js";

const PAUSE_MINUTES = [30, 60, 120, 240, 480, 720, 1440];
const USUAL_PAUSE_MINUTES = 60;

export function PauseDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  async function send(request: StayRequest, fields: FormData): Promise<undefined> {
    const seconds = BigInt((Number(fields.get("minutes")) * MINUTE_MS) / SECOND_MS);
    await encounters.pauseMonitoring({ ...request, duration: { seconds } });
  }
  return (
    <StayDialog
      stay={useSeenStay(entry)}
      title="Pause"
      action="Pause"
      reason="required"
      effect="Nobody is paged for an overdue set or a lost monitor signal until the pause ends, but abnormal readings still score and page."
      send={send}
    >
      <label class="field">
        From now, for
        <select name="minutes">
          {PAUSE_MINUTES.map((minutes) => (
            <option key={minutes} value={minutes} selected={minutes === USUAL_PAUSE_MINUTES || undefined}>
              {minutes < 60 ? count(minutes, "minute") : count(minutes / 60, "hour")}
            </option>
          ))}
        </select>
      </label>
    </StayDialog>
  );
}

export function EndPauseDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  return (
    <StayDialog
      stay={useSeenStay(entry)}
      title="End pause"
      action="End pause"
      reason="optional"
      effect="An overdue set or a lost monitor signal pages again from now."
      send={async (request) => void (await encounters.resumeMonitoring(request))}
    />
  );
}

const MUTED_RULES = { all: ["all"], routine: ["overdue", "signal-lost"] };
const MUTING = { all: "Every alert", routine: "Only overdue sets and lost monitor signals" };
const MUTING_EFFECTS = {
  all: "Readings are still scored, but until the review none pages anyone, however bad; a raised concern still does.",
  routine:
    "Until the review nobody is paged for an overdue set or a lost signal, but abnormal readings still score and page.",
  present: "Until the review the same alerts stay stopped, and all others page as usual.",
};

export function ComfortCareDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const plan = stay.encounter.comfortCare;
  // The command line can mute any list of rules, and renewing such a plan must not widen it.
  const present = plan?.mutedRules ?? [];
  const usual = (["all", "routine"] as const).find((key) => MUTED_RULES[key].join() === present.join());
  const chosen = useSignal<keyof typeof MUTING_EFFECTS | undefined>(plan && (usual ?? "present"));
  const options = plan && !usual ? { present: `As now (${describeMuted(present)})`, ...MUTING } : MUTING;

  async function send(request: StayRequest, fields: FormData): Promise<undefined> {
    const mutedRules = { ...MUTED_RULES, present }[chosen.value ?? "present"];
    await encounters.setComfortCare({ ...request, mutedRules, reviewAt: readPlanEnd(fields) });
  }

  return (
    <StayDialog
      stay={stay}
      title="Comfort care"
      action={plan ? "Renew comfort care" : "Start comfort care"}
      reason="required"
      effect={
        chosen.value
          ? MUTING_EFFECTS[chosen.value]
          : "The alerts that you choose page nobody until the review."
      }
      send={send}
    >
      <Choices legend="Alerts to stop" options={options} chosen={chosen} />
      <PlanEndField label="Review by" />
    </StayDialog>
  );
}

export function EndComfortCareDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  return (
    <StayDialog
      stay={useSeenStay(entry)}
      title="End comfort care"
      action="End comfort care"
      reason="required"
      effect="Every alert applies again at once, so the latest readings may page now, up to the rapid response team."
      send={async (request) => void (await encounters.setComfortCare(request))}
    />
  );
}
