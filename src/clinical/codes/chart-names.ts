/** These are the names that charts and spreadsheets give to the built-in codes. */
import type { BuiltInCode } from "./codes.js";

/** A column with this name holds a systolic and a diastolic in one cell, as 120/80. */
export const BLOOD_PRESSURE = "BLOOD_PRESSURE";
/** A column headed "O2" holds either air or oxygen, or litres a minute; only its cells can tell. */
export const OXYGEN = "OXYGEN";

const CHART_NAMES: Partial<Record<BuiltInCode | typeof BLOOD_PRESSURE | typeof OXYGEN, string>> = {
  HEART_RATE: "hr heartrate pulse pulserate ecghr hrecg",
  RESP_RATE: "rr resp resps resprate respiration respirations respirationrate respiratoryrate breathingrate",
  BLOOD_PRESSURE: "bp bloodpressure nibp nbp abp",
  SYSTOLIC_BP:
    "sbp sys systolic sysbp bpsys systolicbp bpsystolic systolicpressure systolicbloodpressure " +
    "bloodpressuresystolic nibpsys nibpsystolic nbps nbpsys abps abpsys artsys",
  DIASTOLIC_BP:
    "dbp dia diastolic diabp diasbp bpdia diastolicbp bpdiastolic diastolicpressure diastolicbloodpressure " +
    "bloodpressurediastolic nibpdia nibpdiastolic nbpd nbpdia abpd abpdia artdia",
  MAP: "mbp meanbp bpmean meanarterialpressure nibpmean nbpm nbpmean abpm abpmean artmean",
  SPO2: "spo2 sp02 sao2 sat sats o2sat o2sats o2saturation oxygensat oxygensats oxygensaturation saturation pulseox",
  TEMPERATURE: "temp temperature bodytemp bodytemperature",
  ACVPU: "consciousness levelofconsciousness consciouslevel loc",
  OXYGEN: "o2 oxygen",
  SUPPLEMENTAL_O2: "supplementalo2 supplementaloxygen airoroxygen airoxygen airo2 onoxygen ono2",
  O2_FLOW: "o2flow o2flowrate oxygenflow oxygenflowrate lpmset",
  FIO2: "fio2 fi02 fio2set",
  GCS_EYE: "gcse gcseye gcseyes eyeopening",
  GCS_VERBAL: "gcsv gcsverbal verbalresponse",
  GCS_MOTOR: "gcsm gcsmotor motorresponse",
  GCS_TOTAL: "gcs gcstotal gcsscore glasgowcomascale glasgowcomascore",
  PAO2: "po2arterial arterialpo2",
  PLATELETS: "plt plts platelet plateletcount",
  BILIRUBIN: "bili tbili totalbilirubin bilirubintotal",
  CREATININE: "creat serumcreatinine",
  URINE_OUTPUT: "urine urineoutput",
  WEIGHT: "wt bodyweight",
  NOREPINEPHRINE: "noradrenaline",
  EPINEPHRINE: "adrenaline",
  SPO2_SCALE: "spo2scale",
  SOFA_BASELINE: "sofabaseline",
  RESP_DISTRESS: "respdistress respiratorydistress workofbreathing wob respiratoryeffort respeffort",
  CAPILLARY_REFILL: "crt caprefill caprefilltime capillaryrefill capillaryrefilltime centralcrt",
  O2_DEVICE:
    "o2device oxygendevice o2delivery oxygendelivery o2deliverydevice oxygendeliverydevice oxygendeliverymethod devicecategory",
  GLUCOSE:
    "bm cbg bg bgl bsl glu bloodglucose bloodsugar capillaryglucose capillarybloodglucose serumglucose glucoseserum glucosefingerstick",
  SODIUM: "na serumsodium",
  HAEMOGLOBIN: "hb hgb",
  DIALYSIS: "ondialysis",
  USUAL_ACVPU: "usualacvpu usualconsciousness baselineacvpu",
  USUAL_GCS: "usualgcs baselinegcs",
};

const BY_CHART_NAME = new Map(
  Object.entries(CHART_NAMES).flatMap(([code, names]) => names.split(" ").map((name) => [name, code])),
);

/** Drops case, spaces and punctuation. */
export function plainName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function findChartName(name: string): string | undefined {
  return BY_CHART_NAME.get(plainName(name));
}
