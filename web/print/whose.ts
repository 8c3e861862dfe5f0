import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { serviceNow } from "../live/clock.js";
import { describeAge } from "../show/age.js";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function describeBirth({ encounter }: BoardEntry): string {
  if (!encounter?.birthDate) return "date of birth unknown";
  return `born ${DATE.format(Date.parse(encounter.birthDate))} (${describeAge(encounter.birthDate, serviceNow())})`;
}

export function describeWhere({ encounter }: BoardEntry): string {
  return `ward ${encounter?.wardId}, ${encounter?.bed ? `bed ${encounter.bed}` : "no bed"}`;
}
