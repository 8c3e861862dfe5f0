scenarios:
  - name: A pressure that falls to 95 is a trend, though it ends nearer to 120
    steps:
      - chart: { systolic: 160 }
      - at: 10:20
        chart: { systolic: 95 }
        expect:
          alerts:
            "trend:SYSTOLIC_BP": { severity: warning, says: fell from 160 mmHg to 95 mmHg in 20 min }

  - name: A high pressure that settles is not
    steps:
      - chart: { systolic: 175 }
      - at: 10:20
        chart: { systolic: 125 }
        expect: { alerts: none }

  - name: A rising pulse is a trend, until it levels off
    steps:
      - chart: { pulse: 80 }
      - at: 10:20
        chart: { pulse: 105 }
        expect: { alerts: { "trend:HEART_RATE": warning } }
      - at: 10:40
        chart: { pulse: 106 }
        expect: { alerts: none }

  - name: A pulse that returns towards normal is not
    steps:
      - chart: { pulse: 130 }
      - at: 10:20
        chart: { pulse: 100 }
        expect: { alerts: none }

  - name: A steep change over seconds is not
    steps:
      - chart: { pulse: 80 }
      - at: 10:00:10
        chart: { pulse: 82 }
        expect: { alerts: none }

  - name: Readings are compared from 5 to 30 minutes apart
    steps:
      - chart: { pulse: 70 }
      - patient: B
        chart: { pulse: 70 }
      - patient: C
        chart: { pulse: 70 }
      - patient: D
        chart: { pulse: 70 }
      - at: 10:04:59
        chart: { pulse: 100 }
        expect: { alerts: none }
      - at: 10:05
        patient: B
        chart: { pulse: 100 }
        expect: { alerts: { "trend:HEART_RATE": warning } }
      - at: 10:30
        patient: C
        chart: { pulse: 100 }
        expect: { alerts: { "trend:HEART_RATE": warning } }
      - at: 10:30:01
        patient: D
        chart: { pulse: 100 }
        expect: { alerts: none }

  - name: A change that is large enough but too slow is not
    steps:
      - chart: { pulse: 80 }
      - at: 10:25
        chart: { pulse: 92 }
        expect: { alerts: none }

  - name: Temperature, breaths and SpO2, each just at its limit
    steps:
      - chart: { temperature: 37, breaths: 16, spo2: 99 }
      - at: 10:10
        chart: { temperature: 37.8, breaths: 20, spo2: 96 }
        expect:
          alerts: { "trend:TEMPERATURE": warning, "trend:RESP_RATE": warning, "trend:SPO2": warning }

  - name: A rising SpO2 is not
    steps:
      - chart: { spo2: 94 }
      - at: 10:10
        chart: { spo2: 100 }
        expect: { alerts: none }

  - name: A late reading can show a trend
    steps:
      - at: 10:20
        chart: { pulse: 105 }
      - chart: { pulse: 80 }
        taken: 10:00
        expect: { notifications: [trend:HEART_RATE raised] }
