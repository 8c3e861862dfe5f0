/** The demonstration's patients. They are invented, and so is every figure. */

export const WARD = "simulated";

/** These are in the order of the beds. Nobody could take them for real people's names. */
export const NAMES = [
  "Example, Ada",
  "Sample, Ben",
  "Specimen, Cora",
  "Madeup, Dev",
  "Pretend, Edith",
  "Fictional, Farah",
  "Notreal, George",
  "Imaginary, Hana",
  "Invented, Ivan",
  "Placeholder, Joy",
  "Mockup, Kofi",
  "Standin, Lena",
];

export interface Vitals {
  readonly RESP_RATE: number;
  readonly SPO2: number;
  readonly SYSTOLIC_BP: number;
  readonly HEART_RATE: number;
  readonly TEMPERATURE: number;
}

/**
 * Each point says how ill the patient is at a time, from 0 for the usual vital signs to 1 for the worst.
 * Straight lines join them.
 */
export type Course = readonly (readonly [time: number, illness: number])[];

export interface Patient {
  readonly bed: number;
  readonly ageYears: number;
  readonly admittedHoursAgo: number;
  readonly usual: Vitals;
  readonly worst?: Vitals;
  /** These times are in hours from the start, so they are negative. */
  readonly past?: Course;
  /** These times are in seconds from the start. A set is charted at each point, and the whole course repeats. */
  readonly live?: Course;
  /** These say how ill the patient is when oxygen is put on, and when they become confused. */
  readonly oxygenFrom?: number;
  readonly confusedFrom?: number;
  readonly hypercapnic?: boolean;
  readonly monitored?: boolean;
  readonly pregnant?: boolean;
  /** Lactate at their worst, in mmol/L. */
  readonly lactate?: number;
}

export const CYCLE_SECONDS = 300;

function vitals(breaths: number, spo2: number, systolic: number, pulse: number, temperature: number): Vitals {
  return {
    RESP_RATE: breaths,
    SPO2: spo2,
    SYSTOLIC_BP: systolic,
    HEART_RATE: pulse,
    TEMPERATURE: temperature,
  };
}

const SEPSIS: Patient = {
  bed: 4,
  ageYears: 74,
  admittedHoursAgo: 26,
  usual: vitals(16, 97, 128, 78, 36.9),
  worst: vitals(27, 92, 88, 126, 38.9),
  past: [
    [-12, 0],
    [-2, 0.36],
  ],
  live: [
    [2, 0.62],
    [25, 1],
    [110, 0.55],
    [150, 0.25],
    [190, 0.05],
  ],
  oxygenFrom: 0.8,
  confusedFrom: 0.9,
  lactate: 3.4,
};

const MUCUS_PLUG: Patient = {
  bed: 2,
  ageYears: 61,
  admittedHoursAgo: 22,
  usual: vitals(17, 96, 134, 84, 37.2),
  worst: vitals(23, 82, 138, 112, 37.2),
  live: [
    [4, 0],
    [14, 0.6],
    [50, 0.65],
    [60, 1],
    [95, 1],
    [115, 0],
  ],
  monitored: true,
};

const BLEED: Patient = {
  bed: 9,
  ageYears: 56,
  admittedHoursAgo: 18,
  usual: vitals(15, 98, 122, 80, 36.6),
  worst: vitals(22, 96, 78, 118, 36.3),
  past: [
    [-6, 0],
    [-1, 0.2],
  ],
  live: [
    [135, 0.55],
    [165, 1],
    [240, 0.4],
    [275, 0.1],
  ],
};

const FAST_PULSE_EARLIER: Patient = {
  bed: 7,
  ageYears: 81,
  admittedHoursAgo: 27,
  usual: vitals(17, 96, 136, 76, 36.7),
  worst: vitals(22, 94, 106, 138, 36.9),
  past: [
    [-19, 0],
    [-17, 1],
    [-15, 0.8],
    [-13, 0.2],
    [-7, 0],
  ],
};

const PNEUMONIA_EASING: Patient = {
  bed: 11,
  ageYears: 68,
  admittedHoursAgo: 25,
  usual: vitals(18, 95, 124, 86, 37.3),
  worst: vitals(23, 93, 114, 108, 38.8),
  past: [
    [-25, 1],
    [-22, 0.6],
    [-19, 0.28],
    [-2, 0.1],
  ],
  oxygenFrom: 0.4,
};

const WHEEZY_CHILD: Patient = {
  bed: 8,
  ageYears: 3,
  admittedHoursAgo: 14,
  usual: vitals(26, 97, 96, 112, 37.1),
  worst: vitals(44, 93, 98, 146, 37.9),
  past: [
    [-14, 1],
    [-10, 0.6],
    [-5, 0.2],
    [-2, 0.1],
  ],
  oxygenFrom: 0.7,
};

const RAISED_PRESSURE_IN_PREGNANCY: Patient = {
  bed: 6,
  ageYears: 33,
  admittedHoursAgo: 9,
  pregnant: true,
  usual: vitals(16, 98, 118, 84, 36.8),
  worst: vitals(18, 98, 152, 92, 36.8),
  past: [
    [-6, 0],
    [-1, 0.7],
  ],
};

export const PATIENTS: readonly Patient[] = [
  { bed: 1, ageYears: 45, admittedHoursAgo: 26, usual: vitals(14, 98, 126, 68, 36.7) },
  MUCUS_PLUG,
  { bed: 3, ageYears: 88, admittedHoursAgo: 28, usual: vitals(18, 95, 148, 74, 36.4) },
  SEPSIS,
  {
    bed: 5,
    ageYears: 72,
    admittedHoursAgo: 27,
    usual: vitals(19, 90, 132, 94, 36.8),
    hypercapnic: true,
    oxygenFrom: 0,
  },
  RAISED_PRESSURE_IN_PREGNANCY,
  FAST_PULSE_EARLIER,
  WHEEZY_CHILD,
  BLEED,
  { bed: 10, ageYears: 59, admittedHoursAgo: 25, usual: vitals(16, 97, 141, 72, 37) },
  PNEUMONIA_EASING,
  { bed: 12, ageYears: 77, admittedHoursAgo: 5, usual: vitals(16, 97, 118, 82, 36.9) },
];
