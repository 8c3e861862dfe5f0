import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Correction, type ObservationSchema } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import type { SetItem } from "./observation-set.js";

type Version = MessageInitShape<typeof ObservationSchema>;

export const SOURCE = "ward-board";
const REASON = "changed on the form before its save was confirmed";
const EMPTIED = "emptied";

/**
 * What one form has sent. A try that got no reply may have been stored, may never arrive, or may arrive after the
 * next. So each reading keeps one id, and a change is sent as a later version, which stands in any order of arrival.
 */
export class SetVersions {
  readonly #sent = new Map<string, { readonly content: string; readonly version: Version }>();
  #issuedAt = 0;

  constructor(private readonly encounterId: string) {}

  get isEmpty(): boolean {
    return this.#sent.size === 0;
  }

  /** Gives the observations that leave these items on the chart, and nothing else from this form. */
  next(formId: string, items: readonly SetItem[], takenAt: number, now: number): Version[] {
    // The board's idea of the service's time can step back a little at a heartbeat.
    this.#issuedAt = Math.max(now, this.#issuedAt + 1);
    const issuedAt = timestampFromMs(this.#issuedAt);
    for (const code of new Set([...items.map((item) => item.code), ...this.#sent.keys()])) {
      const item = items.find((each) => each.code === code);
      const content = item ? JSON.stringify([item, takenAt]) : EMPTIED;
      const earlier = this.#sent.get(code);
      if (earlier?.content === content) continue;
      const version: Version = {
        ...item,
        code,
        encounterId: this.encounterId,
        source: SOURCE,
        id: `${formId}/${code}`,
        observedAt: timestampFromMs(takenAt),
        correction: earlier && (item ? Correction.AMENDED : Correction.RETRACTED),
        provenance: { issuedAt, reason: earlier && REASON },
      };
      this.#sent.set(code, { content, version });
    }
    return Array.from(this.#sent.values(), ({ version }) => version);
  }
}
