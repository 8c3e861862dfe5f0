/** These are the policy's names for the places and the assigning authorities that feeds send. */

import { z } from "zod";
import { MAX_NAME_LENGTH } from "../clinical/codes/check-input.js";
import { quote } from "../clinical/input.js";
import type { Mistake } from "./mistake.js";
import { section } from "./schema-parts.js";

/** YAML reads a ward or bed such as 12 as a number. */
const name = z.union([z.string().min(1).max(MAX_NAME_LENGTH), z.int()], "must be a name");
const key = z.string().min(1);

export const placesSchema = section({
  sites: z.record(key, name).describe("Other spellings of a site"),
  wards: z.record(key, name).describe("The ward that WARD, or SITE/WARD, stands for"),
  beds: z
    .record(key, z.strictObject({ ward: name, bed: name }))
    .describe("The ward and bed that WARD/BED, or a place with no bed, stands for"),
});

export const authoritiesSchema = z.record(key, name).describe("Other names of an assigning authority");

export interface PlaceNames {
  readonly places?: z.infer<typeof placesSchema> | undefined;
  readonly authorities?: z.infer<typeof authoritiesSchema> | undefined;
}

/** A held item is mapped again when it is filed, so a name that is mapped to must stand for itself. */
export function placeMistakes({ places = {}, authorities = {} }: PlaceNames): Mistake[] {
  const { sites = {}, wards = {}, beds = {} } = places;
  const chains = (
    path: string[],
    names: Record<string, string | number>,
    fold = (text: string) => text,
  ): Mistake[] => {
    const targets = new Map(Object.entries(names).map(([from, to]) => [fold(from), fold(String(to))]));
    return Object.entries(names).flatMap(([from, to]) => {
      const next = targets.get(fold(String(to)));
      if (next === undefined || next === fold(String(to))) return [];
      return { path: [...path, from], message: `${quote(String(to))} is itself mapped; give the final name` };
    });
  };
  const inCapitals = (text: string): string => text.toUpperCase();
  const bedNames = Object.entries(beds).map(([from, { ward, bed }]) => [from, `${ward}/${bed}`]);
  return [
    ...chains(["places", "sites"], sites, inCapitals),
    ...chains(["places", "wards"], wards),
    ...chains(["places", "beds"], Object.fromEntries(bedNames)),
    ...chains(["authorities"], authorities, inCapitals),
  ];
}
