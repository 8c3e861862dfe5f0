import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DAY_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { serviceNow } from "../live/clock.js";
import { count, moment, toMs } from "../show/words.js";
import { textOf } from "./stay-dialog.js";

/** An earlier date of birth is a slip, such as a year of two digits. */
const EARLIEST_DATE = "1900-01-01";
const PLAN_DAYS = [1, 2, 3, 7, 14, 28];

/** As a date or time field spells it, in the browser's time zone. */
function localTime(at: number): string {
  const wallClock = at - new Date(at).getTimezoneOffset() * MINUTE_MS;
  return new Date(wallClock).toISOString().slice(0, "YYYY-MM-DDThh:mm".length);
}

export const today = (): string => localTime(serviceNow()).slice(0, "YYYY-MM-DD".length);

interface FieldProps {
  readonly label: string;
  readonly name: string;
  readonly type?: "date" | "datetime-local";
  readonly value?: string;
  readonly defaultValue?: string;
  readonly min?: string;
  readonly max?: string;
  readonly list?: string;
  readonly required?: boolean;
  readonly autofocus?: boolean;
  onInput?(event: { currentTarget: HTMLInputElement }): void;
}

export function Field({ label, ...input }: FieldProps): JSX.Element {
  return (
    <label class="field">
      {label}
      <input spellcheck={false} {...input} />
    </label>
  );
}

export function PastDateField(props: FieldProps): JSX.Element {
  return <Field type="date" min={EARLIEST_DATE} max={today()} {...props} />;
}

/** A monitor's readings go to whoever was in its bed, so a movement that is entered late needs its true time. */
export function TimeField({ label, notBefore }: { label: string; notBefore?: Timestamp }): JSX.Element {
  const earliest = notBefore ? localTime(toMs(notBefore)) : `${EARLIEST_DATE}T00:00`;
  return <Field label={`${label}, if not now`} name="at" type="datetime-local" min={earliest} />;
}

/** Returns a problem, the time, or undefined for now. The field has no seconds, so it may fall just before `notBefore`. */
export function readTime(fields: FormData, notBefore?: Timestamp): Timestamp | string | undefined {
  const typed = textOf(fields, "at");
  if (typed === "") return undefined;
  const at = new Date(typed).getTime();
  if (at > serviceNow()) return "That time has not come yet. Record this once it has happened.";
  return timestampFromMs(Math.max(at, toMs(notBefore)));
}

interface ChoicesProps<Value extends string> {
  readonly legend: string;
  readonly options: Readonly<Partial<Record<Value, string>>>;
  /** This is a signal, which the choice is written to. */
  readonly chosen: { value: Value | undefined };
}

export function Choices<Value extends string>({ legend, options, chosen }: ChoicesProps<Value>): JSX.Element {
  return (
    <fieldset class="care-choices">
      <legend>{legend}</legend>
      {(Object.keys(options) as Value[]).map((value) => (
        <label key={value} class="choice">
          <input
            type="radio"
            name={legend}
            value={value}
            required
            checked={chosen.value === value}
            onInput={() => {
              chosen.value = value;
            }}
          />
          {options[value]}
        </label>
      ))}
    </fieldset>
  );
}

/** Each option is a time that is counted from the dialog's opening, so that a second try is the same request. */
export function PlanEndField({ label, present }: { label: string; present?: Timestamp }): JSX.Element {
  const [openedAt] = useState(serviceNow);
  return (
    <label class="field">
      {label}
      <select name="end">
        {toMs(present) > openedAt && (
          <option value={toMs(present)}>{moment(toMs(present), openedAt)} (as now)</option>
        )}
        {PLAN_DAYS.map((days) => (
          <option key={days} value={openedAt + days * DAY_MS}>
            {moment(openedAt + days * DAY_MS, openedAt)} (in {count(days, "day")})
          </option>
        ))}
      </select>
    </label>
  );
}

export const readPlanEnd = (fields: FormData): Timestamp => timestampFromMs(Number(fields.get("end")));
