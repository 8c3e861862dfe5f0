import type { Fields } from "./document.js";

/** Brings forward what format 1 stored of scores. It had a field for each of four scores, and NEWS2 was always the primary one. */

const LABELS = { news2: "NEWS2", qsofa: "qSOFA", gcs: "GCS", sofa: "SOFA" };
type Name = keyof typeof LABELS;
const NAMES = Object.keys(LABELS) as Name[];

function namedScore(name: Name, score: Fields): Fields {
  const primary = (name === "news2" && score.notApplicable === undefined) || undefined;
  return { name, label: LABELS[name], primary, ...score };
}

function upgradeScores({ news2, qsofa, gcs, sofa, ...rest }: Fields): Fields {
  const scores = { news2, qsofa, gcs, sofa };
  return {
    ...rest,
    all: NAMES.flatMap((name) => (scores[name] ? namedScore(name, scores[name] as Fields) : [])),
  };
}

export function upgradeAlert(alert: Fields): Fields {
  for (const finding of [alert, alert.eased as Fields | undefined]) {
    const evidence = finding?.evidence as Fields | undefined;
    if (evidence?.score) evidence.score = namedScore(alert.rule as Name, evidence.score as Fields);
  }
  return alert;
}

function upgradeSummary(summary: Fields): Fields {
  const { news2, qsofa, gcs, sofa, news2WithExpired, sofaWithExpired, ...rest } = summary;
  const present = (totals: Fields): Fields =>
    Object.fromEntries(Object.entries(totals).filter(([, total]) => total !== undefined));
  return {
    ...rest,
    primary: news2WithExpired === undefined ? undefined : "news2",
    totals: present({ news2, qsofa, gcs, sofa }),
    totalsWithExpired: present({ news2: news2WithExpired, qsofa, gcs, sofa: sofaWithExpired }),
  };
}

export function upgradeRecord({ summary, course, ...rest }: Fields): Fields {
  // Format 1 did not say when the patient changed ward, but its stays in beds show when they left another.
  const wardSince = (rest.stays as Fields[]).findLast(({ wardId }) => wardId !== rest.wardId)?.until;
  return {
    ...rest,
    wardSince,
    ...(!rest.admitted && { heardAt: rest.decidedAt }),
    summary: upgradeSummary(summary as Fields),
    course: course && { score: "news2", ...course },
  };
}

/** Format 1 gave no reason for a page, but each kind of event had only one. */
const REASON_OF_KIND: Readonly<Record<string, string>> = {
  raised: "new",
  worsened: "worse",
  escalated: "unanswered",
  reminded: "still-present",
  transferred: "moved",
};

export function upgradeEvent(event: Fields): Fields {
  if (event.type === "alert") upgradeAlert(event.alert as Fields);
  if (event.notify) event.reason = REASON_OF_KIND[event.kind as string];
  if (event.kind === "acknowledged") event.response = "acknowledgement";
  if (event.type === "scores") event.scores = upgradeScores(event.scores as Fields);
  return event;
}
