import type { Identifier } from "../../clinical/input.js";

/** These types of HL7 table 0203 number an account, a visit, a specimen, an order or a family's insurance. */
const NOT_OF_A_PERSON = ["AN", "VN", "ACSN", "SID", "FILL", "PLAC", "MB", "SN"];
/** Systems fill a number that they do not know with noughts, nines or a word. */
const PLACEHOLDER = /^(?:[0\s-]+|[9\s-]{6,}|unk(?:nown)?|none|null|n\/?a)$/i;

export function isPlaceholderId({ value }: Identifier): boolean {
  return PLACEHOLDER.test(value);
}

/** Whether the number can be relied on to be one patient's alone. */
export function isPersonal(identifier: Identifier): boolean {
  return !NOT_OF_A_PERSON.includes(identifier.type ?? "") && !isPlaceholderId(identifier);
}
