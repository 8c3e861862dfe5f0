import type { JSX } from "preact";
import { Escalation } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { capitalise } from "../show/words.js";

export const LEVELS = [
  Escalation.NURSE,
  Escalation.NURSE_IN_CHARGE,
  Escalation.DOCTOR,
  Escalation.RAPID_RESPONSE,
];

export function LevelOptions(): JSX.Element {
  return (
    <>
      {LEVELS.map((level) => (
        <option key={level} value={level}>
          {capitalise(LEVEL_WORDS[level])}
        </option>
      ))}
    </>
  );
}
