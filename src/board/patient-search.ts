import { mapInSteps } from "../clinical/steps.js";
import { DAY_MS } from "../clinical/time.js";
import type { EncounterRecord } from "../encounter/encounter-record.js";
import type { Engine } from "../engine/engine.js";
import { runInSlices } from "../engine/slices.js";
import type { History } from "../history/history.js";
import { type Candidate, FIT, fitOf, parseQuery } from "./search-match.js";
import type { SearchStore } from "./store.js";

const MAX_RESULTS = 20;
const RECENTLY_DISCHARGED_MS = 7 * DAY_MS;

export interface SearchRequest {
  readonly typed: string;
  /** This is undefined to search every ward. */
  readonly wardIds: readonly string[] | undefined;
  readonly preferredWardId: string;
}

interface Match {
  readonly stay: Candidate;
  readonly fit: number;
}

/** Names are compared here, and not in SQL, so that a typed name cannot reach PostgreSQL's log of statements. */
export class PatientSearch {
  constructor(
    private readonly engine: Engine,
    private readonly store: SearchStore,
    private readonly history: History,
  ) {}

  async find(request: SearchRequest): Promise<{ records: EncounterRecord[]; more: boolean }> {
    this.engine.availability.require();
    const matches = [...(await this.#matchNumber(request)), ...(await this.#matchRecent(request))];
    const ids = [...new Set(matches.sort(bestFirst(request.preferredWardId)).map(({ stay }) => stay.id))];
    const records = await this.store.readRecords(ids.slice(0, MAX_RESULTS));
    return {
      // A patient may have changed ward since they were matched.
      records: records
        .filter(({ wardId }) => request.wardIds?.includes(wardId) ?? true)
        .sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)),
      more: ids.length > MAX_RESULTS,
    };
  }

  async #matchRecent({ typed, wardIds }: SearchRequest): Promise<Match[]> {
    const query = parseQuery(typed);
    const stays = await this.store.readCandidates(wardIds, this.engine.now() - RECENTLY_DISCHARGED_MS);
    const matches = await runInSlices(mapInSteps(stays, (stay) => ({ stay, fit: fitOf(query, stay) })));
    return matches.filter(({ fit }) => fit > FIT.none);
  }

  /** The directory knows all of a patient's numbers, and their stays of any age. It is asked only about a number. */
  async #matchNumber({ typed, wardIds }: SearchRequest): Promise<Match[]> {
    const number = typed.trim().replace(/(?<=\d)\s+(?=\d)/g, "");
    if (!/\d/.test(number) || /[\s,]/.test(number)) return [];
    return (await this.history.readStaysOf(number, wardIds)).map((stay) => ({ stay, fit: FIT.whole }));
  }
}

const names = new Intl.Collator("en", { numeric: true });

function bestFirst(preferredWardId: string): (a: Match, b: Match) => number {
  const leftAt = ({ stay }: Match): number => stay.dischargedAt ?? Number.MAX_SAFE_INTEGER;
  const isPreferred = ({ stay }: Match): number => Number(stay.wardId === preferredWardId);
  const labelOf = ({ stay }: Match): string => stay.patientName || stay.patientId || stay.id;
  return (a, b) =>
    b.fit - a.fit ||
    leftAt(b) - leftAt(a) ||
    isPreferred(b) - isPreferred(a) ||
    names.compare(labelOf(a), labelOf(b));
}
