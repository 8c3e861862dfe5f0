import type { JSX } from "preact";
import type { RotaGap, Shift } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { DAY_MS, SECOND_MS } from "../../src/clinical/time.js";
import { describeBeds, EVERY_WARD } from "../../src/rota/shift.js";
import { LEVELS } from "../dialogs/level-options.js";
import { rota } from "../live/api.js";
import { now } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import { wardId } from "../live/route.js";
import { patients } from "../live/ward.js";
import { rotaChanges } from "../shifts/rota-changes.js";
import { Icon } from "../show/icon.js";
import { capitalise, moment, toMs } from "../show/words.js";

const REFRESH_MS = 15 * SECOND_MS;
/** A gap that is further off than this is shown without the warning's colour. */
const WARN_AHEAD_MS = DAY_MS;
const MAX_SHOWN_GAPS = 3;

interface Duty {
  readonly shifts: readonly Shift[];
  readonly gaps: readonly RotaGap[];
}

/** Says who is on duty and when the next gap is. A board of several wards gives only the gaps, and one with no rota nothing. */
export function OnDuty(): JSX.Element | null {
  const first = patients.value[0]?.encounter?.wardId ?? "";
  const ward =
    wardId.value || (patients.value.every(({ encounter }) => encounter?.wardId === first) ? first : "");
  const key = `${Math.floor(now.value / REFRESH_MS)} ${rotaChanges.value} ${ward}`;
  const { shifts = [], gaps = [] } = useFetched((signal) => fetchDuty(ward, signal), key).value ?? {};
  if (shifts.length + gaps.length === 0) return null;
  const current = gaps.filter((gap) => toMs(gap.startsAt) <= now.value + REFRESH_MS);
  const shown = current.length > 0 ? current.slice(0, MAX_SHOWN_GAPS) : gaps.slice(0, 1);
  return (
    <ul class="on-duty" aria-label="On duty">
      {LEVELS.map((level) => {
        const people = new Set(shifts.filter((shift) => shift.level === level).map(describePerson));
        return (
          people.size > 0 && (
            <li key={level}>
              <b>{capitalise(LEVEL_WORDS[level])}</b> {[...people].join(", ")}
            </li>
          )
        );
      })}
      {shown.map((gap, index) => (
        <li key={`gap ${index}`} class={toMs(gap.startsAt) < now.value + WARN_AHEAD_MS ? "gap soon" : "gap"}>
          <Icon name="warning" /> {describeGap(gap, current.length > 0, ward)}
        </li>
      ))}
      {current.length > shown.length && <li class="gap soon">and {current.length - shown.length} more</li>}
    </ul>
  );
}

async function fetchDuty(ward: string, signal: AbortSignal): Promise<Duty> {
  const wardIds = ward ? [ward] : [];
  const [{ gaps }, pages] = await Promise.all([
    rota.listRotaGaps({ wardIds }, { signal }),
    ward ? allPages((paging) => rota.listShifts({ wardIds, ...paging }, { signal })) : [],
  ]);
  return { gaps, shifts: pages.flatMap(({ shifts }) => shifts) };
}

function describePerson({ name, beds, contact }: Shift): string {
  const details = [beds.length > 0 && `beds ${describeBeds(beds)}`, contact].filter(Boolean);
  return details.length > 0 ? `${name} (${details.join("; ")})` : name;
}

function describeGap(gap: RotaGap, isNow: boolean, shownWard: string): string {
  const level = LEVEL_WORDS[gap.level];
  const beds =
    gap.beds.length > 0 ? ` for bed${gap.beds.length > 1 ? "s" : ""} ${describeBeds(gap.beds)}` : "";
  const ward = [shownWard, EVERY_WARD].includes(gap.wardId) ? "" : ` on ${gap.wardId}`;
  return `No ${level}${beds}${ward} ${isNow ? "now" : `from ${moment(toMs(gap.startsAt), now.value)}`}`;
}
