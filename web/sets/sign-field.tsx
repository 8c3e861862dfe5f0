import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { AbsentReason } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { CORE_VITALS, type Code } from "../../src/clinical/codes/codes.js";
import { showUnit } from "../../src/clinical/codes/units.js";
import { capitalise } from "../show/words.js";
import { ABSENCE_WORDS, absenceField, type Remark } from "./observation-set.js";
import type { Sign } from "./signs.js";

const AIR_OR_OXYGEN = { air: "Air", oxygen: "Oxygen" };
const NO_OR_YES = { no: "No", yes: "Yes" };
const ACVPU = { A: "Alert", C: "New confusion", V: "Voice", P: "Pain", U: "Unresponsive" };
/** A sleeping child is not woken for a routine set. Asleep is far from Unresponsive, so that a slip cannot hide a coma. */
const CHILD_ACVPU = { asleep: "Asleep", ...ACVPU };
/** A setting is read off the equipment, and a diastolic goes with its systolic. */
const NEVER_ABSENT: readonly Code[] = ["O2_FLOW", "FIO2", "DIASTOLIC_BP"];

interface Props {
  readonly sign: Sign;
  readonly isChild: boolean;
  readonly problems?: readonly Remark[];
  readonly doubts?: readonly Remark[];
  /** What the field holds at first: a value, or why there is none. */
  readonly initial?: string | AbsentReason;
  /** Why it has no reading if it is left empty. */
  readonly restAbsent?: AbsentReason | undefined;
  readonly autofocus?: boolean;
}

export function SignField(props: Props): JSX.Element {
  const { code, definition } = props.sign;
  if (code === "ACVPU") return <Choices {...props} options={props.isChild ? CHILD_ACVPU : ACVPU} />;
  if (code === "SUPPLEMENTAL_O2") return <Choices {...props} options={AIR_OR_OXYGEN} />;
  if (definition.answers) return <Answer {...props} answers={definition.answers} />;
  return definition.texts?.yes === undefined ? (
    <Measure {...props} />
  ) : (
    <Choices {...props} options={NO_OR_YES} />
  );
}

/** Failing to measure a core vital sign is itself a critical finding, and the option says so. */
export function AbsenceOptions(props: { callsForHelp: boolean }): JSX.Element {
  const labels = [
    [AbsentReason.REFUSED, "Refused by the patient"],
    [AbsentReason.NO_EQUIPMENT, "No equipment"],
    [AbsentReason.UNKNOWN, "Not taken, for another reason"],
    [
      AbsentReason.UNOBTAINABLE,
      `Unobtainable: tried and failed${props.callsForHelp ? " (calls for help)" : ""}`,
    ],
  ] as const;
  return (
    <>
      {labels.map(([reason, label]) => (
        <option key={reason} value={reason}>
          {label}
        </option>
      ))}
    </>
  );
}

function Measure({ sign, problems, doubts, initial, restAbsent, autofocus }: Props): JSX.Element {
  const { code, label, definition } = sign;
  const input = useRef<HTMLInputElement>(null);
  const why = useRef<HTMLSelectElement>(null);
  const absence = useSignal(typeof initial === "number" ? initial : AbsentReason.UNSPECIFIED);
  const [isInvalid, isDoubted] = [problems, doubts].map((all) =>
    all?.some(({ codes }) => codes.includes(code)),
  );
  // A number pad has no letters, and on some tablets no minus sign.
  const needsKeyboard = definition.texts || definition.offScale || definition.range[0] < 0;
  return (
    <div class="measure">
      <label class="field">
        <span>
          {label} <small>{code === "URINE_OUTPUT" ? "mL since last" : showUnit(sign.unit)}</small>
        </span>
        <input
          ref={input}
          name={code}
          class={isDoubted ? "doubted" : undefined}
          defaultValue={typeof initial === "string" ? initial : ""}
          placeholder={capitalise(ABSENCE_WORDS[absence.value || (restAbsent ?? AbsentReason.UNSPECIFIED)])}
          inputMode={needsKeyboard ? "text" : "decimal"}
          enterKeyHint="next"
          autofocus={autofocus}
          aria-invalid={isInvalid}
          onInput={() => {
            if (why.current) why.current.value = "";
            absence.value = AbsentReason.UNSPECIFIED;
          }}
        />
      </label>
      {!NEVER_ABSENT.includes(code) && (
        <span class="absence">
          <select
            ref={why}
            name={absenceField(code)}
            value={absence.value || ""}
            aria-label={`Why there is no reading: ${label}`}
            title="Refused or not taken"
            data-aside
            onInput={(event) => {
              absence.value = Number(event.currentTarget.value);
              if (absence.value && input.current) input.current.value = "";
            }}
          >
            <option value="">Type a reading</option>
            <AbsenceOptions callsForHelp={CORE_VITALS.includes(code)} />
          </select>
        </span>
      )}
    </div>
  );
}

function Answer({ sign, answers, initial }: Props & { answers: readonly string[] }): JSX.Element {
  const chosen = useSignal(typeof initial === "string" ? initial : "");
  // In a set, air is chosen beside the device, and is not one.
  const offered = answers.filter((answer) => answer !== "air" || initial !== undefined);
  return (
    <label class="field">
      {sign.label}
      <select
        name={sign.code}
        value={chosen.value}
        onInput={(event) => {
          chosen.value = event.currentTarget.value;
        }}
      >
        <option value="">–</option>
        {offered.map((answer) => (
          <option key={answer}>{answer}</option>
        ))}
      </select>
    </label>
  );
}

/** The dash is chosen at first: a default of "air" or "alert" would chart what nobody observed. */
function Choices({ sign, options, initial }: Props & { options: Record<string, string> }): JSX.Element {
  const { code, label } = sign;
  return (
    <fieldset class={code === "ACVPU" ? "segments whole-row" : "segments"}>
      <legend>{label}</legend>
      <label class="unchosen">
        <input
          type="radio"
          name={code}
          value=""
          aria-label="Not recorded"
          defaultChecked={!options[initial ?? ""]}
        />
        <span aria-hidden="true">–</span>
      </label>
      {Object.entries(options).map(([value, words]) => (
        <label key={value}>
          <input type="radio" name={code} value={value} defaultChecked={value === initial} />
          {words}
        </label>
      ))}
    </fieldset>
  );
}
