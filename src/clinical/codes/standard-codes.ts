/**
 * These are the standard codes of each built-in input, beside the usual LOINC codes in its definition. Every
 * transport reads them. docs/codes.md names the sources that they were checked against.
 */
import type { BuiltInCode } from "./codes.js";

export interface StandardCodes {
  readonly loinc?: readonly string[];
  readonly snomed?: readonly string[];
  /** ISO/IEEE 11073-10101 codes, each with its reference name less the prefix "MDC_". */
  readonly mdc?: Readonly<Record<string, string>>;
  /** Philips's codes in the range that ISO/IEEE 11073 leaves to makers, where another maker's mean something else. */
  readonly mdil?: Readonly<Record<string, string>>;
  /** Mindray's own codes, in its system 99MNDRY. */
  readonly mindray?: readonly string[];
}

export const STANDARD_CODES: Readonly<Partial<Record<BuiltInCode, StandardCodes>>> = {
  HEART_RATE: {
    // By oximeter, palpation, ECG and cuff; lying, sitting and standing.
    loinc: ["8889-8", "8893-0", "76282-3", "76477-9", "68999-2", "69000-8", "69001-6"],
    // Heart rate, pulse rate and resting heart rate.
    snomed: ["364075005", "78564009", "444981005"],
    mdc: {
      147842: "ECG_HEART_RATE",
      149514: "PULS_RATE",
      149522: "BLD_PULS_RATE_INV",
      149530: "PULS_OXIM_PULS_RATE",
      149538: "PLETH_PULS_RATE",
      149546: "PULS_RATE_NON_INV",
      149554: "TTHOR_HEART_RATE",
      149562: "PALPATION_HEART_RATE",
      8410590: "ECG_HEART_RATE_INSTANT",
    },
    mdil: { "0002-f09d": "PULS_OXIM_PULS_RATE_TELE", "0002-f0e5": "PRESS_BLD_NONINV_PULS_RATE" },
    // From an arterial line.
    mindray: ["364"],
  },
  RESP_RATE: {
    // By oximeter. A ventilator's spontaneous or mandatory rate is only a part of the total.
    loinc: ["76174-2"],
    snomed: ["86290005"],
    mdc: {
      151552: "RESP",
      151554: "RESP_RATE",
      151562: "RESP_RATE",
      151570: "AWAY_RESP_RATE",
      151578: "TTHOR_RESP_RATE",
      151594: "CO2_RESP_RATE",
      151602: "PRESS_RESP_RATE",
      151650: "ACOUSTIC_RESP_RATE",
      151658: "PULS_OXIM_PLETH_RESP_RATE",
    },
    mdil: { "0002-f0e2": "AWAY_RESP_RATE_SPIRO" },
  },
  SYSTOLIC_BP: {
    // Invasive, by cuff and by palpation; sitting, standing, supine and on the left side.
    loinc: ["76215-3", "76534-7", "8479-8", "8459-0", "8460-8", "8461-6", "89268-7"],
    // Two with no posture, then sitting, standing and lying, and invasive.
    snomed: ["271649006", "72313002", "407554009", "400974009", "407556006", "251071003"],
    mdc: {
      150017: "PRESS_BLD_SYS",
      150021: "PRESS_BLD_NONINV_SYS",
      150029: "PRESS_BLD_AORT_SYS",
      150033: "PRESS_BLD_ART_SYS",
      150037: "PRESS_BLD_ART_ABP_SYS",
      150057: "PRESS_BLD_ART_UMB_SYS",
      150301: "PRESS_CUFF_SYS",
    },
    mdil: {
      "0002-f0a1": "PRESS_BLD_NONINV_TELE_SYS",
      "0002-f0bd": "PRESS_BLD_ART_FEMORAL_SYS",
      "0002-f0c1": "PRESS_BLD_ART_BRACHIAL_SYS",
    },
  },
  DIASTOLIC_BP: {
    // Invasive and by cuff; sitting, standing and supine.
    loinc: ["76213-8", "76535-4", "8453-3", "8454-1", "8455-8"],
    // Two with no posture, then sitting, standing and lying.
    snomed: ["271650006", "1091811000000102", "407555005", "400975005", "407557002"],
    mdc: {
      150018: "PRESS_BLD_DIA",
      150022: "PRESS_BLD_NONINV_DIA",
      150030: "PRESS_BLD_AORT_DIA",
      150034: "PRESS_BLD_ART_DIA",
      150038: "PRESS_BLD_ART_ABP_DIA",
      150058: "PRESS_BLD_ART_UMB_DIA",
      150302: "PRESS_CUFF_DIA",
    },
    mdil: {
      "0002-f0a2": "PRESS_BLD_NONINV_TELE_DIA",
      "0002-f0be": "PRESS_BLD_ART_FEMORAL_DIA",
      "0002-f0c2": "PRESS_BLD_ART_BRACHIAL_DIA",
    },
  },
  MAP: {
    // Invasive and by cuff.
    loinc: ["76214-6", "76536-2"],
    snomed: ["6797001"],
    mdc: {
      150019: "PRESS_BLD_MEAN",
      150023: "PRESS_BLD_NONINV_MEAN",
      150031: "PRESS_BLD_AORT_MEAN",
      150035: "PRESS_BLD_ART_MEAN",
      150039: "PRESS_BLD_ART_ABP_MEAN",
      150059: "PRESS_BLD_ART_UMB_MEAN",
      150303: "PRESS_CUFF_MEAN",
    },
    mdil: {
      "0002-f0a3": "PRESS_BLD_NONINV_TELE_MEAN",
      "0002-f0bf": "PRESS_BLD_ART_FEMORAL_MEAN",
      "0002-f0c3": "PRESS_BLD_ART_BRACHIAL_MEAN",
    },
  },
  SPO2: {
    // By oximeter: on room air, at rest, under anaesthesia, and a retired code that is still sent.
    loinc: ["59410-1", "59417-6", "89277-8", "2710-2"],
    snomed: ["431314004", "103228002"],
    mdc: {
      150324: "SAT_O2_ART",
      150456: "PULS_OXIM_SAT_O2",
      150472: "PULS_OXIM_SAT_O2_ART_LEFT",
      150476: "PULS_OXIM_SAT_O2_ART_RIGHT",
    },
    mdil: {
      "0002-f09c": "PULS_OXIM_SAT_O2_TELE",
      "0002-f1c0": "PULS_OXIM_SAT_O2_PRE_DUCTAL",
      "0002-f1d4": "PULS_OXIM_SAT_O2_POST_DUCTAL",
    },
  },
  TEMPERATURE: {
    // Oral, rectal, tympanic, axillary, ear, temporal, core, intravascular, bladder, oesophageal and
    // nasopharyngeal.
    loinc: [
      "8331-1",
      "8332-9",
      "8333-7",
      "8328-7",
      "76011-6",
      "75539-7",
      "8329-5",
      "8330-3",
      "8334-5",
      "60836-4",
      "60838-0",
    ],
    // Body, core, axillary, oesophageal and bladder.
    snomed: ["386725007", "276885007", "415882003", "431598003", "698832009"],
    mdc: {
      150344: "TEMP",
      150348: "TEMP_FOLEY",
      150352: "TEMP_ART",
      150364: "TEMP_BODY",
      150368: "TEMP_CORE",
      150372: "TEMP_ESOPH",
      150380: "TEMP_NASOPH",
      150392: "TEMP_TYMP",
      188420: "TEMP_RECT",
      188424: "TEMP_ORAL",
      188428: "TEMP_EAR",
      188436: "TEMP_BLD",
      188452: "TEMP_AXILLA",
      188456: "TEMP_GIT",
      188496: "TEMP_AXIL",
    },
    mdil: {
      "0002-f0c4": "TEMP_VESICAL",
      "0002-f108": "TEMP_ORAL",
      "0002-f10c": "TEMP_AXIL",
      "0002-f110": "TEMP_ORAL_PRED",
      "0002-f114": "TEMP_RECT_PRED",
      "0002-f118": "TEMP_AXIL_PRED",
      "0002-f140": "TEMP_PRED",
      "0002-f966": "TEMP_CORE_GEN_1",
      "0002-f967": "TEMP_CORE_GEN_2",
    },
    // Axillary and temporal.
    mindray: ["105", "471"],
  },
  ACVPU: { loinc: ["67775-7"], snomed: ["1104441000000107"] },
  O2_FLOW: { snomed: ["427081008"] },
  O2_DEVICE: { loinc: ["107117-4"] },
  FIO2: {
    loinc: ["19994-3"],
    snomed: ["250774007"],
    mdc: { 152196: "CONC_AWAY_O2_INSP", 160920: "VENT_CONC_AWAY_O2_INSP" },
  },
  GCS_EYE: { mdc: { 153730: "SCORE_EYE_SUBSC_GLAS_COMA" } },
  GCS_VERBAL: { mdc: { 153732: "SCORE_SUBSC_VERBAL_GLAS_COMA" } },
  GCS_MOTOR: { mdc: { 153731: "SCORE_MOTOR_SUBSC_GLAS_COMA" } },
  GCS_TOTAL: { snomed: ["248241002"], mdc: { 153728: "SCORE_GLAS_COMA" } },
  WEIGHT: {
    // Measured, and measured with and without clothes.
    loinc: ["3141-9", "8350-1", "8351-9"],
    snomed: ["27113001"],
    mdc: { 188736: "MASS_BODY_ACTUAL" },
    mdil: { "0002-f093": "PAT_WEIGHT" },
  },
  PAO2: {
    // Adjusted to the patient's temperature.
    loinc: ["19255-9"],
    mdc: { 159756: "CONC_PO2_ART" },
    mdil: { "0002-f83b": "CONC_PO2_ART_ADJ" },
  },
  PLATELETS: {
    // By manual count and by estimate.
    loinc: ["778-1", "49497-1"],
    snomed: ["1022651000000100"],
    mdil: { "0002-f167": "PLTS_CNT" },
  },
  BILIRUBIN: {
    // Total, in blood and in venous blood.
    loinc: ["42719-5", "59828-4"],
    mdil: { "0002-f177": "CONC_BILI_TOT" },
  },
  CREATININE: {
    // In blood, by mass and by moles; in arterial and in venous blood.
    loinc: ["38483-4", "59826-8", "21232-4", "101475-2"],
    snomed: ["1000731000000107"],
    mdil: { "0002-f173": "CONC_CREA", "0002-f827": "CONC_CREA_SER" },
  },
  LACTATE: {
    // By moles in plasma and in arterial, venous, capillary and mixed venous blood; by mass in plasma, blood
    // and arterial blood.
    loinc: ["2524-7", "2518-9", "2519-7", "19239-3", "19240-1", "14118-4", "59032-3", "30242-2"],
    mdil: { "0002-f174": "CONC_LACT" },
  },
  POTASSIUM: {
    // In blood, in any of serum, plasma and blood, and in arterial, venous, capillary and mixed venous
    // blood.
    loinc: ["6298-4", "77142-8", "32713-0", "39789-3", "39790-1", "41656-0"],
    // Two in serum, and one in plasma.
    snomed: ["1000651000000109", "1107761000000109", "1017401000000106"],
    mdc: { 160016: "CONC_K_GEN" },
    mdil: { "0002-f82f": "CONC_K_SER" },
  },
  SODIUM: {
    // In any of serum, plasma and blood, and in arterial, venous, capillary and mixed venous blood.
    loinc: ["77139-4", "32717-1", "39791-9", "39792-7", "41657-8"],
    // In serum and in plasma.
    snomed: ["1000661000000107", "1017381000000106"],
    mdc: { 159960: "CONC_NA_SERUM", 160012: "CONC_NA_GEN" },
  },
  GLUCOSE: {
    // By meter; by mass and by moles in capillary, arterial and venous blood; in any of serum, plasma and
    // blood; fasting.
    loinc: [
      "14743-9",
      "32016-8",
      "51596-5",
      "41651-1",
      "39481-7",
      "41652-9",
      "39480-9",
      "74774-1",
      "1558-6",
      "2340-8",
      "2341-6",
    ],
    mdc: {
      160020: "CONC_GLU_GEN",
      160184: "CONC_GLU_CAPILLARY_WHOLEBLOOD",
      160188: "CONC_GLU_CAPILLARY_PLASMA",
      160192: "CONC_GLU_VENOUS_WHOLEBLOOD",
      160196: "CONC_GLU_VENOUS_PLASMA",
    },
    mdil: { "0002-f82a": "CONC_GLU_SER" },
  },
  HAEMOGLOBIN: {
    // By moles, calculated, and in arterial (three codes), venous (two), mixed venous and capillary blood.
    loinc: [
      "59260-0",
      "20509-6",
      "30313-1",
      "75928-2",
      "14775-1",
      "30350-3",
      "76769-9",
      "30351-1",
      "30352-9",
    ],
    snomed: ["1022431000000105"],
    mdc: { 159764: "CONC_HB_ART" },
  },
};

/** These name a systolic and a diastolic pressure together, as components or written as 120/80. */
export const PRESSURE_PANELS: StandardCodes = {
  loinc: ["85354-9", "55284-4", "35094-2"],
  snomed: ["75367002"],
  mdc: {
    150016: "PRESS_BLD",
    150020: "PRESS_BLD_NONINV",
    150032: "PRESS_BLD_ART",
    150036: "PRESS_BLD_ART_ABP",
  },
};

/** These do not say which blood was sampled. They count as the input only if their specimen is arterial. */
export const GASES_OF_ANY_BLOOD: Readonly<Partial<Record<BuiltInCode, StandardCodes>>> = {
  // As measured, and adjusted to the patient's temperature.
  PAO2: { loinc: ["11556-8", "19254-2"], mdc: { 160116: "CONC_PO2_GEN" } },
  SPO2: { loinc: ["20564-1"], mdc: { 150316: "SAT_O2" } },
};

/** Profiles make senders add a general code beside the exact one. These outrank any that stands beside them. */
export const LOOKALIKES: StandardCodes = {
  // Pulmonary artery pressure, and its systolic, diastolic and mean; venous and capillary pO2; the
  // temperature of the skin, a finger, a toe, the body's surface, a hand and a foot.
  loinc: [
    "76284-9",
    "8440-0",
    "8385-7",
    "8414-5",
    "2705-2",
    "2704-5",
    "39106-0",
    "60830-7",
    "60833-1",
    "61008-9",
    "98657-0",
    "98663-8",
  ],
  // Pulmonary artery systolic, diastolic and mean.
  snomed: ["250768007", "250769004", "250770003"],
  mdc: {
    150044: "PRESS_BLD_ART_PULM",
    150045: "PRESS_BLD_ART_PULM_SYS",
    150046: "PRESS_BLD_ART_PULM_DIA",
    150047: "PRESS_BLD_ART_PULM_MEAN",
    150052: "PRESS_BLD_ART_PULM_OCCL",
    150084: "PRESS_BLD_VEN_CENT",
    150087: "PRESS_BLD_VEN_CENT_MEAN",
    150332: "SAT_O2_VEN",
    150388: "TEMP_SKIN",
    159804: "CONC_PO2_VEN",
    160352: "",
    188432: "TEMP_FINGER",
    188448: "TEMP_TOE",
  },
};
