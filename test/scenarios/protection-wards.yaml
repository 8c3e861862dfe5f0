# Patients who get worse in ways that the charting of a real ward can hide.
policy: { hospital: { alerts: { overdue: false } } }
scenarios:
  - name: Air is the baseline for oxygen even if it was last charted 13 hours ago
    steps:
      - set: normal
      - at: 23:00
        set: { oxygen: yes, o2_flow: 15 }
        expect: { notifications: { rule: oxygen, severity: critical, says: up from air } }

  - name: Oxygen that is weaned from a high start is no rise
    steps:
      - chart: { o2_flow: 8 }
      - at: 23:00
        chart: { o2_device: Venturi, fio2: 40 }
      - at: day 2 12:00
        chart: { o2_device: nasal cannula, o2_flow: 4 }
        expect: { alerts: none, notifications: none }

  - name: A move from a nasal cannula to high-flow is a rise
    steps:
      - chart: { o2_device: nasal cannula, o2_flow: 1 }
      - at: 12:00
        chart: { o2_device: high-flow, o2_flow: 60, fio2: 55 }
        expect: { notifications: { rule: oxygen, severity: warning, says: up from 1 L/min } }

  - name: A move from a Venturi mask to a reservoir mask is critical
    steps:
      - chart: { o2_device: Venturi, fio2: 24 }
      - at: 12:00
        chart: { o2_device: reservoir mask, o2_flow: 15 }
        expect: { notifications: { rule: oxygen, severity: critical, says: up from 24% } }

  - name: A reservoir mask is a high flow even if none is charted
    steps:
      - admit: { ward: children, age: 8 }
      - chart: { oxygen: air }
      - at: 12:00
        chart: { o2_device: reservoir mask }
        expect: { pews: 4, notifications: { rule: oxygen, severity: critical, says: by reservoir mask } }

  - name: A change of mask after theatre is not worse, and ten more points are
    steps:
      - set: normal
      - at: 14:00
        set: { oxygen: yes, o2_flow: 6 }
        expect: { notifications: oxygen raised }
      - acknowledge: all
      - at: 15:00
        set: { oxygen: yes, o2_device: Venturi, fio2: 40 }
        expect: { notifications: none }
      - at: 16:00
        set: { oxygen: yes, fio2: 55 }
        expect: { notifications: oxygen worsened }

  - name: A systolic and a diastolic that are sent one after the other give a MAP
    steps:
      - chart: { systolic: 101 }
      - at: "10:00:02"
        chart: { diastolic: 28 }
        expect: { notifications: { rule: "threshold:MAP:low", severity: critical } }

  - name: Signs of shock page in pregnancy, although a fever was acknowledged
    steps:
      - admit: { ward: maternity, age: 30, pregnant: true }
      - set: { temperature: 38 }
      - acknowledge: { alerts: all, suppress_for: 4h }
      - at: 11:00
        set: { temperature: 38, pulse: 118, systolic: 102 }
        expect: { notifications: { rule: maternity, kind: worsened, says: pulse above systolic } }

  - name: Anuria does not recover because an entry is ten minutes late
    steps:
      - chart: { urine: 0, weight: 70 kg }
      - at: 16:00
        chart: { urine: 0 }
      - at: 22:00
        chart: { urine: 0 }
      - at: day 2 04:10
        chart: { urine: 0 }
        expect: { alerts: { aki: warning } }
      - at: day 2 09:00
        chart: { urine: 900 }
        expect: { alerts: none }

  - name: A creatinine that is still rising has not recovered
    steps:
      - chart: { creatinine: 70 umol/L }
      - at: day 2 10:00
        chart: { creatinine: 97 umol/L }
      - at: day 3 11:00
        chart: { creatinine: 103 umol/L }
        expect: { aki: 0, alerts: { aki: warning } }
      - at: day 4 11:00
        chart: { creatinine: 80 umol/L }
        expect: { alerts: none }

  - name: A neonate with a fast pulse, fast breathing and slow refill is a warning
    steps:
      - admit: { ward: children, age: 10 days }
      - chart: { pulse: 165, breaths: 58, spo2: 96, capillary_refill: 2 }
        expect: { alerts: none }
      - at: 11:00
        chart: { capillary_refill: 4 }
        expect: { pews: 4, notifications: { rule: pews, says: shock or sepsis } }

  - name: Slow breathing is a warning in an infant, and not in a sleeping four-year-old
    steps:
      - admit: { ward: children, age: 2 months }
      - chart: { pulse: 95, breaths: 12, spo2: 93 }
        expect: { pews: 4, notifications: { rule: pews, says: breathing rate 12 } }
      - patient: B
        admit: { ward: children, age: 4 }
      - patient: B
        chart: { pulse: 85, breaths: 18, spo2: 97 }
        expect: { alerts: none }

  - name: An infant who tires pages again, although the total falls
    steps:
      - admit: { ward: children, age: 2 months }
      - chart: { pulse: 165, breaths: 65, spo2: 93, resp_distress: moderate }
      - acknowledge: { alerts: all, suppress_for: 4h }
      - at: 11:00
        chart: { pulse: 120, breaths: 15, spo2: 93, resp_distress: mild }
        expect: { pews: 4, notifications: pews worsened }

  - name: A ventilated child's alert says so
    steps:
      - admit: { ward: icu, age: 3 }
      - chart: { ventilated: yes }
        expect: { notifications: { rule: pews, says: ventilated } }

  - name: Sedation that nobody ends hides a coma for 12 hours at most
    steps:
      - admit: { ward: children, age: 3 }
      - chart: { sedated: yes, consciousness: U }
      - at: 21:00
        chart: { consciousness: U }
        expect: { alerts: none }
      - at: 22:30
        chart: { consciousness: U }
        expect: { alerts: { consciousness: critical, pews: critical } }

  - name: Sedation lasts on a ventilator, and for 12 hours afterwards
    policy: { hospital: { alerts: { overdue: false, news2: false, sofa: false } } }
    steps:
      - chart: { sedated: yes, VENTILATED: 1 }
      - at: day 3 10:00
        chart: { consciousness: U }
      - at: day 3 11:00
        chart: { VENTILATED: 0 }
      - at: day 3 22:00
        chart: { consciousness: P }
        expect: { alerts: none }
      - at: day 3 23:30
        chart: { consciousness: P }
        expect: { alerts: { consciousness: critical } }

  - name: A glucose meter that shows LO or HI is critical
    steps:
      - chart: { GLUCOSE: LO }
        expect: { notifications: { rule: "threshold:GLUCOSE:low", severity: critical, says: LO } }
      - acknowledge: all
      - at: 10:01
        chart: { GLUCOSE: 6 mmol/L }
        expect: { alerts: none }
      - at: 10:02
        chart: { GLUCOSE: Hi }
        expect: { notifications: { rule: "threshold:GLUCOSE:high", severity: critical } }

  - name: A child's breathing and pressure have critical high limits
    policy: { hospital: { alerts: { overdue: false, pews: false } } }
    steps:
      - admit: { ward: children, age: 15 }
      - chart: { breaths: 60, systolic: 230 }
        expect: { alerts: { "threshold:RESP_RATE:high": critical, "threshold:SYSTOLIC_BP:high": critical } }

  - name: A cold baby is a warning
    steps:
      - admit: { ward: children, age: 3 weeks }
      - chart: { temperature: 35.3 }
        expect: { alerts: { "threshold:TEMPERATURE:low": warning } }

  - name: Anuria that is charted once a shift is staged
    steps:
      - chart: { URINE_OUTPUT: 0 }
      - at: 18:00
        chart: { URINE_OUTPUT: 0 }
      - at: day 2 02:10
        chart: { URINE_OUTPUT: 0 }
        expect: { notifications: { rule: aki, says: no urine for 12 h } }

  - name: A higher flow replaces a Venturi mask, and the same flow does not
    steps:
      - chart: { o2_device: Venturi, fio2: 28, o2_flow: 4 }
      - at: 12:00
        chart: { o2_flow: 4 }
        expect: { alerts: none }
      - at: 14:00
        chart: { o2_flow: 15 }
        expect: { notifications: { rule: oxygen, severity: critical, says: up from 28% } }

  - name: A ward that names a code under child_limits keeps its limits for that code to adults
    policy:
      wards:
        mixed:
          limits: { HEART_RATE: { critical_low: 30, warning_high: 130 } }
          child_limits: { HEART_RATE: {} }
    steps:
      - admit: { ward: mixed, age: 6 months }
      - chart: { pulse: 140 }
        expect: { alerts: none }
      - at: 11:00
        chart: { pulse: 45 }
        expect: { alert: { "threshold:HEART_RATE:low": critical } }
      - { patient: adult, admit: { ward: mixed, age: 60 } }
      - patient: adult
        chart: { pulse: 35 }
        expect: { alert: { "threshold:HEART_RATE:low": warning } }

  - name: A high flow pages before its Venturi mask is known, and only the FiO2 eases it
    steps:
      - chart: { oxygen: air }
      - at: 12:00
        chart: { o2_flow: 12 }
        expect: { notifications: { rule: oxygen, severity: critical } }
      - at: 12:01
        chart: { o2_device: Venturi }
        expect: { notifications: none, alert: { oxygen: { holds: critical } } }
      - at: 12:02
        chart: { fio2: 40 }
        expect: { notifications: none, alert: { oxygen: { holds: warning } } }
