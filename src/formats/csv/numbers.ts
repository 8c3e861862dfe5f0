import { Problem, quote } from "../../clinical/input.js";

export type DecimalMark = "." | ",";

const WHOLE = /^[+-]?\d+$/;
const ONE_MARK = /^[+-]?(?:\d+[.,]\d*|[.,]\d+)(?:e[+-]?\d+)?$|^[+-]?\d+e[+-]?\d+$/i;
const DECIMAL_OR_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED = /^([+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;

/** Reads a file's numbers, and learns from all of them whether "1,234" is about one or about a thousand. */
export class Numbers {
  #sawPoint = false;
  #sawComma = false;
  #doubtedPoint = false;
  #doubtedComma = false;

  constructor(
    private readonly mark: DecimalMark | undefined,
    /** Where commas separate the cells, the decimal mark is a point until the file shows otherwise. */
    private readonly pointIsUsual: boolean,
  ) {}

  /** Returns undefined if the text is not a number. */
  read(text: string): number | Problem | undefined {
    if (WHOLE.test(text)) return Number(text);
    if (DECIMAL_OR_THOUSANDS.test(text)) return this.#readDoubtful(text);
    if (ONE_MARK.test(text)) {
      if (text.includes(".")) this.#sawPoint = true;
      if (!text.includes(",")) return Number(text);
      this.#sawComma = true;
      return Number(text.replace(",", "."));
    }
    const [, whole, , decimals = "0"] = GROUPED.exec(text) ?? [];
    return whole === undefined ? undefined : Number(`${whole.replace(/[^\d-]/g, "")}.${decimals}`);
  }

  /** This is the mark that the file has shown, if knowing it would have changed how some number was read. */
  get markLearned(): DecimalMark | undefined {
    if (this.#sawPoint === this.#sawComma) return undefined;
    if (this.#sawComma) return this.#doubtedPoint || this.#doubtedComma ? "," : undefined;
    return this.#doubtedComma || (this.#doubtedPoint && !this.pointIsUsual) ? "." : undefined;
  }

  #readDoubtful(text: string): number | Problem {
    const used = text.includes(",") ? "," : ".";
    if (used === ",") this.#doubtedComma = true;
    else this.#doubtedPoint = true;
    const asDecimal = Number(text.replace(",", "."));
    const asThousands = Number(text.replace(used, ""));
    if (this.mark !== undefined) return used === this.mark ? asDecimal : asThousands;
    if (used === "." && this.pointIsUsual) return asDecimal;
    return new Problem(
      "value",
      "invalid",
      `${quote(text)} could be ${asDecimal} or ${asThousands}, and the file's other numbers do not settle it; ` +
        "write it with no thousands mark, or with other than three decimals",
    );
  }
}
