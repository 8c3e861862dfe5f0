/** A reader gives each item of a message as an input, as a `Problem`, or as one of these, so that none is dropped unseen. */

export type PassedOverReason =
  /** Neither the table of codes nor the policy has its code. The result is kept, and counts once the policy maps it. */
  | "unmapped"
  /** It is understood and no score uses it, as with a venous blood gas or a pulmonary artery pressure. */
  | "not-scored"
  /** It has no result: it is empty, pending, or a placeholder such as -999. */
  | "no-result"
  /** The device says that the value is not the patient's: it is invalid, a test or a calibration. */
  | "not-genuine"
  /** It is a kind of message, segment, resource or column that does not concern the service. */
  | "not-read";

/** A source's items are counted by `reason`, `name`, `code` and `unit`, so those and `label` hold no patient data. */
export interface PassedOver {
  readonly reason: PassedOverReason;
  /**
   * This says what it is, in the plural, such as "venous blood gases" or "ADT^A20 messages". An unmapped item
   * is named by its code.
   */
  readonly name: string;
  /** It is written as a policy would map it: "99FLO|801". */
  readonly code?: string | undefined;
  /** These are the sender's own words for the code: "Pulse". */
  readonly label?: string | undefined;
  readonly unit?: string | undefined;
  /**
   * This is an unmapped item's value as text. Only its form is counted: a number, a pair such as 82/50, or
   * words.
   */
  readonly value?: string | undefined;
  /**
   * This says where an unmapped item is in its message: the line of its OBX, or the FHIRPath that its
   * `FhirItem` would have. Once the code is mapped, the kept message is read again, and only the items at
   * such places are filed.
   */
  readonly place?: number | string | undefined;
}

export type SentAs = Pick<PassedOver, "code" | "label" | "unit" | "value" | "place">;

export function passOver(
  reason: Exclude<PassedOverReason, "unmapped">,
  name: string,
  sentAs?: SentAs,
): PassedOver {
  return { reason, name, ...sentAs };
}

export function unmapped(sentAs: SentAs): PassedOver {
  return { reason: "unmapped", name: sentAs.code ?? "no code", ...sentAs };
}

export type ValueForm = "number" | "pair" | "words";

/** This is how many items of one kind were passed over. */
export interface PassedOverCount extends Pick<PassedOver, "reason" | "name"> {
  readonly code: string;
  readonly unit: string;
  label: string;
  form: ValueForm | undefined;
  count: number;
}

export const MAX_PASSED_OVER_KINDS = 1000;
const MAX_TEXT_LENGTH = 200;

/** Cuts what is long, and replaces what a terminal or PostgreSQL would act on. */
export function printable(text = ""): string {
  return text.slice(0, MAX_TEXT_LENGTH).replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD");
}

function formOf(value: string): ValueForm {
  if (/^\d{1,3} ?\/ ?\d{1,3}\b/.test(value)) return "pair";
  return /^[<>=]{0,2} ?[+-]?[\d.]+$/.test(value) ? "number" : "words";
}

/** Counts what one source or file had passed over. The texts that it keeps are safe to store and to print. */
export class PassedOverCounts implements Iterable<PassedOverCount> {
  readonly #counts = new Map<string, PassedOverCount>();

  add(item: PassedOver, count = 1): void {
    const isNew = !this.#counts.has(keyOf(item));
    const kind: PassedOver =
      isNew && this.#counts.size >= MAX_PASSED_OVER_KINDS ? { reason: item.reason, name: "others" } : item;
    const key = keyOf(kind);
    let counted = this.#counts.get(key);
    if (counted === undefined) {
      const [name, code, unit] = [printable(kind.name), printable(kind.code), printable(kind.unit)];
      counted = { reason: kind.reason, name, code, unit, label: "", form: undefined, count: 0 };
      this.#counts.set(key, counted);
    }
    counted.count += count;
    if (kind.label) counted.label = printable(kind.label);
    if (kind.value) counted.form = formOf(kind.value);
  }

  [Symbol.iterator](): Iterator<PassedOverCount> {
    return this.#counts.values();
  }
}

function keyOf({ reason, name, code, unit }: PassedOver): string {
  return `${reason}\n${printable(name)}\n${printable(code)}\n${printable(unit)}`;
}
