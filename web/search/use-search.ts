import { useEffect, useState } from "preact/hooks";
import type { SearchEncountersResponse } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { encounters } from "../live/api.js";
import { watchedWard } from "../live/wards.js";

/** Every patient in an answer goes into the access log, so the search waits for a pause in the typing. */
const PAUSE_MS = 150;

export interface Answer {
  readonly query: string;
  /** This is undefined if the search failed. */
  readonly found?: SearchEncountersResponse;
}

/** Gives the newest answer, which is to an earlier query until this one's arrives. A new `attempt` asks again. */
export function useSearch(query: string, attempt: number): Answer | undefined {
  const [answer, setAnswer] = useState<Answer | undefined>(undefined);
  useEffect(() => {
    if (query === "") return setAnswer(undefined);
    const stop = new AbortController();
    const timer = setTimeout(async () => {
      const request = { query, preferredWardId: watchedWard.peek() };
      const found = await encounters
        .searchEncounters(request, { signal: stop.signal })
        .catch(() => undefined);
      if (!stop.signal.aborted) setAnswer({ query, found });
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [query, attempt]);
  return query === "" ? undefined : answer;
}
