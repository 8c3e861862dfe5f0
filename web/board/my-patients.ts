import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Shift } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";
import { comparableBed, EVERY_WARD } from "../../src/rota/shift.js";
import { rota } from "../live/api.js";
import { now } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import type { PatientTest } from "../live/ward.js";
import { rotaChanges } from "../shifts/rota-changes.js";

const REFRESH_MS = 15 * SECOND_MS;

type Post = Pick<Shift, "wardId" | "beds">;

/** Picks out the caller's patients. It is "unknown" while the rota cannot be read. */
export const isMine = signal<PatientTest | "loading" | "unknown">("loading");

function patientsOf(personId: string, posts: readonly Post[]): PatientTest {
  return ({ encounter, alerts }) => {
    const bed = comparableBed(encounter?.bed ?? "");
    // As in paging, a patient with no bed is everyone's.
    const covers = ({ wardId, beds }: Post): boolean =>
      [EVERY_WARD, encounter?.wardId].includes(wardId) && (beds.length === 0 || !bed || beds.includes(bed));
    // An alert can be theirs beyond their beds, as when the patient's own nurse has declined it.
    const hasAlert = alerts.some(
      ({ accepted, recipients }) =>
        accepted?.actor === personId || recipients.some((each) => each.personId === personId),
    );
    return hasAlert || posts.some(covers);
  };
}

async function fetchPosts(personId: string, signal: AbortSignal): Promise<Post[]> {
  const pages = await allPages((paging) => rota.listShifts({ personId, ...paging }, { signal }));
  return pages.flatMap(({ shifts }) =>
    shifts.map(({ wardId, beds }) => ({ wardId, beds: beds.map(comparableBed) })),
  );
}

/** Keeps `isMine` up to date with this person's shifts, for as long as it is on the page. */
export function FollowShifts({ personId }: { personId: string }): null {
  const round = `${Math.floor(now.value / REFRESH_MS)} ${rotaChanges.value}`;
  const { value: posts, failed } = useFetched((signal) => fetchPosts(personId, signal), round);
  useEffect(() => {
    if (posts) isMine.value = patientsOf(personId, posts);
    else if (failed) isMine.value = "unknown";
  }, [JSON.stringify(posts), failed]);
  useEffect(
    () => () => {
      isMine.value = "loading";
    },
    [],
  );
  return null;
}
