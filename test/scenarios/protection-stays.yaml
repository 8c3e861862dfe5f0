policy: { hospital: { alerts: { overdue: false } } }
scenarios:
  - name: "Answered: a NEWS2 of 11 outlasts a pregnancy being recorded"
    steps:
      - set: { breaths: 25, spo2: 91, pulse: 135, systolic: 95 }
        expect: { news2: 11, alert: { news2: critical } }
      - update: { pregnant: true }
        expect: { news2: not applicable, alert: { news2: critical } }
      - at: 10:05
        expect: { alert: { news2: { level: rapid-response } } }
      - acknowledge: news2
        expect: { alert: { news2: none } }

  - name: "Answered: a NEWS2 of 11 outlasts an age of 14 being recorded"
    steps:
      - set: { breaths: 25, spo2: 91, pulse: 135, systolic: 95 }
      - update: { age: 14 }
        expect: { news2: not applicable, alert: { news2: critical }, board: { severity: critical } }
      - close: { alert: news2, reason: seen }
        expect: { alert: { news2: none } }

  - name: "Answered: an alert whose score no longer applies is withdrawn only with all that it rests on"
    steps:
      - set: { breaths: 25, spo2: 91, pulse: 135 }
      - update: { pregnant: true }
      - retract: temperature
        expect: { alert: { news2: critical } }
      - retract: breaths
      - retract: spo2
        expect: { alert: { news2: critical } }
      - retract: pulse
        expect: { alert: { news2: none } }

  - name: "Answered: a rule that is turned off keeps its critical alert, and loses its warning"
    steps:
      - chart: { potassium: 7, platelets: 40 }
      - policy: { hospital: { alerts: { threshold: false, sofa: false } } }
      - at: 10:05
        expect: { alerts: { "threshold:POTASSIUM:high": { level: rapid-response } } }
      - acknowledge: all
        expect: { alerts: none }

  - name: "Answered: a rule that is made silent goes silent once its critical alert is acknowledged"
    steps:
      - chart: { potassium: 7 }
      - policy: { hospital: { alerts: { threshold: silent } } }
      - at: 10:05
        expect: { notifications: [threshold:POTASSIUM:high escalated] }
      - acknowledge: all
        expect: { alert: { "threshold:POTASSIUM:high": { silent: true } }, board: { severity: none } }

  - name: "Answered: comfort care that mutes the rule is an answer, and a pause is not"
    steps:
      - chart: { potassium: 7 }
      - pause: 1h
      - comfort_care: { mute: [trend], review: 18:00 }
        expect: { alerts: { "threshold:POTASSIUM:high": critical } }
      - comfort_care: { mute: [threshold], review: 18:00 }
        expect: { alerts: none }

  - name: "Answered: a discharge leaves a critical alert on the board until it is acknowledged"
    steps:
      - admit: 7b
      - chart: { potassium: 7, temperature: 39.5 }
      - discharge: home
        expect: { alerts: { "threshold:POTASSIUM:high": critical }, board: { shown: true } }
      - at: 10:05
        expect: { notifications: [{ kind: escalated, ward: 7b }] }
      - acknowledge: all
        expect: { alerts: none, board: { shown: false } }

  - name: "Answered: a death closes every alert, even after a plain discharge, until it is undone"
    steps:
      - admit: 7b
      - chart: { potassium: 7 }
        taken: 09:00
      - chart: { potassium: 4 }
      - discharge: home
      - discharge: { died: true }
        expect: { alerts: none, board: { shown: false } }
      - discharge: sent again
      - at: 10:10
        chart: { lactate: 9 mmol/L }
        expect: { alerts: none, notifications: none }
      - undo_discharge: wrong patient
        expect: { alerts: { "threshold:POTASSIUM:high": critical, "threshold:LACTATE:high": critical } }

  - name: A potassium of 7.1 that arrives 25 hours after sampling is critical, and does not recover through silence
    steps:
      - at: day 2 11:00
        taken: 10:00
        chart: { potassium: 7.1 }
        expect:
          notifications: [threshold:POTASSIUM:high raised]
          alerts: { "threshold:POTASSIUM:high": { severity: critical, late: true } }
      - acknowledge: all
      - at: day 6 10:00
        update: { age: 50 }
        expect: { alerts: { "threshold:POTASSIUM:high": { holds: critical } } }
      - chart: { potassium: 4.5 }
        expect: { alerts: none }

  - name: The newest set, a NEWS2 of 12, is critical when it is entered 4.5 hours late
    steps:
      - at: 14:30
        taken: 10:00
        set: { breaths: 25, spo2: 91, pulse: 135, systolic: 88 }
        expect:
          notifications: [news2 raised]
          alerts: { news2: { severity: critical, late: true, says: "12" } }
      - acknowledge: all
      - at: 16:00
        chart: { temperature: 37 }
        expect: { alerts: { news2: { holds: critical } } }

  - name: A late reading is only recorded if it is a warning, has been replaced, or is past its window
    steps:
      - at: day 4 10:01
        taken: 10:00
        chart: { potassium: 7.1 }
      - taken: day 3 10:00
        chart: { pulse: 180 }
      - taken: day 2 10:00
        chart: { potassium: 5.8 }
      - taken: 11:00
        chart: { potassium: 7.1 }
        expect: { alerts: none, stored: 4 }

  - name: A second late result notifies, although the first was acknowledged
    steps:
      - at: day 2 12:00
        taken: 10:00
        chart: { potassium: 7.1 }
      - acknowledge: all
      - taken: 11:00
        chart: { potassium: 7 }
        expect: { notifications: [threshold:POTASSIUM:high reminded] }

  - name: A late alert stands when some other reading of its set is retracted
    steps:
      - at: day 2 09:00
        taken: 10:00
        set: { breaths: 25, spo2: 91, pulse: 135, systolic: 88 }
      - retract: temperature
        expect: { alerts: { news2: critical } }

  # The first stay is the usual one, and W is the stay on the ward.
  - name: "Answered: a potassium of 7.2 follows the patient from the emergency department, with the SpO2 scale"
    steps:
      - admit: { ward: ed, patient_id: p, age: 70 }
      - set: { spo2: 89, SPO2_SCALE: 2, potassium: 7.2 }
      - at: 10:02
        discharge: to the ward
      - at: 10:03
        patient: W
        admit: { ward: 7b, patient_id: p }
        expect:
          notifications: [{ rule: "threshold:POTASSIUM:high", patient: W, ward: 7b, severity: critical }]
          alerts: { "threshold:POTASSIUM:high": critical }
          news2: { total: 0, complete: true }
      - patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { notifications: none, stored: 9 }
      - expect: { alerts: none, board: { shown: false } }

  - name: Two open stays share nothing, until the first is discharged
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2 }
      - at: 10:01
        patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { alerts: none, stored: 0 }
      - discharge: to the ward
        expect: { alerts: none, notifications: [{ rule: "threshold:POTASSIUM:high", ward: 7b }] }

  - name: A stay that begins more than a day later has nothing from the one before
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2 }
      - discharge: home
      - at: day 2 10:01
        patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { alerts: none, stored: 0 }
      - expect: { alerts: { "threshold:POTASSIUM:high": critical } }

  - name: An acknowledged critical alert follows if it was never rechecked, and so does a concern
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2, pulse: 160 }
      - concern: looks unwell
      - acknowledge: all
      - at: 11:00
        chart: { pulse: 80 }
      - discharge: to the ward
        expect: { alerts: none }
      - at: day 2 10:30
        patient: W
        admit: { ward: 7b, patient_id: p }
        expect:
          notifications: [{ rule: "threshold:POTASSIUM:high", ward: 7b, with: concern }]
          alerts: { "threshold:POTASSIUM:high": { acknowledged: false }, concern: warning }

  - name: A concern that follows the patient joins the one that the ward has raised
    steps:
      - admit: { ward: ed, patient_id: p }
      - concern: looks unwell
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - patient: W
        concern: new confusion
      - at: 11:00
        discharge: to the ward
      - patient: W
        expect: { alerts: { concern: { says: looks unwell } } }
      - patient: W
        expect: { alerts: { concern: { says: new confusion } } }

  - name: What has recovered, been rechecked on the ward or been dismissed does not page again
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2, pulse: 160, lactate: 6 mmol/L }
      - close: { alert: "threshold:LACTATE:high", reason: taken with a tourniquet }
      - acknowledge: all
      - at: 11:00
        chart: { pulse: 80 }
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - patient: W
        chart: { potassium: 4.5 }
      - discharge: to the ward
        expect: { notifications: none }
      - patient: W
        expect: { alerts: none, stored: 5 }

  - name: A late result for the first stay pages only the ward that has the patient, two stays on
    steps:
      - admit: { ward: ed, patient_id: p }
      - at: 12:00
        discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - at: day 2 16:00
        patient: W
        discharge: to intensive care
      - patient: ICU
        admit: { ward: icu, patient_id: p }
      - taken: 11:00
        chart: { potassium: 7.1 }
        expect: { alerts: none, notifications: [{ rule: "threshold:POTASSIUM:high", ward: icu }] }
      - taken: day 2 15:00
        chart: { lactate: 3 mmol/L }
        expect: { notifications: [{ rule: "threshold:LACTATE:high", ward: icu }] }
      - patient: ICU
        expect: { alert: { "threshold:POTASSIUM:high": { severity: critical, late: true } } }

  - name: A correction in either stay reaches the other
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2, pulse: 160 }
      - discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - patient: W
        amend: { reading: pulse, to: 60 }
      - expect: { stored: 3, retracted: 1 }
      - retract: potassium
      - patient: W
        expect: { alerts: none, stored: 3, retracted: 2 }

  - name: A reading that is moved to the next stay is there once
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2 }
      - discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - move: { reading: potassium, to: W }
      - patient: W
        expect: { alerts: { "threshold:POTASSIUM:high": critical }, stored: 2, retracted: 1 }

  - name: Age, weight and a week's lab results follow, and treatments do not
    steps:
      - admit: { ward: icu, patient_id: p, age: 9 }
      - chart: { WEIGHT: 30 kg, CREATININE: 0.5 mg/dL, pulse: 100 }
      - at: day 7 10:00
        chart: { SEDATED: 1, VENTILATED: 1, NOREPINEPHRINE: 0.1 ug/kg/min }
      - discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { stored: 2, news2: not applicable }

  - name: Nothing follows a death
    steps:
      - admit: { ward: ed, patient_id: p }
      - chart: { potassium: 7.2 }
      - discharge: { died: true }
      - patient: W
        admit: { ward: mortuary, patient_id: p }
        expect: { alerts: none, stored: 0 }

  - name: A monitor that still sends to the first stay pages the next ward once
    steps:
      - admit: { ward: ed, patient_id: p }
      - discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - monitor: { pulse: 170 }
        for: 50s
        expect: { notifications: [{ rule: "threshold:HEART_RATE:high", ward: 7b }] }

  - name: A GCS from under sedation does not page the next ward
    steps:
      - admit: { ward: icu, patient_id: p }
      - chart: { SEDATED: 1, GCS_TOTAL: 3, consciousness: U }
      - acknowledge: all
      - at: 14:00
        chart: { SEDATED: 0, GCS_TOTAL: 15, consciousness: A }
      - discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { alerts: none, stored: 2, sofa: 0 }

  - name: A pregnancy, and the creatinine that a later one is compared with, follow
    steps:
      - admit: { ward: ed, patient_id: p, age: 30, pregnant: true }
      - chart: { CREATININE: 55 umol/L }
      - at: day 4 10:00
        discharge: to the ward
      - patient: W
        admit: { ward: 7b, patient_id: p }
      - patient: W
        chart: { CREATININE: 168 umol/L }
        expect: { primary: maternity, aki: 3 }

  - name: The next stay needs a first set of its own, and is not overdue on arrival
    policy: { hospital: { alerts: { overdue: true } } }
    steps:
      - admit: { ward: ed, patient_id: p }
      - set: normal
      - discharge: home
      - at: day 2 08:00
        patient: W
        admit: { ward: 7b, patient_id: p }
        expect: { next_set_due: day 2 09:00 }
      - at: day 2 08:30
        patient: W
        set: normal
        expect: { next_set_due: day 2 20:30, notifications: none }
