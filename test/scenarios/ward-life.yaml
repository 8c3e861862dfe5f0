scenarios:
  - name: A normal set is overdue after 12 hours
    steps:
      - set: normal
        expect: { next_set_due: "22:00" }
      - at: 21:59
        expect: { alerts: none }
      - at: 22:01
        expect: { notifications: none, events: { rule: overdue, at: "22:00", held_back: grace } }
      - at: day 2 00:01
        expect: { notifications: [{ rule: overdue, at: day 2 00:00, why: new }] }
      - chart: { temperature: 37, pulse: 70 }
        expect: { alerts: { overdue: warning } }
      - at: day 2 00:02
        set: normal
        expect: { alerts: none }

  - name: An admission with no set is overdue after an hour
    steps:
      - admit: { ward: north, bed: 1 }
      - at: 11:00
        expect: { alerts: { overdue: warning }, notifications: none }
      - at: 11:30
        expect: { notifications: [{ rule: overdue, says: No full set, ward: north }] }

  - name: Risk sets the interval between sets, which runs from the stalest vital sign
    steps:
      - set: { pulse: 95 }
        expect: { next_set_due: "16:00" }
      - at: 10:10
        chart: { pulse: 135 }
        expect: { next_set_due: "11:00" }
      - at: 10:15
        chart: { breaths: 22 }
        expect: { news2: { risk: medium }, next_set_due: "11:00" }
      - at: 10:20
        chart: { spo2: 93 }
        expect: { news2: { risk: high }, next_set_due: "10:30" }

  - name: A set that arrives a reading at a time is not overdue halfway
    steps:
      - set: normal
      - at: 14:00
        chart: { pulse: 135 }
      - at: 14:00:04
        chart: { breaths: 16, spo2: 97, systolic: 120 }
      - at: 14:01
        expect: { alert: { overdue: none } }

  - name: A bad reading by itself makes the rest of the set overdue
    steps:
      - set: normal
      - at: 14:00
        chart: { pulse: 135 }
      - at: 14:01
        expect: { events: [{ rule: overdue, kind: raised, at: "14:00:05" }] }

  - name: An acknowledged overdue alert comes back until the set is taken
    steps:
      - admit: north
      - at: 11:00
        acknowledge: overdue
      - at: 11:31
        expect: { notifications: [{ rule: overdue, kind: reminded, at: "11:30" }] }

  - name: Closing an overdue alert excuses one set, not the day
    steps:
      - set: { pulse: 135 }
      - acknowledge: all
      - at: 11:10
        close: { alert: overdue, reason: patient asleep }
      - at: 12:15
        expect: { events: [{ rule: overdue, kind: raised, at: "12:10" }] }

  - name: A pause holds back overdue alerts, but not abnormal readings
    steps:
      - admit: north
      - at: 10:30
        pause: 2h
      - at: 12:00
        chart: { potassium: 5.8 }
        expect: { notifications: [threshold:POTASSIUM:high raised] }
      - acknowledge: all
      - at: 12:31
        expect: { events: [{ rule: overdue, kind: raised, at: "12:30" }] }
      - pause: 25h
        expect: { refused: at most 24 h }
      - pause: 1h
        expect: { alert: { overdue: none } }
      - at: 12:40
        resume: back on the ward
        expect: { events: [overdue raised] }
      - at: 13:10
        expect: { notifications: [{ rule: overdue, at: "13:10" }] }

  - name: A transfer brings the score, its peak and the open alert, and both wards are told
    steps:
      - admit: { ward: north, bed: 1 }
      - set: { breaths: 25, spo2: 93, systolic: 105, pulse: 115 }
        expect: { news2: 8 }
      - at: 11:00
        set: { breaths: 22, pulse: 115 }
      - at: 11:30
        transfer: { ward: south, bed: 7 }
        expect:
          news2: { total: 4, peak: 8 }
          board: { ward: south, bed: 7 }
          alerts: { news2: { severity: critical, ward: south } }
          events: [{ rule: news2, kind: transferred, ward: south, left_ward: north }]

  - name: Suppression ends at a new ward, but not at a new bed
    steps:
      - admit: { ward: north, bed: 1 }
      - chart: { potassium: 5.6 }
      - acknowledge: all
      - transfer: { ward: north, bed: 2 }
        expect: { notifications: none }
      - transfer: south
        expect:
          notifications: [{ kind: transferred, ward: south }]
          alert: { "threshold:POTASSIUM:high": { acknowledged: false } }

  - name: A ward that has a rule off is not paged for it on a transfer
    policy: { wards: { icu: { alerts: { news2: false } } } }
    steps:
      - admit: north
      - set: { pulse: 135 }
      - transfer: icu
        expect:
          news2: 3
          alerts: { "threshold:HEART_RATE:high": warning }
          notifications: [threshold:HEART_RATE:high transferred]
      - transfer: north
        expect: { alert: { news2: warning }, notifications: [news2] }

  - name: Readings from before the admission are kept, and their alert moves to the ward
    steps:
      - chart: { potassium: 7 }
        expect: { board: { ward: unassigned } }
      - at: 10:02
        admit: { ward: north, bed: 1 }
        expect: { stored: 1, notifications: [{ ward: north, left_ward: unassigned }] }

  - name: An unassigned patient takes the first ward that a sender names
    steps:
      - chart: { potassium: 7 }
      - chart: { pulse: 70 }
        ward: north
        expect: { notifications: [{ ward: north }] }
      - at: 10:01
        chart: { pulse: 70 }
        ward: south
        expect: { board: { ward: north } }

  - name: "Once: an admission that is sent again does not undo a transfer"
    steps:
      - admit: { ward: north, bed: 1, since: "10:00" }
      - at: 10:10
        transfer: { ward: south, bed: 2, since: "10:10" }
      - at: 10:20
        transfer: { ward: east, bed: 3, since: "10:20" }
      - admit: { ward: north, bed: 1, since: "10:00" }
      - transfer: { ward: south, bed: 2, since: "10:10" }
        expect: { board: { ward: east } }

  - name: Discharge closes alerts and ends the schedule, and can be undone
    steps:
      - admit: north
      - set: { pulse: 125 }
      - at: 10:10
        discharge: home
        expect:
          alerts: none
          next_set_due: none
          board: { shown: false }
          events: [{ kind: closed, reason: "discharged: home" }]
      - transfer: south
        expect: { refused: has been discharged }
      - at: 10:20
        undo_discharge: wrong patient
        expect: { alerts: { "threshold:HEART_RATE:high": warning }, next_set_due: "16:00" }

  - name: A critical result after discharge alerts the last ward until it is acknowledged
    steps:
      - admit: north
      - discharge: home
      - at: 10:10
        chart: { lactate: 3 mmol/L }
        expect: { alerts: none }
      - at: 10:20
        chart: { potassium: 6.8 }
        taken: 09:50
        expect: { notifications: [{ ward: north, severity: critical }], board: { shown: true } }
      - at: 10:31
        expect: { notifications: [{ level: rapid-response }, { level: rapid-response }] }
      - acknowledge: all
        expect: { alerts: none, board: { shown: false } }
      - at: day 3 10:00
        expect: { notifications: none }

  - name: An infant is not judged by adult limits
    steps:
      - admit: { ward: children, age: 0 }
      - set: { breaths: 40, pulse: 155, systolic: 75, map: 50 }
        expect:
          alerts: none
          news2: not applicable
          qsofa: not applicable
          sofa: not applicable
      - at: 10:10
        chart: { breaths: 55 }
        expect: { alerts: none }
      - at: 10:20
        chart: { pulse: 35, breaths: 6, spo2: 80, gcs: 8 }
        expect:
          alert:
            gcs: critical
            threshold:HEART_RATE:low: critical
            threshold:RESP_RATE:low: critical
            threshold:SPO2:low: critical

  - name: A children's ward gives its own limits
    policy:
      wards:
        children:
          limits:
            HEART_RATE: { warning_high: 170, critical_high: 190 }
            RESP_RATE: { warning_high: 50, critical_high: 60 }
            SYSTOLIC_BP: { critical_low: 60, warning_low: 70 }
    steps:
      - admit: { ward: children, age: 1 }
      - set: { breaths: 55, pulse: 160 }
        expect: { alerts: { "threshold:RESP_RATE:high": warning, pews: warning } }

  - name: Sixteen is adult, and a corrected age is taken up at once
    steps:
      - admit: { ward: north, age: 15 }
      - set: { pulse: 135 }
        expect: { alerts: { pews: warning, "threshold:HEART_RATE:high": warning } }
      - update: { age: 16 }
        expect: { news2: 3, notifications: [news2 raised] }

  - name: NEWS2 is not for pregnancy, but limits still are
    steps:
      - admit: { ward: north, pregnant: true }
      - set: { pulse: 135 }
        expect:
          {
            news2: not applicable,
            qsofa: 0,
            alerts: { maternity: warning, "threshold:HEART_RATE:high": warning },
          }
      - update: { pregnant: false, gave_birth: false }
        expect: { notifications: [news2 raised] }
      - update: { pregnant: true }
        expect: { events: [{ rule: news2, kind: closed, reason: pregnancy }] }

  - name: A critical result puts a patient with NEWS2 0 among the worst on the board
    steps:
      - set: { potassium: 7.0 }
        expect: { news2: 0, board: { severity: critical } }

  - name: Comfort care mutes the named rules until its review
    steps:
      - admit: north
      - comfort_care: { mute: [news2, "threshold:HEART_RATE", overdue], review: "14:00" }
      - at: 13:00
        set: { pulse: 160, potassium: 5.8 }
        expect:
          news2: 3
          board: { shown: true }
          alerts: { "threshold:POTASSIUM:high": warning, comfort-care: warning }
      - acknowledge: all
      - at: 14:01
        expect: { notifications: none }
      - set: { pulse: 160 }
        expect: { notifications: [{ rule: "threshold:HEART_RATE:high", with: [news2] }] }

  - name: A comfort-care plan closes what it mutes, and needs real rules and an end
    steps:
      - set: { pulse: 125 }
      - comfort_care: { mute: [concern], review: "14:00" }
        expect: { refused: not a rule that can be muted }
      - comfort_care: { mute: [threshold] }
        expect: { refused: review_at }
      - comfort_care: { mute: [threshold], review: "14:00" }
        expect: { alerts: none }
      - comfort_care: { mute: [] }
        expect: { notifications: [threshold:HEART_RATE:high raised] }

  - name: A patient's own limit holds until its end
    steps:
      - set: { pulse: 45 }
      - override: { settings: { limits: { HEART_RATE: { warning_low: 42 } } }, until: "12:00" }
        expect: { alerts: none }
      - at: 12:01
        expect: { notifications: [{ rule: "threshold:HEART_RATE:low", at: "12:00" }] }
      - override: { settings: { limits: { HEART_RATE: { warning_low: 30 } } }, until: "18:00" }
        expect: { refused: limits.HEART_RATE.warning_low }

  - name: A change of policy judges patients again
    steps:
      - admit: north
      - set: { pulse: 110 }
      - at: 10:10
        policy: { wards: { south: { limits: { HEART_RATE: { warning_high: 100 } } } } }
        expect: { alerts: none }
      - policy: { wards: { north: { limits: { HEART_RATE: { warning_high: 100 } } } } }
        expect: { notifications: [threshold:HEART_RATE:high raised] }
      - at: 10:20
        policy: { hospital: { windows: { news2: 15m } } }
        expect: { news2: { total: none, with_expired: 1 } }
