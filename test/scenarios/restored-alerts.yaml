# Readings closed or eased an alert, and then turn out not to be the patient's.
policy: { hospital: { alerts: { overdue: false, signal-lost: false, trend: false, news2: false } } }
scenarios:
  - name: A backdated transfer restores the warning that the next occupant's samples closed
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 125 }, for: 3m }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m, expect: { alerts: none } }
      - transfer: { ward: south, bed: 1, since: "10:00" }
        expect:
          alerts: { "threshold:HEART_RATE:high": { severity: warning, says: "125" } }
          notifications: [{ ward: south }]

  - name: So does the next occupant's late admission, long after the monitor was taken off
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:30", ward: north, bed: 4, monitor: { pulse: 125 }, for: 3m }
      - { at: "10:20", ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m, expect: { alerts: none } }
      - { at: "11:30", patient: B, admit: { ward: north, bed: 4, since: "10:15" } }
      - expect: { alerts: { "threshold:HEART_RATE:high": warning } }
      - { patient: B, expect: { alerts: none } }

  - name: It comes back for a pulse that had long hovered at the limit, and never recovered
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:30", ward: north, bed: 4, monitor: { pulse: 125 }, for: 3m }
      - { ward: north, bed: 4, monitor: { pulse: [125, 118, 118] }, for: 27m }
      - expect: { alerts: { "threshold:HEART_RATE:high": warning } }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m, expect: { alerts: none } }
      - transfer: { ward: south, bed: 1, since: "10:00" }
        expect: { alerts: { "threshold:HEART_RATE:high": warning } }

  - name: Hovering that never raised an alert restores none
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:30", ward: north, bed: 4, monitor: { pulse: [125, 118, 118] }, for: 30m }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m }
      - transfer: { ward: south, bed: 1, since: "10:00" }
        expect: { alerts: none, notifications_so_far: 0 }

  - name: A patient who had recovered before they left gets no alert
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 125 }, for: 2m }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 4m }
      - transfer: { ward: south, bed: 1, since: "09:59:45" }
        expect: { alerts: none, notifications: none }

  - name: Nor does one whose own later reading is normal
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 125 }, for: 3m }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m }
      - { chart: { pulse: 80 }, taken: "10:02" }
      - transfer: { ward: south, bed: 1, since: "10:00" }
        expect: { alerts: none, notifications: none }

  - name: Nor one who has been discharged
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 170 }, for: 3m }
      - acknowledge: all
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m, expect: { alerts: none } }
      - discharge: home
      - { patient: B, admit: { ward: north, bed: 4, since: "10:00" } }
      - expect: { alerts: none, notifications: none }

  - name: A critical alert that seemed to have recovered holds again
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 170 }, for: 3m }
      - { ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m }
      - expect: { alerts: { "threshold:HEART_RATE:high": { severity: critical, holds: none } } }
      - transfer: { ward: north, bed: 5, since: "10:00" }
        expect: { alerts: { "threshold:HEART_RATE:high": { severity: critical, holds: critical } } }

  - name: An acknowledged critical alert that was eased to a warning is critical again
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 170 }, for: 3m }
      - acknowledge: all
      - { ward: north, bed: 4, monitor: { pulse: 125 }, for: 3m }
      - expect: { alerts: { "threshold:HEART_RATE:high": warning } }
      - transfer: { ward: north, bed: 5, since: "10:00" }
        expect: { alerts: { "threshold:HEART_RATE:high": critical } }

  - name: A charted warning comes back, for a patient who was never on the monitor
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - chart: { pulse: 125 }
      - { at: "10:05", ward: north, bed: 4, monitor: { pulse: 70 }, for: 3m, expect: { alerts: none } }
      - transfer: { ward: north, bed: 5, since: "10:00" }
        expect: { alerts: { "threshold:HEART_RATE:high": warning } }

  - name: It stays closed if the patient's own samples had overruled it
    steps:
      - { at: "09:00", admit: { ward: north, bed: 4 } }
      - chart: { pulse: 125 }
      - { at: "09:57", ward: north, bed: 4, monitor: { pulse: 70 }, for: 6m, expect: { alerts: none } }
      - transfer: { ward: north, bed: 5, since: "10:00" }
        expect: { alerts: none }

  - name: Retracting the charted reading that closed a monitor's warning restores it
    steps:
      - admit: north
      - { monitor: { pulse: 125 }, for: 3m }
      - { at: "10:30", chart: { pulse: 70 }, expect: { alerts: none } }
      - { at: "10:35", retract: pulse, expect: { alerts: { "threshold:HEART_RATE:high": warning } } }

  - name: A score's alert comes back, though its readings are by now too old to raise one
    policy: { hospital: { alerts: { news2: true, threshold: false } } }
    steps:
      - admit: north
      - { set: { pulse: 135, breaths: 22 }, expect: { alerts: { news2: warning } } }
      - { at: "11:00", chart: { pulse: 70 }, expect: { alerts: none } }
      - { at: "day 2 09:00", retract: pulse, expect: { alerts: { news2: warning } } }

  - name: A reading that came too late to alert does not alert when a later one is retracted
    steps:
      - { at: "02:00", admit: north }
      - { at: "10:00", chart: { pulse: 125 }, taken: "03:00", expect: { alerts: none } }
      - chart: { pulse: 70 }
      - { retract: pulse, expect: { alerts: none } }
