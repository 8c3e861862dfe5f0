/** People write one bed as "Bed 04" or "4", and another as "B-4" or "b4". But "1-2" is not "12". */
function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(ward|bed)\s+/, "")
    .replace(/(?<!\d)0+(?=\d)/g, "")
    .replace(/(?<!\d)[\s_-]+|[\s_-]+(?!\d)/g, "");
}

/** Finds the ward or bed that was meant. It is undefined if none fits, or if more than one does. */
export function findSpelling(typed: string, known: readonly string[]): string | undefined {
  if (known.includes(typed)) return typed;
  const alike = [...new Set(known)].filter((name) => plain(name) === plain(typed));
  return alike.length === 1 ? alike[0] : undefined;
}
