import { type Signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Limits } from "../../gen/ts/wardwatch/v1/policy_service_pb.js";
import { showUnit } from "../../src/clinical/codes/units.js";
import type { Outcome } from "../dialogs/form-dialog.js";
import { policy } from "../live/api.js";
import { useFetched } from "../live/fetched.js";
import { findInput } from "../show/inputs.js";
import { PlanEndField, readPlanEnd } from "./fields.js";
import {
  applyEdits,
  type Edits,
  hasOwnLimits,
  LEVEL_KEYS,
  LEVELS,
  type LimitRow,
  type OwnSettings,
  readSettings,
  showLimit,
  writeSettings,
} from "./own-limits.js";
import { limitsLabel, ON_SCALE_2 } from "./plan-words.js";
import { readScale } from "./scale-dialog.js";
import { StayDialog, type StayRequest, useSeenStay } from "./stay-dialog.js";

/** These rows come first, in the order of a chart. */
const VITAL_SIGNS = ["RESP_RATE", "SPO2", ON_SCALE_2, "SYSTOLIC_BP", "HEART_RATE", "TEMPERATURE"];

function toRow({ name, criticalLow, warningLow, warningHigh, criticalHigh }: Limits): LimitRow[] {
  const definition = findInput(name === ON_SCALE_2 ? "SPO2" : name)?.definition;
  if (!definition) return [];
  const label = limitsLabel(name);
  const ward = {
    critical_low: criticalLow,
    warning_low: warningLow,
    warning_high: warningHigh,
    critical_high: criticalHigh,
  };
  return [{ name, label, unit: showUnit(definition.unit), range: definition.range, ward }];
}

export function LimitsDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounterId } = entry;
  const stay = useSeenStay(entry);
  const { patientPolicy, wardId, birthDate } = stay.encounter;
  const own = readSettings(patientPolicy?.settings);
  const edits = useSignal<Edits>({});
  const { value, failed } = useFetched(
    async (signal) => ({
      rows: (await policy.getWardLimits({ encounterId }, { signal })).limits.flatMap(toRow),
      ...(await readScale(encounterId, signal)),
    }),
    `${wardId} ${birthDate}`,
  );
  const otherScale = value?.scale === "2" ? "SPO2" : ON_SCALE_2;
  const rows = value?.rows.filter(({ name }) => name !== otherScale || own.limits?.[name]) ?? [];
  const vitals = VITAL_SIGNS.flatMap((name) => rows.find((row) => row.name === name) ?? []);
  const first = [...vitals, ...rows.filter((row) => !vitals.includes(row) && own.limits?.[row.name])];

  async function send(request: StayRequest, fields: FormData): Promise<Outcome> {
    const { settings, problems } = applyEdits(own, rows, edits.value);
    if (problems.length > 0) return `Not saved. ${problems.join(". ")}.`;
    if (!hasOwnLimits(settings) && !hasOwnLimits(own)) return "Enter at least one limit.";
    await policy.setPatientPolicy({
      ...request,
      settings: writeSettings(settings),
      endsAt: readPlanEnd(fields),
    });
    return undefined;
  }

  return (
    <StayDialog
      stay={stay}
      title="Own limits"
      action="Save limits"
      reason="required"
      effect="A single reading alerts at these limits in place of the ward's, but the early warning score is unchanged and still pages."
      send={send}
    >
      {/* The boxes come later, and the focus must wait before them. */}
      <p class="hint" tabIndex={-1} autofocus>
        An empty box keeps the ward's limit, which is shown under it.
      </p>
      {value ? (
        <>
          <LimitsTable rows={first} own={own} edits={edits} />
          {value.scale === "2" && own.limits?.SPO2 && (
            <p class="hint">The limits in the row SpO₂ hold on scale 2 too, unless its own row has any.</p>
          )}
          <details>
            <summary>Other signs and lab results</summary>
            <LimitsTable rows={rows.filter((row) => !first.includes(row))} own={own} edits={edits} />
          </details>
        </>
      ) : (
        <p class="hint">
          {failed ? "The ward's limits are out of reach. Trying again." : "Reading the ward's limits…"}
        </p>
      )}
      <PlanEndField label="Until" present={patientPolicy?.endsAt} />
      {writeSettings({ ...own, limits: {} }) && (
        <p class="hint">
          This patient has other settings of their own. They are kept, and end at the same time.
        </p>
      )}
    </StayDialog>
  );
}

function LimitsTable(props: {
  rows: readonly LimitRow[];
  own: OwnSettings;
  edits: Signal<Edits>;
}): JSX.Element {
  const { rows, own, edits } = props;
  return (
    <table class="limits">
      <thead>
        <tr>
          <td class="corner" />
          {LEVEL_KEYS.map((level) => (
            <th key={level} scope="col">
              {LEVELS[level]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, label, unit, ward }) => (
          <tr key={name}>
            <th scope="row">
              {label} <small>{unit}</small>
            </th>
            {LEVEL_KEYS.map((level) => (
              <td key={level}>
                <input
                  name={`${name} ${level}`}
                  inputMode="decimal"
                  aria-label={`${label}, ${LEVELS[level].toLowerCase()}`}
                  aria-describedby={`ward-${name}-${level}`}
                  value={edits.value[name]?.[level] ?? showLimit(own.limits?.[name]?.[level])}
                  onInput={({ currentTarget }) => {
                    edits.value = {
                      ...edits.value,
                      [name]: { ...edits.value[name], [level]: currentTarget.value },
                    };
                  }}
                />
                <small id={`ward-${name}-${level}`}>
                  {ward[level] === undefined ? "none" : `ward ${ward[level]}`}
                </small>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ClearLimitsDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const stay = useSeenStay(entry);
  const { settings, endsAt } = stay.encounter.patientPolicy ?? {};
  const rest = writeSettings({ ...readSettings(settings), limits: {} });
  return (
    <StayDialog
      stay={stay}
      title="Clear own limits"
      action="Clear own limits"
      reason="required"
      effect="The ward's limits apply again at once, so the latest readings may page now."
      send={async (request) => void (await policy.setPatientPolicy({ ...request, settings: rest, endsAt }))}
    >
      {rest && <p>This patient's other settings of their own are kept.</p>}
    </StayDialog>
  );
}
