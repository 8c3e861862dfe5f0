policy: { hospital: { alerts: { overdue: false } } }
scenarios:
  - name: A reading is moved to the right patient
    steps:
      - set: normal
      - patient: B
        set: normal
      - at: 11:00
        chart: { pulse: 150 }
      - at: 11:05
        move: { reading: pulse, to: B, reason: wrong patient }
        expect:
          news2: 0
          alerts: none
          stored: 8
          retracted: 1
          events: [{ rule: news2, kind: withdrawn, reason: wrong patient, patient: A }]
          notifications: [{ rule: news2, patient: B }]
      - patient: B
        expect: { news2: 3, alerts: { news2: warning, "threshold:HEART_RATE:high": warning } }
      - patient: B
        move: { reading: pulse, to: A }
        expect: { news2: 0, notifications: [{ patient: A }] }

  - name: "Once: a retracted reading that is sent again stays retracted"
    steps:
      - chart: { pulse: 180 }
      - retract: pulse
        expect: { alerts: none }
      - at: 10:05
        taken: 10:00
        chart: { pulse: 180 }
        expect: { duplicates: 1, news2: none, alerts: none }

  - name: An amendment withdraws a false alert, or raises a true one
    steps:
      - chart: { potassium: 7.4 }
      - amend: { reading: potassium, to: 4.7 }
        expect: { alerts: none, events: [{ kind: withdrawn }], stored: 2 }
      - amend: { reading: potassium, to: 6.7 }
        expect: { notifications: [{ kind: raised, severity: critical }] }

  - name: An alert that still has grounds stays, with its acknowledgement
    steps:
      - set: { pulse: 135, temperature: 38.5 }
      - acknowledge: all
      - retract: temperature
        expect: { alert: { news2: { acknowledged: true, says: NEWS2 3 } }, notifications: none }

  - name: "Worsening gets through: a retracted value does not hide a true worsening"
    steps:
      - chart: { lactate: 2.1 mmol/L }
      - at: 10:05
        chart: { lactate: 3.9 mmol/L }
      - acknowledge: all
      - retract: lactate
      - at: 10:10
        chart: { lactate: 3.5 mmol/L }
        expect: { notifications: [{ kind: worsened }] }

  - name: "Worsening gets through: nor does one that a later reading had replaced"
    steps:
      - chart: { lactate: 3.9 mmol/L }
      - at: 10:05
        chart: { lactate: 2.1 mmol/L }
      - acknowledge: all
      - retract: { reading: lactate, taken: "10:00" }
      - at: 10:10
        chart: { lactate: 3.5 mmol/L }
        expect: { notifications: [{ kind: worsened }] }

  - name: Retracting the reading that closed an alert brings it back
    steps:
      - chart: { potassium: 5.8 }
      - at: 10:10
        chart: { potassium: 4 }
        expect: { alerts: none }
      - at: 10:20
        retract: potassium
        expect: { notifications: [{ kind: raised }] }

  - name: "Worsening gets through: even just after it closed"
    steps:
      - chart: { potassium: 6.8 }
      - acknowledge: all
      - at: 10:10
        chart: { potassium: 4 }
      - at: 10:11
        retract: potassium
        expect: { notifications: [{ kind: raised, severity: critical }] }

  - name: An earlier true spike keeps a critical alert waiting
    steps:
      - chart: { potassium: 6.5 }
      - at: 10:01
        chart: { potassium: 7.5 }
      - at: 10:02
        chart: { potassium: 4 }
      - retract: { reading: potassium, taken: "10:01" }
        expect:
          alerts: { "threshold:POTASSIUM:high": { severity: critical, holds: none, says: "6.5" } }

  - name: "Silence is not recovery: correcting a harmless part of an old set"
    steps:
      - set: { breaths: 22, spo2: 93, pulse: 95 }
      - at: 16:00
        retract: temperature
        expect: { alerts: { news2: warning } }

  - name: "Silence is not recovery: a false critical reading on top of an old warning"
    steps:
      - chart: { map: 60 }
      - at: 16:00
        chart: { map: 6 }
      - retract: map
        expect: { alerts: { "threshold:MAP:low": { severity: warning, says: 60 mmHg } } }

  - name: A sender corrects its own reading by id, once
    steps:
      - chart: { potassium: 7.4 }
        source: lab
        id: k1
      - chart: { potassium: 4.7 }
        source: lab
        id: k1
        expect: { rejected: already used the id }
      - at: 10:05
        chart: { potassium: 4.7 }
        taken: 10:00
        source: lab
        id: k1
        correction: amended
        expect: { alerts: none, events: [{ kind: withdrawn, reason: corrected by its sender }] }
      - chart: { potassium: 4.7 }
        taken: 10:00
        source: lab
        id: k1
        correction: amended
        expect: { duplicates: 1 }
      - chart: { potassium: 7.4 }
        taken: 10:00
        source: lab
        id: k1
        expect: { duplicates: 1, alerts: none, stored: 2 }

  - name: A sender retracts by code and time, but only its own reading
    steps:
      - chart: { pulse: 180 }
        source: ward-app
      - chart: { pulse: null }
        source: lab
        correction: retracted
        expect: { news2: 3 }
      - chart: { pulse: null }
        source: ward-app
        correction: retracted
        expect: { news2: none, alerts: none }

  - name: A sender must say which of two readings it corrects
    steps:
      - chart: { systolic: [85, 120] }
      - chart: { systolic: 125 }
        correction: amended
        expect: { rejected: an id must say which, retracted: 0 }

  - name: An amendment whose original never came is taken as a reading
    steps:
      - chart: { potassium: 6.8 }
        correction: amended
        id: k1
        expect: { notifications: [{ severity: critical }] }

  - name: A spike in the same request as a correction is still seen
    steps:
      - chart: { potassium: 4 }
      - at: 10:10
        request:
          - { taken: "10:00", chart: { potassium: 4.1 }, correction: amended }
          - { taken: "10:05", chart: { pulse: 180 } }
          - { taken: "10:06", chart: { pulse: 80 } }
        expect: { alerts: { "threshold:HEART_RATE:high": { severity: critical, holds: none } } }

  - name: A sender cannot amend back to a result that a later amendment replaced
    steps:
      - { chart: { potassium: 4.1 }, id: k1 }
      - { chart: { potassium: 4.4 }, id: k1, correction: amended }
      - { chart: { potassium: 6.8 }, id: k1, correction: amended }
      - chart: { potassium: 4.4 }
        id: k1
        correction: amended
        expect:
          rejected: a later amendment has replaced this result
          retracted: 2
          alerts: { "threshold:POTASSIUM:high": critical }
