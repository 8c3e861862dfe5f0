import type { WindowSetting } from "../clinical/chart/windows.js";
import { SCORE_INTERVALS, SCORE_WINDOWS } from "../scores/built-in.js";

function settingLines(settings: readonly WindowSetting[]): string {
  return settings
    .map(({ name, usual, purpose }) => `${name}: ${usual}${purpose && ` # ${purpose}`}`)
    .join("\n    ");
}

/** This is the first revision of every database, and the value of whatever a later revision leaves out. */
export const DEFAULT_POLICY_YAML = `# Wardwatch policy. A ward's settings are laid over the hospital's, and a patient's over the ward's.
hospital:
  # Every rule is on unless it is named here, such as "trend:SPO2: false". A rule that is "silent" is
  # judged and recorded, and reaches no pager or board.
  alerts: {}

  # A reading strictly beyond a limit alerts. null removes a limit. A monitor's samples beyond an
  # extreme limit wait for signals.extreme in place of signals.critical.
  limits:
    HEART_RATE: { critical_low: 40, warning_low: 50, warning_high: 120, critical_high: 150, extreme_low: 20, extreme_high: 220 }
    RESP_RATE: { critical_low: 8, warning_low: 10, warning_high: 24, critical_high: 30 }
    SYSTOLIC_BP: { critical_low: 80, warning_low: 90, warning_high: 180, critical_high: 220 }
    MAP: { critical_low: 55, warning_low: 65 }
    SPO2: { critical_low: 85, warning_low: 90, extreme_low: 70 }
    SPO2_ON_SCALE_2: { critical_low: 83, warning_low: 88, extreme_low: 70 }
    TEMPERATURE: { critical_low: 34, warning_low: 35, warning_high: 39, critical_high: 40.5 }
    LACTATE: { warning_high: 2, critical_high: 4 }
    POTASSIUM: { critical_low: 2.5, warning_low: 3, warning_high: 5.5, critical_high: 6 }
    PLATELETS: { critical_low: 20, warning_low: 50 }
    GLUCOSE: { critical_low: 3, warning_low: 4, critical_high: 25 }
    SODIUM: { critical_low: 120, critical_high: 160 }
    HAEMOGLOBIN: { critical_low: 70 }

  # Under 16, these replace the limits above for pulse, breaths and pressure, and go over the others.
  # Each row applies from its age (birth, 28d, 3mo, or 1y to 15y) until the next row's.
  child_limits:
    HEART_RATE:
      birth: { critical_low: 60, warning_low: 80, warning_high: 179, critical_high: 220 }
      1y: { critical_low: 60, warning_high: 169, critical_high: 200 }
      5y: { critical_low: 50, warning_low: 60, warning_high: 159, critical_high: 200 }
      12y: { critical_low: 40, warning_low: 60, warning_high: 159, critical_high: 200 }
      13y: { critical_low: 40, warning_low: 50, warning_high: 129, critical_high: 200 }
    RESP_RATE:
      birth: { critical_low: 10, warning_high: 69, critical_high: 90 }
      1y: { critical_low: 10, warning_high: 59, critical_high: 80 }
      5y: { critical_low: 10, warning_high: 49, critical_high: 60 }
      13y: { critical_low: 8, warning_low: 10, warning_high: 39, critical_high: 50 }
    SYSTOLIC_BP:
      birth: { critical_low: 60, warning_high: 109, critical_high: 180 }
      28d: { critical_low: 70, warning_high: 109, critical_high: 180 }
      1y: { critical_low: 72, warning_high: 129, critical_high: 180 }
      2y: { critical_low: 74, warning_high: 129, critical_high: 180 }
      3y: { critical_low: 76, warning_high: 129, critical_high: 180 }
      4y: { critical_low: 78, warning_high: 129, critical_high: 180 }
      5y: { critical_low: 80, warning_high: 129, critical_high: 180 }
      6y: { critical_low: 82, warning_high: 129, critical_high: 180 }
      7y: { critical_low: 84, warning_high: 129, critical_high: 180 }
      8y: { critical_low: 86, warning_high: 129, critical_high: 180 }
      9y: { critical_low: 88, warning_high: 129, critical_high: 180 }
      10y: { critical_low: 90, warning_high: 129, critical_high: 180 }
      13y: { critical_low: 90, warning_high: 139, critical_high: 180 }
    TEMPERATURE:
      birth: { warning_low: 36, critical_high: 37.95 } # 38.0 or more, as a chart rounds it
      3mo: {}

  # A trend needs the rate and the change, and must end farther from away_from than it began, or be
  # a fall that ends at or under falling_to.
  trends:
    HEART_RATE: { per_minute: 0.5, change: 10, away_from: 70 }
    RESP_RATE: { per_minute: 0.3, change: 4, away_from: 16 }
    SYSTOLIC_BP: { per_minute: 1, change: 20, away_from: 120, falling_to: 110 }
    TEMPERATURE: { per_minute: 0.05, change: 0.8, away_from: 37 }
    SPO2: { per_minute: 0.2, change: 3, falling_to: 100 }

  windows:
    ${settingLines(SCORE_WINDOWS)}
    charted_hold: 15m # how long a charted reading outranks a better one from a monitor
    vital_alert: 4h # an older reading is recorded, but does not alert
    lab_alert: 24h
    late_vital_alert: 24h # unless it is critical and the newest of its kind: it then alerts on arrival, marked late
    late_lab_alert: 72h
    trend_shortest: 5m # a trend compares readings this far apart
    trend_longest: 30m

  # For monitor samples only. A charted reading is never delayed.
  signals:
    warning: 30s # how long a limit must be passed
    critical: 10s
    extreme: 3s
    share: 0.8 # of the samples in that time
    flapping: 2m # half of this time beyond a limit also alerts
    recovery: 30s
    lost: 60s
    reminders: [5m, 10m, 20m, 30m] # for an acknowledged critical alert; the last repeats

  suppression:
    usual: 30m # after a warning is first acknowledged
    later: [2h, 4h] # after each further acknowledgement, if it is no worse; the last repeats
    longest: 4h
    reopen: 5m # a warning that comes back this soon, no worse, does not notify
    remember: 12h # anything worse than was acknowledged in this time notifies

  # Whom an alert is for: nurse, nurse-in-charge, doctor or rapid-response.
  levels:
    warning: nurse
    critical: doctor
    primary_score_warning: doctor
    rules: # over the three above
      news2: { warning: doctor, critical: rapid-response }
      pews: { critical: rapid-response }
      consciousness: { warning: doctor, critical: rapid-response }
      oxygen: { warning: doctor }
      aki: { warning: doctor }
      comfort-care: { warning: doctor }
    no_pulse: rapid-response # these four go over the rules
    no_breathing: rapid-response # unless SpO2 and pulse are normal
    maternity_high_news2: rapid-response
    maternity_raised_pressure: nurse
    highest_for_warning: doctor
    highest_for_lab_recheck: doctor
    highest_after_comfort_care: doctor # once a plan has lapsed, until someone answers

  # How long an alert waits for acknowledgement before it pages again.
  escalation:
    critical: 5m
    warning: 30m
    primary_score: 1h # its warning then goes to rapid response
    recovered: 1h # a critical alert whose condition has ended
    repeat: 2h # a warning that has climbed as far as it goes
    accepted: 10m # a critical alert that someone has accepted
    declined: 30m # someone who has declined an alert is left out of its pages for this long

  # A reminder that is due this soon goes out with any page for the patient that reaches the same people.
  early:
    reminder: 1h # but no more than half of its wait
    recheck: 5m

  # How long an acknowledged critical alert waits for a new reading or a review.
  recheck:
    usual: 1h
    low_glucose: 30m
    lab: 4h
    repeat: 2h

  review:
    usual: 4h
    longest: 12h
    comfort_care_notice: 4h # the doctor is reminded this long before a plan lapses

  overdue:
    grace_share: 0.5 # a set that is due pages after this share of its interval
    longest_grace: 2h
    incomplete: 24h # a sign that is left out of sets pages this often
    unadmitted: 48h # an encounter that nobody admitted leaves the board after this long with no data

  # When the next set of observations is due, by the risk of the patient's primary score.
  schedule:
    first_set: 1h
    zero: 12h
    low: 6h
    low_medium: 1h
    medium: 1h
    high: 30m
    ${settingLines(SCORE_INTERVALS)}

# Such as: icu: { alerts: { trend: false } }. Where a patient's age or pregnancy is not recorded, a
# ward can say what to take: children: { assume: { age: 6 } }, maternity: { assume: { pregnant: true } }
wards: {}

# The hospital's own spellings, such as "PULS: HEART_RATE", "TF: { code: TEMPERATURE, unit: degF }",
# "NIBP: BLOOD_PRESSURE", "slag/min: /min" and "ACVPU: { Wekbaar: V }". docs/codes.md shows more.
codes: {}
units: {}
answers: {}

# What is expected of each source, such as "LAB@ELM: { expect_within: 30m, wards: [7b] }". See docs/feeds.md.
feeds: {}

# The hospital's own inputs, scores and rules. docs/own-scores.md shows how to write them.
inputs: {}
scores: {}
rules: {}
`;
