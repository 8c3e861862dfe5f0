import { useState } from "preact/hooks";
import type { Attempt, Outcome } from "../dialogs/form-dialog.js";

type Ask = (doubts: readonly string[], action: string, attempt: Attempt) => Outcome;

/** Puts every doubt in one question. A yes covers only what was asked, so a doubt that arises later is asked too. */
export function useQuestions(): Ask {
  const [asked] = useState(() => new Set<string>());
  return (doubts, action, { confirmed }) => {
    if (doubts.every((doubt) => confirmed && asked.has(doubt))) return undefined;
    for (const doubt of doubts) asked.add(doubt);
    return { action, confirm: doubts.map((doubt) => <p key={doubt}>{doubt}</p>) };
  };
}
