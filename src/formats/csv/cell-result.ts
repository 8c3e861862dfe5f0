import { findAbsentReason } from "../../clinical/codes/answers.js";
import { BLOOD_PRESSURE, OXYGEN } from "../../clinical/codes/chart-names.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { findCode, findOwnAnswer } from "../../clinical/codes/vocabulary.js";
import { Problem, quote } from "../../clinical/input.js";
import { isUnit } from "../terminology/codings.js";
import type { NamedResult } from "../terminology/results.js";
import type { Numbers } from "./numbers.js";

const MAX_CELL_LENGTH = 200;
const NOTHING = /^(?:n\.?\/?a\.?|#n\/a|<na>|nan|null|none|\\n|[-–—.?]|--+|)$/i;
const PRESSURES = /^([^/]+)\/([^/(]*?)\s*(?:\(([^/()]+)\))?\s*(mm ?hg)?$/i;
/** It stands in place of the diastolic, as in 70/P. */
const BY_PALPATION = /^(?:p|palp|palpation|d|doppler)$/i;
const AMOUNT = /^(<=|>=|[<>≤≥])?\s*([+-]?[.,]?\d(?:[\d.,]*\d)?)\s*(.*)$/;

/** Tells whether a cell is empty, or is one of the ways in which people and programs write an empty one. */
export function isNothing(cell: string): boolean {
  return NOTHING.test(cell);
}

/** "None" is a result where the input has such an answer, as respiratory distress does. */
export function isNoResult(cell: string, code: string, vocabulary: Vocabulary): boolean {
  if (!isNothing(cell) || hasOwnAnswer(cell, code, vocabulary)) return false;
  return findCode(code, vocabulary)?.definition.texts?.[cell.toLowerCase()] === undefined;
}

function hasOwnAnswer(cell: string, code: string, vocabulary: Vocabulary): boolean {
  const meaning = findCode(code, vocabulary);
  return meaning !== undefined && findOwnAnswer(cell, meaning, vocabulary) !== undefined;
}

/** Reads result cells: "72", "37,5", "98%", "<5", "V", "refused", "120/80". */
export class CellReader {
  constructor(
    private readonly numbers: Numbers,
    private readonly vocabulary: Vocabulary,
  ) {}

  read(code: string, cell: string, unit: string | undefined): (NamedResult | Problem)[] {
    if (cell.length > MAX_CELL_LENGTH) {
      return [new Problem("value", "invalid", `${quote(cell)} is too long to be a result`)];
    }
    if (code === BLOOD_PRESSURE) return this.#readPressures(cell, unit);
    const result = this.#readOne(code, cell, unit);
    return [code === OXYGEN && !(result instanceof Problem) ? asOxygen(result, cell) : result];
  }

  #readPressures(cell: string, columnUnit: string | undefined): (NamedResult | Problem)[] {
    const [, systolic = cell, diastolic = "", mean = "", unit = columnUnit] = PRESSURES.exec(cell) ?? [];
    return Object.entries({ SYSTOLIC_BP: systolic, DIASTOLIC_BP: diastolic, MAP: mean })
      .filter(
        ([code, part]) =>
          !isNothing(part.trim()) && !(code === "DIASTOLIC_BP" && BY_PALPATION.test(part.trim())),
      )
      .map(([code, part]) => this.#readOne(code, part.trim(), unit));
  }

  #readOne(code: string, cell: string, unit: string | undefined): NamedResult | Problem {
    const value = this.numbers.read(cell);
    if (value !== undefined) return value instanceof Problem ? value : { code, value, unit };
    const absentReason = findAbsentReason(cell);
    if (absentReason && !hasOwnAnswer(cell, code, this.vocabulary)) return { code, absentReason };

    const [, comparator, digits, suffix] =
      AMOUNT.exec(cell.replace(/[０-９．，]/g, (wide) => wide.normalize("NFKC"))) ?? [];
    const isAmount = digits !== undefined && (!suffix || isUnit(suffix, code, this.vocabulary));
    const amount = isAmount ? this.numbers.read(digits) : undefined;
    if (amount === undefined) return { code, text: cell, unit };
    if (amount instanceof Problem) return amount;
    // The unit beside the number is the more particular statement.
    const stated = suffix || unit;
    return comparator
      ? { code, text: `${comparator}${amount}`, unit: stated }
      : { code, value: amount, unit: stated };
  }
}

function asOxygen(result: NamedResult, cell: string): NamedResult | Problem {
  if (result.value === undefined) return { ...result, code: "SUPPLEMENTAL_O2", unit: undefined };
  if (result.unit && /^l/i.test(result.unit)) return { ...result, code: "O2_FLOW" };
  if (!result.unit && (result.value === 0 || result.value === 1))
    return { ...result, code: "SUPPLEMENTAL_O2" };
  return new Problem(
    "value",
    "invalid",
    `oxygen ${quote(cell)} could be a flow, an FiO2 or a saturation; name it o2_flow, fio2 or spo2`,
  );
}
