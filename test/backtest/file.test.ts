import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { fileOf, rowsOf } from "../cli/run.js";
import { hasSharedData, sharedData } from "../support/shared-data.js";
import { backtest, countsByRule, figures } from "./run.js";

const at = (hours: number) => new Date(Date.UTC(2024, 2, 14) + hours * 3_600_000).toISOString();
const HIGH = "threshold:HEART_RATE:high";

/** Each stay is a pulse every six hours. */
function pulses(stays: Record<string, number[]>, ward = (_: string) => "north") {
  const rows = Object.entries(stays).flatMap(([id, values]) =>
    values.map((value, index) => `${id},p-${id},${ward(id)},${at(6 * index)},HEART_RATE,${value}`),
  );
  return fileOf(["encounter_id,patient_id,ward_id,observed_at,code,value", ...rows].join("\n"));
}

/** Nothing alerts but limits, and a warning does not remind. */
function limitsOnly(pulse = "{}") {
  return fileOf(`hospital: { alerts: { news2: false, overdue: false }, limits: { HEART_RATE: ${pulse} } }`);
}

const STAYS = {
  brief: [70, 125, 70, 70, 70],
  rising: [70, 125, 135, 70, 70],
  well: [70, 70, 70, 70, 70],
  fast: [70, 70, 70, 155, 70],
};
const wardOf = (id: string) => (id === "fast" ? "south" : "north");
const LABELS = `encounter_id,icu_at\nbrief,\nrising,${at(20)}\nwell,${at(23)}\nfast,${at(21)}\n`;

test("a ward's setting is compared with the one that it inherits", async () => {
  const ofWard = (ward: string, limit: number) =>
    `wards: { ${ward}: { limits: { HEART_RATE: { warning_high: ${limit} } } } }`;
  const policies = ["--baseline", fileOf(ofWard("south", 110)), "--policy", fileOf(ofWard("north", 130))];
  const args = [pulses({ well: [70] }), ...policies];
  expect((await figures(...args)).differences).toEqual([
    {
      setting: "wards.south.limits.HEART_RATE.warning_high",
      before: "110",
      after: "120",
      inherited: "after",
    },
    {
      setting: "wards.north.limits.HEART_RATE.warning_high",
      before: "120",
      after: "130",
      inherited: "before",
    },
  ]);
  expect((await backtest(...args, "--table", "differences")).stdout).toMatch(
    /north\S+ +120 \(inherited\) +130/,
  );
});

describe("burden", () => {
  test("is counted by rule and ward, before and after", async () => {
    const report = await figures(
      pulses(STAYS, wardOf),
      "--baseline",
      limitsOnly(),
      "--policy",
      limitsOnly("{ warning_high: 130 }"),
    );
    expect(report).toMatchObject({ encounters: 4, patient_days: 4, acknowledgement: "assumed after 2 min" });
    // The critical pulse is not rechecked for 6 hours, so it pages again after 1, 3 and 5.
    expect([countsByRule(report.before), countsByRule(report.after)]).toEqual([{ [HIGH]: 7 }, { [HIGH]: 5 }]);
    expect(report.after.by_ward).toMatchObject([
      { ward_id: "north", patient_days: 3, per_patient_day: 1 / 3 },
      { ward_id: "south", patient_days: 1, per_patient_day: 4 },
    ]);
    expect(report.before.critical).toEqual({ notifications: 4, per_patient_day: 1 });
  });

  test.each([
    ["2m", 4],
    ["12m", 6],
    ["never", 72],
  ])("a critical alert that is acknowledged after %s pages %i times", async (delay, count) => {
    const report = await figures(
      pulses({ e: [155, 155] }),
      "--baseline",
      limitsOnly(),
      "--acknowledge-after",
      delay,
      "--until",
      at(5.99),
    );
    expect(report.before.notifications).toBe(count);
  });

  test("a review is assumed after a page for the doctor or above, unless one covers the alert", async () => {
    const rows = Array.from({ length: 11 }, (_, hour) => [
      `critical,${at(hour)},HEART_RATE,155`,
      `warning,${at(hour)},HEART_RATE,125`,
    ]);
    const file = fileOf(["encounter_id,observed_at,code,value", ...rows.flat()].join("\n"));
    const pages = async (...flags: string[]) => {
      const { stdout } = await backtest(
        file,
        "--baseline",
        limitsOnly(),
        "--table",
        "pages",
        "--format",
        "csv",
        ...flags,
      );
      return rowsOf(stdout)
        .map(({ level, reason, notifications }) => `${level} ${reason} ${notifications}`)
        .sort();
    };
    const ofTheNurse = (await pages()).filter((row) => row.startsWith("nurse"));
    // The reviews begin at 00:30 and 05:00, and a third comes at 09:30, after the second has lapsed.
    expect(await pages("--review-after", "30m")).toEqual([
      "doctor new 1",
      "doctor review-lapsed 2",
      ...ofTheNurse,
    ]);
    // Of the three pages before the first review, the last two find the alert covered, and bring no more.
    expect(
      await pages("--review-after", "12m", "--acknowledge-after", "never", "--until", at(4.25)),
    ).toContain("doctor review-lapsed 1");
    const { before, review } = await figures(file, "--baseline", limitsOnly(), "--review-after", "30m");
    expect(review).toBe("assumed after 30 min");
    expect(before.by_level[2]).toMatchObject({ level: "doctor", notifications: 3 });
    expect(before.by_reason).toContainEqual(expect.objectContaining({ reason: "new", notifications: 2 }));
  });

  test("counts only the wards and the period asked for", async () => {
    const report = await figures(
      pulses(STAYS, wardOf),
      "--baseline",
      limitsOnly(),
      "--ward",
      "north",
      "--since",
      at(12),
      "--until",
      at(18),
    );
    expect(report).toMatchObject({ encounters: 3, patient_days: 0.75, before: { notifications: 1 } });
  });

  test("a mistyped year or a rejected row adds no years on the ward", async () => {
    const rows = [
      `e,${at(0)},HEART_RATE,70`,
      "e,2204-03-14T00:00:00Z,HEART_RATE,70",
      `f,${at(0)},HEART_RATE,70`,
      `f,${at(24)},HEART_RATE,7000`,
    ];
    const file = fileOf(["encounter_id,observed_at,code,value", ...rows].join("\n"));
    expect(await figures(file, "--policy", limitsOnly())).toMatchObject({
      patient_days: 2,
      rejected_rows: 1,
    });
  });
});

describe("lost and later alerts", () => {
  test("are named by patient, with the delay", async () => {
    const { affected } = await figures(
      pulses(STAYS),
      "--baseline",
      limitsOnly(),
      "--policy",
      limitsOnly("{ warning_high: 130, critical_high: 160 }"),
    );
    expect(affected).toMatchObject([
      {
        patient_id: "p-fast",
        critical: 1,
        alerts: [{ rule: HIGH, severity: "critical", change: "lost", covered: false }],
      },
      {
        patient_id: "p-brief",
        lost: 1,
        later: 0,
        alerts: [{ at: "2024-03-14T06:00:00Z", delay_seconds: null }],
      },
      { patient_id: "p-rising", lost: 0, later: 1, longest_delay_seconds: 6 * 3600 },
    ]);
  });

  test("an alert that another rule still covers is told apart, and an earlier one is no loss", async () => {
    const off = fileOf("hospital: { alerts: { threshold: false } }");
    const covered = await figures(pulses({ e: [70, 135, 70] }), "--policy", off);
    expect(covered.affected).toMatchObject([{ lost: 1, uncovered: 0 }]);
    const stricter = await figures(
      pulses(STAYS),
      "--baseline",
      limitsOnly("{ warning_high: 130 }"),
      "--policy",
      limitsOnly(),
    );
    expect(stricter.affected).toEqual([]);
  });
});

describe("outcomes", () => {
  const withLabels = (labels: string, ...rest: string[]) => [
    pulses(STAYS),
    "--baseline",
    limitsOnly(),
    "--outcomes",
    labels,
    "--event-column",
    "icu_at",
    ...rest,
  ];

  test("give sensitivity, predictive value, lead time and AUROC", async () => {
    const report = await figures(...withLabels(fileOf(LABELS)));
    expect(report.before.prediction.any_alert).toEqual({
      true_positives: 2,
      false_negatives: 1,
      false_positives: 1,
      true_negatives: 0,
      sensitivity: 2 / 3,
      specificity: 0,
      positive_predictive_value: 2 / 3,
      notification_predictive_value: 4 / 5,
      lead_time: {
        lower_quartile_seconds: 5.75 * 3600,
        median_seconds: 8.5 * 3600,
        upper_quartile_seconds: 11.25 * 3600,
      },
    });
    expect(report.before.prediction.critical_alert).toMatchObject({ sensitivity: 1 / 3, specificity: 1 });
    // NEWS2 peaks at 3, 0 and 3 with the outcome, and at 2 without.
    expect(report.auroc).toMatchObject({ news2: 2 / 3, gcs: null });
  });

  test("name the patients whom each policy missed, beside the settings that differ", async () => {
    const args = withLabels(
      fileOf(LABELS),
      "--policy",
      limitsOnly("{ warning_high: 140, critical_high: 150 }"),
    );
    const { missed, differences } = await figures(...args);
    expect(missed).toEqual([
      {
        encounter_id: "rising",
        patient_id: "p-rising",
        outcome_at: "2024-03-14T20:00:00Z",
        before: "warning",
        after: "missed",
      },
      {
        encounter_id: "well",
        patient_id: "p-well",
        outcome_at: "2024-03-14T23:00:00Z",
        before: "missed",
        after: "missed",
      },
    ]);
    // The critical limit is written out in one policy, but is the default in both.
    expect(differences).toEqual([
      { setting: "hospital.limits.HEART_RATE.warning_high", before: "120", after: "140" },
    ]);
    const text = (await backtest(...args, "--format", "html")).stdout.replace(/<[^>]+>/g, " ");
    expect(text).toMatch(/HEART_RATE.warning_high +120 +140 .*p-rising +\S+ +warning +missed /s);
  });

  test("what comes at or after the outcome, or before the horizon, warns of nothing", async () => {
    const labels = fileOf(`encounter_id,icu_at\nbrief,${at(23)}\nfast,${at(18)}\nwell,\n`);
    const report = await figures(...withLabels(labels, "--horizon", "12h"));
    expect(report.before.prediction.any_alert).toMatchObject({ sensitivity: 0, lead_time: null });
    expect(report.auroc.news2).toBe(0.75);
  });

  test("a file as a spreadsheet saves it gives the same", async () => {
    const clean = await figures(...withLabels(fileOf(LABELS)));
    const rows = [
      "\ufeffTransfers, March",
      "",
      "Visit Number;ICU at (UTC)",
      "brief;NA",
      'rising;"15/03/2024 02:00"',
      "rising;14/03/2024 20:00",
      " well ;14/03/2024 23:00",
      "fast;14/03/2024 21:00",
      ";",
    ];
    const path = fileOf("");
    writeFileSync(path, gzipSync(rows.join("\r\n")));
    const saved = await figures(...withLabels(path));
    expect([saved.before.prediction, saved.cautions]).toEqual([clean.before.prediction, []]);
  });

  test("encounters that are missing on either side, or unreadable, are counted and told", async () => {
    const labels = fileOf(`encounter_id,icu_at\nbrief,\nrising,${at(20)}\nwell,soon\nstranger,\n`);
    const { stdout, stderr } = await backtest(...withLabels(labels));
    expect(stderr).toMatch(/line 4: the time "soon"/);
    expect(stdout).toContain("2 encounters with no usable row in the outcomes file");
    expect(stdout).toContain("1 encounter in the outcomes file, but not in the history");
  });

  test.each([
    ["encounter_id,died\ne,1\n", /no column "icu_at"; the columns are "encounter_id", "died"/],
    ["encounter_id,icu_at\ne,1\nf,0\n", /must hold the outcome's time/],
    ["encounter_id,icu_at\ne,2024-03-14 10:00\n", /--timezone/],
    ["who,icu_at\ne,\n", /no header with an encounter_id/],
  ])("a file that cannot be used is refused with the cause: %j", async (text, cause) => {
    expect(await backtest(...withLabels(fileOf(text)))).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  });

  test("a sweep gives burden against sensitivity", async () => {
    const sweep = "limits.HEART_RATE.warning_high=120..140:10";
    const { stdout } = await backtest(...withLabels(fileOf(LABELS), "--sweep", sweep, "--format", "csv"));
    expect(
      rowsOf(stdout).map((row) => [row.value, row.per_patient_day, row.sensitivity].map(Number)),
    ).toEqual([
      [120, 1.75, 2 / 3],
      [130, 1.25, 2 / 3],
      [140, 1, 1 / 3],
    ]);
  });
});

test.each([
  ["limits.TEMPERATURE.warning_high=38.1..38.4:0.1", [38.1, 38.2, 38.3, 38.4]],
  ["signals.warning = 30s..2m:30s", ["30s", "1m", "90s", "2m"]],
  ["wards.St. Ann's.alerts.trend:SPO2=true, false", [true, false]],
  ["hospital.limits.MAP.warning_low=null,60", [null, 60]],
])("--sweep %s", async (sweep, values) => {
  const report = await figures(pulses({ e: [70] }), "--sweep", sweep);
  expect(report.sweep.points.map(({ value }: any) => value)).toEqual(values);
});

test.each([
  [["--sweep", "limits.PULSE.warning_high=1"], /hospital.limits.PULSE: is not a known key/],
  [["--sweep", "limits.HEART_RATE.warning_high=140,160"], /160 must be below critical_high/],
  [["--sweep", "limits.HEART_RATE.warning_high=100..140"], /FROM..TO:STEP/],
  [["--sweep", "limits.HEART_RATE.warning_high=100..140:1e-9"], /more than 25 values/],
  [["--sweep", "signals.warning"], /SETTING=VALUES/],
  [["--acknowledge-after", "0s"], /1s or longer/],
  [["--outcomes", "labels.csv"], /needs --event-column/],
  [["--table", "patients"], /needs --policy/],
  [["--since", at(2), "--until", at(1)], /before --until/],
])("wrong usage: %j", async (args, cause) => {
  expect(await backtest(pulses(STAYS), ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(cause),
  });
});

test("users' text stays text, in the page and in a spreadsheet, and the page loads nothing", async () => {
  const file = pulses({ "=1+1<img src=x>": [70, 125, 70], e: [70] }, () => "</td><script>");
  const args = [file, "--policy", limitsOnly("{ warning_high: 130 }")];
  const labels = [
    "--outcomes",
    fileOf(`encounter_id,x\n=1+1<img src=x>,${at(9)}\ne,\n`),
    "--event-column",
    "x",
  ];
  const page = await backtest(
    ...args,
    ...labels,
    "--sweep",
    "wards.<img>.signals.share=0.5,1",
    "--format",
    "html",
  );
  expect(page.stdout).toContain("=1+1&#60;img src=x&#62;");
  expect(page.stdout.match(/<svg [^>]*role="img"/g)).toHaveLength(4);
  expect(page.stdout).toContain('<th scope="col"');
  expect(page.stdout).not.toMatch(/<(?:img|script|link)|url\(|href=|NaN|undefined/);
  const { stdout } = await backtest(...args, "--format", "csv", "--table", "patients");
  expect(rowsOf(stdout)[0]?.encounter_id).toBe("'=1+1<img src=x>");
});

test.skipIf(!hasSharedData)(
  "on the PhysioNet 2019 sample, AUROCs for sepsis are those of a separate implementation",
  async () => {
    const report = await figures(
      sharedData("physionet-2019/observations.csv.gz"),
      ...["--outcomes", sharedData("physionet-2019/labels.csv"), "--event-column", "sepsis_onset_at"],
    );
    expect(report.outcomes).toMatchObject({ with_outcome: 140, without_outcome: 1860 });
    expect(Math.abs(report.auroc.news2 - 0.68)).toBeLessThanOrEqual(0.005);
    expect(Math.abs(report.auroc.qsofa - 0.533)).toBeLessThanOrEqual(0.005);
  },
);
