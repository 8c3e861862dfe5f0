import { UNASSIGNED } from "../live/ward.js";

export const wardLabel = (wardId: string): string => (wardId === UNASSIGNED ? "No ward" : wardId);

/** A name such as "Side room 2" says what it is. */
export const bedLabel = (bed: string): string => (/^\p{L}{3,} /u.test(bed) ? bed : bed && `Bed ${bed}`);
