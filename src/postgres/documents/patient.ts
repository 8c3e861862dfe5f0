import { z } from "zod";
import type { PatientEntry } from "../../hospital/hospital.js";
import { DocumentType } from "./document.js";
import { IDENTIFIERS } from "./shapes.js";

const IDENTIFIED = z.object({ patientId: z.string(), patientIds: IDENTIFIERS.optional() });

/** This is stored in `patients.patient`. */
export const PATIENT = new DocumentType<PatientEntry>({
  name: "patient",
  shape: IDENTIFIED.extend({
    key: z.string(),
    at: z.number(),
    patientName: z.string().optional(),
    birthDate: z.iso.date().optional(),
    prior: IDENTIFIED.optional(),
  }),
});
