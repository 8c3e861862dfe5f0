import type { MessageInitShape } from "@bufbuild/protobuf";
import * as pb from "../../../gen/ts/wardwatch/v1/scores_pb.js";
import type { Decision } from "../../encounter/decide.js";
import type { RowDescription, ScoreDefinition } from "../../scores/definition.js";
import type { PartStatus, Risk, Score, Scores } from "../../scores/score.js";
import { toReadingMessage } from "./observation.js";
import { toTimestamp } from "./time.js";

const STATUSES: Record<PartStatus, pb.PartStatus> = {
  current: pb.PartStatus.CURRENT,
  stale: pb.PartStatus.STALE,
  expired: pb.PartStatus.EXPIRED,
  missing: pb.PartStatus.MISSING,
};

const RISKS: Record<Risk, pb.Risk> = {
  low: pb.Risk.LOW,
  "low-medium": pb.Risk.LOW_MEDIUM,
  medium: pb.Risk.MEDIUM,
  high: pb.Risk.HIGH,
  emergency: pb.Risk.EMERGENCY,
};

export function toScore(
  score: Score,
  encounterId: string | undefined,
  omitParts = false,
): MessageInitShape<typeof pb.ScoreSchema> {
  const {
    name,
    label,
    decimals,
    primary,
    total,
    totalWithExpired,
    complete,
    risk,
    riskWithExpired,
    notApplicable,
  } = score;
  const parts = (omitParts ? [] : score.parts).map(
    ({ name, status, points, readings, note, lowerBound }) => ({
      name,
      status: STATUSES[status],
      points,
      readings: readings.map((reading) => toReadingMessage(reading, encounterId)),
      note,
      lowerBound,
    }),
  );
  return {
    name,
    label,
    decimals,
    primary,
    total: decimals ? undefined : total,
    totalWithExpired: decimals ? undefined : totalWithExpired,
    value: total,
    valueWithExpired: totalWithExpired,
    complete,
    parts,
    risk: risk && RISKS[risk],
    riskWithExpired: riskWithExpired && RISKS[riskWithExpired],
    notApplicable,
  };
}

export interface ScoresSubject {
  /** This is undefined if nothing was stored. */
  readonly encounterId: string | undefined;
  readonly policyRevision: number;
  readonly omitParts?: boolean;
  /** The list then leaves out the parts of the scores that have a field of their own. */
  readonly partsOnce?: boolean;
}

/** The first four scores each have a field in the message, beside their place in its list. */
const FIELDS = ["news2", "qsofa", "gcs", "sofa"] as const;

export function toScores(
  scores: Scores,
  { encounterId, policyRevision, omitParts, partsOnce }: ScoresSubject,
): MessageInitShape<typeof pb.ScoresSchema> {
  const all: ReturnType<typeof toScore>[] = [];
  const fields: Partial<Record<(typeof FIELDS)[number], ReturnType<typeof toScore>>> = {};
  for (const score of scores.all) {
    const message = toScore(score, encounterId, omitParts);
    const field = FIELDS.find((name) => name === score.name);
    if (field) fields[field] = message;
    if (!score.notApplicable || score.failed)
      all.push(field && partsOnce ? toScore(score, encounterId, true) : message);
  }
  return { encounterId, ...fields, all, at: toTimestamp(scores.at), policyRevision };
}

export function toScoreDefinition(
  definition: ScoreDefinition,
  builtIn: boolean,
): MessageInitShape<typeof pb.ScoreDefinitionSchema> {
  const { name, label, decimals, inputs, partNames, codings = [] } = definition;
  const { fromYears, underYears, pregnant, wardIds = [] } = definition.appliesTo;
  return {
    name,
    label,
    builtIn,
    decimals,
    inputs: [...inputs],
    partNames: [...partNames],
    lowerIsWorse: definition.worse === "lower",
    hasAlert: definition.alert !== undefined,
    canBePrimary: definition.primary !== undefined,
    appliesTo: { fromAge: fromYears, underAge: underYears, pregnant, wardIds: [...wardIds] },
    codings: codings.map(({ system, code }) => `${system}|${code}`),
    rows: definition.rows?.map(toScoreRow),
    mediumRiskFrom: definition.primary?.riskFrom?.medium,
    highRiskFrom: definition.primary?.riskFrom?.high,
  };
}

function toScoreRow({
  name,
  inputs,
  bands = [],
}: RowDescription): MessageInitShape<typeof pb.ScoreRowSchema> {
  return {
    name,
    inputs: [...inputs],
    bands: bands.map((input) => ({
      ...input,
      bands: input.bands.map(([upTo, points]) => ({ upTo: upTo === Infinity ? undefined : upTo, points })),
    })),
  };
}

export function toDecidedScores({ scores, state }: Decision): MessageInitShape<typeof pb.ScoresSchema> {
  return toScores(scores, {
    encounterId: state?.record.id,
    policyRevision: state?.record.policyRevision ?? 0,
  });
}
