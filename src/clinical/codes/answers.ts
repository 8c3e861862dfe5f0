/**
 * This is the usual wording of answers on charts and flowsheets. Each stands for a text that its input
 * accepts.
 */
import type { AbsentReason } from "../input.js";
import { plainName } from "./chart-names.js";
import type { BuiltInCode, Code, CodeDefinition } from "./codes.js";

type Wordings = Readonly<Record<string, string>>;

const CONSCIOUSNESS: Wordings = {
  A: "awake, awake and alert, alert and oriented, alert and orientated, fully alert",
  C: "newly confused, new onset confusion, acute confusion, acutely confused",
  V:
    "responds to voice, responsive to voice, responding to voice, reacts to voice, voice responsive, to voice, " +
    "responds to verbal stimuli, responds to verbal stimulus, responds to speech, verbal stimuli, rousable to voice",
  P:
    "responds to pain, responsive to pain, responding to pain, reacts to pain, pain responsive, to pain, " +
    "responds to painful stimuli, responds to painful stimulus, painful stimuli, painful, rousable to pain",
  U: "unconscious, no response, not responsive, non-responsive, unrousable",
};

const AIR = "air, room air, on air, on room air, breathing air, breathing room air, none (room air), ra";

const DEVICES: Wordings = {
  "nasal cannula":
    "nasal cannula, nasal cannulae, nasal canula, nasal prongs, nasal specs, nc, low-flow nasal cannula",
  "face mask":
    "face mask, mask, simple mask, simple face mask, oxygen mask, hudson mask, aerosol mask, face tent, " +
    "tracheostomy mask, trach mask, trach collar",
  Venturi: "venturi, venturi mask, venti mask, v24, v28, v35, v40, v60",
  "reservoir mask":
    "reservoir, reservoir mask, non-rebreather, non-rebreather mask, non-rebreathe, non-rebreathe mask, " +
    "non-rebreathing mask, partial rebreather mask, nrb, nrbm",
  "high-flow":
    "high-flow, high-flow nasal cannula, high-flow nasal oxygen, high-flow oxygen, high-flow nc, " +
    "heated high-flow nasal cannula, nasal high-flow, hfnc, hfno, optiflow, airvo, vapotherm",
  CPAP: "cpap, cpap mask, nasal cpap, bubble cpap",
  BiPAP: "bipap, bipap mask, bi-level, niv, nippv, non-invasive ventilation",
  ventilator:
    "ventilator, ventilated, mechanical ventilation, invasive ventilation, imv, endotracheal tube, ett",
};

const UNTESTABLE = "untestable, non-testable, unable to test";

/** "None" is not among the GCS's words, because programs write it in an empty cell. */
const WORDINGS: Readonly<Partial<Record<BuiltInCode, Wordings>>> = {
  ACVPU: { ...CONSCIOUSNESS, asleep: "sleeping" },
  USUAL_ACVPU: CONSCIOUSNESS,
  O2_DEVICE: { air: AIR, ...DEVICES },
  SUPPLEMENTAL_O2: {
    air: AIR,
    oxygen: ["on oxygen, on o2, supplemental oxygen", ...Object.values(DEVICES)].join(),
  },
  O2_FLOW: { 0: AIR },
  FIO2: { 21: AIR },
  GCS_EYE: {
    1: "no response, no eye opening, does not open eyes",
    2: "to pain, to pressure, eye opening to pain, opens to pain",
    3: "to speech, to voice, to sound, to verbal command, eye opening to verbal command, opens to voice",
    4: "spontaneous, spontaneously, eyes open spontaneously, opens spontaneously",
    NT: `${UNTESTABLE}, closed by swelling`,
  },
  GCS_VERBAL: {
    1: "no response, no verbal response",
    2: "sounds, incomprehensible, incomprehensible sounds, incomprehensible speech",
    3: "words, inappropriate, inappropriate words",
    4: "confused, disoriented, confused conversation",
    5: "oriented, orientated",
    NT: `${UNTESTABLE}, intubated, no response-ett, tracheostomy`,
  },
  GCS_MOTOR: {
    1: "no response, no motor response",
    2: "extension, abnormal extension, extension to pain, decerebrate",
    3: "abnormal flexion, decorticate",
    4: "normal flexion, withdraws, withdraws from pain, withdrawal from pain, flex-withdraws",
    5: "localises, localizes, localising, localizing, localises pain, localizes pain, localizes to pain",
    6: "obeys, obeys commands, follows commands",
    NT: `${UNTESTABLE}, paralysed, paralyzed`,
  },
};

const ABSENCES: Readonly<Record<AbsentReason, string>> = {
  refused: "refused, declined, patient refused, patient declined",
  "no-equipment": "no equipment",
  unknown: "unknown",
  unobtainable: "unobtainable, unrecordable, unable to obtain",
};

function index(wordings: Wordings): Map<string, string> {
  return new Map(
    Object.entries(wordings).flatMap(([answer, words]) =>
      words.split(",").map((word) => [plainName(word), answer]),
    ),
  );
}

const ANSWERS = new Map(Object.entries(WORDINGS).map(([code, wordings]) => [code, index(wordings)]));
const ABSENT_REASONS = index(ABSENCES);

/** A device is often charted with its flow or its concentration: "Venturi 28%", "2 L nasal cannula". */
const AMOUNT_OF_OXYGEN = /\b[1-9][\d.]{0,4} ?(?:%|lpm\b|l(?: ?\/ ?min)?\b)/i;
/** A menu often shows a letter or a number with its words: "V - Voice", "4=Spontaneous", "Alert (A)". */
const KEY_THEN_WORDS = /^\(?(?<key>\w)(?:\) ?| ?[-–=:.] ?| (?=\())\(?(?<words>[a-z][^()]*)\)?$/i;
const WORDS_THEN_KEY = /^(?<words>[a-z][^()]*?) ?\((?<key>\w)\)$/i;

/** Gives the accepted text that a wording stands for, or undefined if it is not a usual one. */
export function findUsualAnswer(
  code: Code,
  { texts = {} }: CodeDefinition,
  text: string,
): string | undefined {
  const meaningOf = (words: string): string | undefined =>
    Object.hasOwn(texts, words.toLowerCase()) ? words : ANSWERS.get(code)?.get(plainName(words));
  const whole = meaningOf(text);
  if (whole !== undefined) return whole;
  if (code === "O2_DEVICE" || code === "SUPPLEMENTAL_O2") {
    const device = ANSWERS.get(code)?.get(plainName(text.replace(AMOUNT_OF_OXYGEN, "")));
    if (device !== undefined && device !== "air") return device;
  }
  const { key = "", words = "" } = (KEY_THEN_WORDS.exec(text) ?? WORDS_THEN_KEY.exec(text))?.groups ?? {};
  const answer = words === "" ? undefined : meaningOf(words.trim());
  if (answer === undefined) return undefined;
  const numberOf = (each: string): number => texts[each.toLowerCase()] ?? Number(each);
  // Only the GCS has one numbering. Elsewhere a number is the menu's own, and the words decide.
  const isKeyKnown = /\d/.test(key) ? code.startsWith("GCS_") : Object.hasOwn(texts, key.toLowerCase());
  return !isKeyKnown || numberOf(key) === numberOf(answer) ? answer : undefined;
}

export function findAbsentReason(text: string): AbsentReason | undefined {
  return ABSENT_REASONS.get(plainName(text).replace(/^absentreason/, "")) as AbsentReason | undefined;
}
