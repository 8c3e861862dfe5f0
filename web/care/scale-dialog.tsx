import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Attempt, Outcome } from "../dialogs/form-dialog.js";
import { encounters } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import { saveSet } from "../sets/save-set.js";
import { SOURCE } from "../sets/set-versions.js";
import { toMs } from "../show/words.js";
import { Choices } from "./fields.js";
import { StayDialog, type StayRequest, useSeenStay } from "./stay-dialog.js";

const CODE = "SPO2_SCALE";
const SCALES = {
  "1": "Scale 1: the usual scale",
  "2": "Scale 2: a target of 88–92%, for confirmed hypercapnic respiratory failure",
};
type Scale = keyof typeof SCALES;

const EFFECTS: Record<Scale, string> = {
  "1": "SpO₂ under 96% scores NEWS2 points and the usual limits apply, so the latest reading may page now.",
  "2": "SpO₂ of 88–92% scores no NEWS2 points, 93% or more on oxygen does, and a low SpO₂ pages only at scale 2's limits.",
};

/** The patient's scale and when it was set. As in scoring, scale 1 wins if both were set at one time. */
export async function readScale(
  encounterId: string,
  signal?: AbortSignal,
): Promise<{ scale: Scale; at: number }> {
  const request = { encounterId, codes: [CODE], omitRetracted: true };
  const pages = await allPages((page) => encounters.listObservations({ ...request, ...page }, { signal }));
  const [newest] = pages
    .flatMap((page) => page.observations.flatMap(({ observation }) => observation ?? []))
    .filter(({ result }) => result.case !== "absentReason")
    .map(({ result, observedAt }) => ({ value: Number(result.value), at: toMs(observedAt) }))
    .sort((a, b) => b.at - a.at || a.value - b.value);
  return { scale: newest?.value === 2 ? "2" : "1", at: newest?.at ?? 0 };
}

export function ScaleDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounterId } = entry;
  const { value: opened } = useFetched((signal) => readScale(encounterId, signal), "");
  const chosen = useSignal<Scale | undefined>(undefined);
  const sent = useRef<{ scale?: Scale; at: number } | undefined>(undefined);

  async function send(_: StayRequest, __: FormData, { isRetry }: Attempt): Promise<Outcome> {
    const [scale, present] = [chosen.value, await readScale(encounterId)];
    if (present.scale === scale)
      return isRetry ? undefined : { result: `The patient is already on scale ${scale}.` };
    // A retry keeps its time, so that it is stored once. Any other must come after the scale that it replaces.
    const earlier = sent.current?.scale === scale ? sent.current : undefined;
    if (earlier && present.at > earlier.at) {
      sent.current = undefined;
      return `Not saved: someone has since set scale ${present.scale}. Check it, then decide again.`;
    }
    sent.current = earlier ?? { scale, at: Math.max(serviceNow(), present.at + 1) };
    const result = { case: "value", value: Number(scale) } as const;
    const observedAt = timestampFromMs(sent.current.at);
    return saveSet([{ encounterId, code: CODE, result, source: SOURCE, observedAt }]);
  }

  return (
    <StayDialog
      stay={useSeenStay(entry)}
      title="SpO₂ scale"
      action="Set scale"
      effect={
        chosen.value
          ? EFFECTS[chosen.value]
          : "The scale decides how SpO₂ is scored in NEWS2, and when it pages."
      }
      send={send}
    >
      <p>{opened ? `The patient is on scale ${opened.scale}.` : "Reading the present scale…"}</p>
      <Choices legend="Scale" options={SCALES} chosen={chosen} />
    </StayDialog>
  );
}
