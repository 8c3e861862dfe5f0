scenarios:
  - name: An input is current, then stale, then expired
    steps:
      - chart: { pulse: 115, breaths: 22 }
      - at: 10:29:59
        expect: { qsofa: 1 }
      - at: 10:30
        expect: { qsofa: { total: none, with_expired: 1 } }
      - at: 11:59:59
        expect: { news2: { parts: { pulse: { status: current } } } }
      - at: 12:00
        expect: { news2: { total: 4, parts: { pulse: { status: stale } } } }
      - at: 14:00
        expect: { news2: { total: none, with_expired: 4, parts: { pulse: { status: expired } } } }

  - name: The worst of simultaneous readings is scored
    steps:
      - chart:
          pulse: [70, 38, 95]
          systolic: [225, 105]
          consciousness: [A, V]
          spo2: 89
          spo2_scale: [2, 1]
        expect: { news2: { parts: { pulse: 3, systolic_bp: 3, consciousness: 3, spo2: 3 } } }
      - chart:
          pao2: [90 mmHg, 200 mmHg]
          fio2: [30, 60]
          ventilated: [no, yes]
          sedated: [yes, no]
          gcs: [9, 14]
        expect: { sofa: { parts: { respiration: 3, cns: 3 } } }

  - name: Values are rounded to the chart's precision, and a tie takes more points
    steps:
      - chart: { pulse: 90.4, breaths: 20.5, spo2: 95.5, systolic: 110.5, temperature: 38.04 }
        expect:
          news2: { parts: { pulse: 0, respiration_rate: 2, spo2: 1, systolic_bp: 1, temperature: 0 } }
      - at: 11:00
        chart: { temperature: 36.05, breaths: 21.5, systolic: 100.5 }
        expect: { news2: { parts: { temperature: 1 } }, qsofa: 2 }

  - name: Air or oxygen comes from the newest of three codes, and a tie is oxygen
    steps:
      - chart: { pulse: 70 }
        expect: { news2: { parts: { oxygen: { status: missing } } } }
      - at: 10:01
        chart: { o2_flow: 2 }
        expect: { news2: 2 }
      - at: 10:02
        chart: { fio2: 21 }
        expect: { news2: 0 }
      - at: 10:03
        chart: { fio2: 0.24 }
        expect: { news2: 2 }
      - at: 10:04
        chart: { o2_flow: 0 }
        expect: { news2: 0 }
      - at: 10:05
        chart: { oxygen: air, o2_flow: 1 }
        expect: { news2: 2 }

  - name: Scale 2 uses its air row while oxygen is unknown
    steps:
      - chart: { spo2_scale: 2, spo2: 98 }
        expect: { news2: 0 }

  - name: Consciousness is the newest assessment that settles it
    steps:
      - chart: { eye: 4, motor: 6 }
        expect: { news2: { parts: { consciousness: { status: missing } } } }
      - at: 10:01
        chart: { verbal: 5 }
        expect: { news2: { parts: { consciousness: 0 } } }
      - at: 10:20
        chart: { eye: 3 }
        expect: { news2: { parts: { consciousness: 3 } } }
      - at: 10:40
        chart: { eye: 4, verbal: NT, motor: 6 }
        expect: { news2: { parts: { consciousness: 3 } } }
      - at: 11:00
        chart: { consciousness: alert }
        expect: { news2: { parts: { consciousness: 0 } } }
      - at: 11:20
        chart: { consciousness: A, gcs: 14 }
        expect: { news2: { parts: { consciousness: 3 } } }

  - name: GCS parts form one assessment within 10 minutes, and it is shown until replaced
    steps:
      - chart: { eye: 3 }
        expect: { gcs: none }
      - at: 10:09:59
        chart: { verbal: 4, motor: 6 }
        expect: { gcs: { total: 13, complete: true } }
      - at: 10:10
        chart: { motor: 5 }
        expect: { gcs: { total: none, with_expired: 12, parts: { eye: { status: expired } } } }
      - at: 10:30
        chart: { gcs: 14 }
        expect: { gcs: 14 }
      - at: day 5 10:00
        expect: { gcs: { total: 14, parts: { total: { taken: "10:30" } } } }

  - name: SOFA takes each organ's worst of 24 hours
    steps:
      - chart: { platelets: 40 }
      - at: 20:00
        chart: { platelets: 120 }
        expect: { sofa: 3 }
      - at: day 2 08:00
        expect: { sofa: { total: 3, parts: { coagulation: { status: stale } } } }
      - at: day 2 10:00
        expect: { sofa: 1 }
      - at: day 2 20:00
        expect: { sofa: { total: none, with_expired: 1, parts: { coagulation: { status: expired } } } }

  - name: A PaO2 needs an FiO2 of the last 4 hours, or a patient known to be on air
    steps:
      - chart: { pao2: 60 mmHg, spo2: 85 }
        expect: { sofa: none }
      - patient: B
        chart: { oxygen: air, pao2: 10 kPa }
        expect: { sofa: 1 }
      - patient: C
        chart: { oxygen: yes, pao2: 60 mmHg }
        expect: { sofa: none }
      - patient: D
        chart: { fio2: 50 }
      - at: 14:00
        patient: D
        chart: { pao2: 60 mmHg }
        expect: { sofa: none }
      - patient: D
        taken: 13:00
        chart: { fio2: 50 }
        expect: { sofa: 2 }

  - name: MAP is worked out only where an instant has none
    steps:
      - chart: { systolic: 90, diastolic: 60 }
        expect: { sofa: 0 }
      - patient: B
        chart: { systolic: 90, diastolic: 59 }
        expect: { sofa: 1 }
      - patient: B
        chart: { map: 72 }
        expect: { sofa: 0 }
      - at: 10:01
        patient: C
        chart: { systolic: 90 }
      - at: 10:02
        patient: C
        chart: { diastolic: 40 }
        expect: { sofa: none }

  - name: A drug counts after an unbroken hour, with no reading to prompt it
    steps:
      - chart: { dopamine: 5 ug/kg/min }
      - at: 10:30
        chart: { dopamine: 16 ug/kg/min }
      - at: 10:50
        chart: { dopamine: 5 ug/kg/min }
        expect: { sofa: none }
      - at: 11:01
        expect: { sofa: 2, events: [{ rule: sofa, kind: raised, at: "11:00" }] }
      - at: 11:10
        chart: { dopamine: 6 ug/kg/min }
        expect: { sofa: 3 }
      - at: 11:15
        chart: { dopamine: 0 }
      - at: day 2 11:14
        expect: { sofa: 3 }
      - at: day 2 11:15
        expect: { sofa: none }

  - name: A break starts a drug's hour again
    steps:
      - chart: { dobutamine: 3 ug/kg/min }
      - at: 10:50
        chart: { dobutamine: 0 }
      - at: 10:55
        chart: { dobutamine: 3 ug/kg/min }
      - at: 11:54
        expect: { sofa: none }
      - at: day 5 10:00
        expect: { sofa: 2 }

  - name: A dose with no weight counts at its drug's lowest points
    steps:
      - chart: { epinephrine: 20 mcg/min }
      - at: 11:00
        expect: { sofa: { parts: { cardiovascular: { points: 3, lower_bound: true } } } }
      - chart: { weight: 154 lb }
        expect: { sofa: 4 }

  - name: Urine is judged only when charting covers the day
    steps:
      - chart: { urine: 900 }
      - at: 22:00
        chart: { urine: [100, 90] }
        expect: { sofa: none }
      - at: day 2 10:00
        chart: { urine: 10 }
        expect: { sofa: { parts: { renal: 3 } } }
      - at: day 2 23:00
        chart: { urine: 100 }
        expect: { sofa: { parts: { renal: 4 } } }

  - name: A gap in the urine chart is not anuria
    steps:
      - chart: { urine: 900 }
      - at: day 2 16:01
        chart: { urine: 50 }
        expect: { sofa: none }

  - name: Under sedation the last waking GCS stands
    steps:
      - chart: { gcs: 14 }
      - at: 11:00
        chart: { sedated: yes }
      - at: 12:00
        chart: { gcs: 3 }
        expect: { gcs: 3, sofa: 1 }
      - at: day 4 10:00
        expect: { sofa: 1 }
      - chart: { sedated: no }
      - at: day 4 11:00
        chart: { gcs: 11 }
        expect: { sofa: 2 }

  - name: GCS parts from under sedation do not join the first waking assessment
    steps:
      - chart: { sedated: yes, eye: 1, verbal: 1, motor: 1 }
      - at: 10:05
        chart: { sedated: no, eye: 3 }
        expect: { sofa: { parts: { cns: { points: 1, lower_bound: true } } } }

  - name: A creatinine or bilirubin in mg/L scores as it does in mg/dL
    steps:
      - chart: { CREATININE: 40 mg/L, BILIRUBIN: 70 mg/L }
        expect: { sofa: { parts: { renal: 3, liver: 3 } } }
