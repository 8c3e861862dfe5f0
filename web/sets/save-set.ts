import { Code, ConnectError } from "@connectrpc/connect";
import {
  type Rejection,
  RejectionReason,
  RejectionSchema,
} from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { hasCode, scoring } from "../live/api.js";
import { codeLabel } from "../show/inputs.js";
import type { SetVersions } from "./set-versions.js";

const REJECTION_WORDS: Partial<Record<RejectionReason, string>> = {
  [RejectionReason.FORBIDDEN]:
    "You may not chart this for the patient on the ward where they are now. Pass the readings to that ward.",
  [RejectionReason.LOCKED]:
    "The patient's record is busy. This is kept, and is charted when the record is free. Until then it alerts nobody, so call for help yourself if it is needed.",
  [RejectionReason.IN_FUTURE]: "Its time is in the future. Check when it was taken.",
};

/** Gives a message unless every observation is now in the record. */
export async function saveSet(observations: ReturnType<SetVersions["next"]>): Promise<string | undefined> {
  const rejections = await scoring.ingest({ observations, omitScores: true }).then(
    (reply) => reply.rejections,
    (error) => {
      // The service refuses the whole call if it rejects every item.
      const all = hasCode(error, Code.InvalidArgument)
        ? ConnectError.from(error).findDetails(RejectionSchema)
        : [];
      if (all.length === 0) throw error;
      return all;
    },
  );
  if (rejections.length === 0) return undefined;
  const labelOf = ({ index }: Rejection): string => codeLabel(observations[index]?.code ?? "");
  const reasons = rejections.map(({ reason }) => REJECTION_WORDS[reason] ?? "Check it, and save again.");
  const lead =
    rejections.length === observations.length
      ? "Not on the chart."
      : `The rest was saved, but not this: ${rejections.map(labelOf).join(", ")}.`;
  return [lead, ...new Set(reasons)].join(" ");
}
