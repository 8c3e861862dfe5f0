# The normal set is breaths 16, SpO2 97 on air, systolic 120, pulse 70, alert and 37.0 °C.
scenarios:
  - name: Four small changes add up to a medium risk
    steps:
      - set: { breaths: 22, spo2: 94, systolic: 105, pulse: 95 }
        expect:
          news2: { total: 5, risk: medium, complete: true }
          alerts: { news2: warning }
          notifications: [news2 raised]

  - name: An incomplete set triggers at once, with one page for all its alerts
    steps:
      - chart: { breaths: 28, spo2: 90, oxygen: yes, systolic: 85, pulse: 135 }
        expect:
          news2: { total: 14, complete: false, parts: { temperature: { status: missing } } }
          alert: { news2: { severity: critical, says: NEWS2 14 (incomplete) } }
          notifications:
            - rule: news2
              with:
                [qsofa, "threshold:RESP_RATE:high", "threshold:SYSTOLIC_BP:low", "threshold:HEART_RATE:high"]

  - name: No breaths is a value, and no value is an error
    steps:
      - chart: { breaths: 0 }
        expect:
          news2: 3
          alerts: { news2: warning, "threshold:RESP_RATE:low": critical }
      - at: 10:01
        chart: { breaths: null }
        expect: { rejected: RESP_RATE needs a value, news2: 3 }

  - name: Scale 2 forgives a low SpO2 and scores a high one on oxygen
    steps:
      - set: { spo2: 89 }
        expect: { news2: 3 }
      - at: 10:01
        chart: { spo2_scale: 2 }
        expect: { news2: 0, alerts: none }
      - at: 10:02
        chart: { spo2: 97, oxygen: yes }
        expect: { news2: 5 }

  - name: A set charted in two goes is complete, and each input keeps its time
    steps:
      - at: 10:15
        chart: { breaths: 16, spo2: 97, systolic: 120, pulse: 70, temperature: 37 }
        expect: { news2: { complete: false } }
      - at: 10:29
        chart: { consciousness: A, oxygen: air }
        expect:
          news2: { complete: true, parts: { pulse: { taken: 10:15 }, oxygen: { taken: 10:29 } } }

  - name: Today's ACVPU outranks an old GCS
    steps:
      - chart: { gcs: 15 }
      - at: day 4 10:00
        chart: { consciousness: P }
        expect: { news2: { parts: { consciousness: 3 } }, gcs: 15 }

  - name: "Order-free: a late reading does not replace a newer one"
    steps:
      - at: 10:05
        chart: { pulse: 135 }
      - at: 10:06
        chart: { pulse: 70 }
        taken: 10:00
        expect:
          news2: { parts: { pulse: 3 } }
          alert: { news2: warning, "threshold:HEART_RATE:high": warning }

  - name: "Silence is not recovery: a lone temperature after five hours closes nothing"
    steps:
      - set: { breaths: 25, systolic: 100, pulse: 115 }
        expect: { news2: 7 }
      - acknowledge: all
      - at: 15:00
        chart: { temperature: 37 }
        expect:
          news2: { total: 0, complete: false, with_expired: 7, parts: { pulse: { status: expired } } }
          alert: { news2: { severity: critical, holds: critical }, qsofa: warning }

  - name: A stated unit is believed
    steps:
      - chart: { temperature: 98.9 Cel }
        expect: { rejected: TEMPERATURE 98.9 °C is outside, stored: 0 }
      - chart: { temperature: "100.4 [degF]" }
        expect: { news2: 0 }

  - name: An intubated patient has no GCS total, but still scores
    steps:
      - chart: { eye: 1, verbal: NT, motor: 1 }
        expect:
          gcs: none
          news2: { parts: { consciousness: 3 } }
          sofa: { parts: { cns: { points: 3, lower_bound: true } } }
          alert: { gcs: { severity: critical, says: GCS at most 7 } }

  - name: PaO2 over FiO2, ventilated and not
    steps:
      - chart: { ventilated: yes, pao2: 100 mmHg, fio2: 40 }
        expect: { sofa: { parts: { respiration: 2 } } }
      - patient: B
        chart: { pao2: 60 mmHg, fio2: 40 }
        expect: { sofa: { parts: { respiration: 2 } } }
      - patient: C
        chart: { pao2: 84 mmHg, fio2: 0.28 }
        expect: { sofa: { parts: { respiration: 1 } } }

  - name: A PaO2 is paired only with the FiO2 of its own time
    steps:
      - chart: { ventilated: yes, pao2: 70 mmHg, fio2: 21 }
      - at: 12:00
        chart: { pao2: 300 mmHg, fio2: 100 }
        expect: { sofa: { parts: { respiration: 1 } } }

  - name: The holes in the printed SOFA table, and its two units
    steps:
      - chart: { bilirubin: 12.0 mg/dL, creatinine: 1.95 mg/dL }
        expect: { sofa: { parts: { liver: 4, renal: 1 } } }
      - patient: B
        chart: { creatinine: 5.0 mg/dL }
        expect: { sofa: { parts: { renal: 4 } } }
      - patient: C
        chart: { creatinine: 108 µmol/L }
        expect: { sofa: { parts: { renal: 0 } } }

  - name: A dose is scored by weight
    steps:
      - chart: { norepinephrine: 7 µg/min, weight: 50 kg }
      - patient: B
        chart: { norepinephrine: 0.1 µg/kg/min }
      - at: 12:00
        expect: { sofa: { parts: { cardiovascular: 4 } } }
      - patient: B
        expect: { sofa: { parts: { cardiovascular: 3 } } }

  - name: "Order-free: shuffled, split and sent twice"
    steps:
      - at: 12:00
        request:
          - { taken: 11:00, chart: { pulse: 115, pao2: 80 mmHg } }
          - { taken: 10:00, chart: { pulse: 70, platelets: 90 } }
      - request:
          - { taken: 10:00, chart: { platelets: 90, fio2: 50 } }
          - { taken: 11:00, chart: { pulse: 115, platelets: 200 } }
        expect: { duplicates: 2, news2: 4, sofa: 4 }
