import { differences } from "../../policy/differences.js";
import { isSection } from "../../policy/layers.js";
import type { Policy } from "../../policy/policy.js";
import type { ChangedSetting, Side } from "./report/wording.js";

/** Lists the settings that differ. Where a ward has no value of its own, the hospital's is the one in force. */
export function changedSettings(current: Policy, proposed: Policy): ChangedSetting[] {
  const documents = { before: current.withDefaults(), after: proposed.withDefaults() };
  return differences([], documents.before, documents.after).map(({ path, before, after }) => {
    const changed = { setting: path.join("."), before: showSetting(before), after: showSetting(after) };
    const side: Side = before === undefined ? "before" : "after";
    if (path[0] !== "wards" || changed[side] !== undefined) return changed;
    const ofHospital = showSetting(settingAt(documents[side].hospital, path.slice(2)));
    return ofHospital === undefined ? changed : { ...changed, [side]: ofHospital, inherited: side };
  });
}

function settingAt(section: unknown, path: readonly string[]): unknown {
  return path.reduce((outer, key) => (isSection(outer) ? outer[key] : undefined), section);
}

function showSetting(value: unknown): string | undefined {
  return typeof value === "string" ? value : JSON.stringify(value);
}
