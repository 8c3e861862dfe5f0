import type { Attribution } from "../../encounter/encounter-record.js";
import { DocumentType } from "./document.js";
import { ATTRIBUTION } from "./shapes.js";

/** This is stored in `observations.retracted`. */
export const RETRACTION = new DocumentType<Attribution>({ name: "retraction", shape: ATTRIBUTION });
