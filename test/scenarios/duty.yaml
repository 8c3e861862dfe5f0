# Whom a page names. A potassium of 6.5 is critical, for the doctor, and a temperature of 39.5 is a nurse's warning.
policy: { hospital: { alerts: { overdue: false, trend: false } } }
scenarios:
  - name: A page names those on duty for the bed, at its level and below
    steps:
      - &staff
        shifts:
          - { person: ann, level: nurse, ward: 7b, beds: [1, 2] }
          - { person: bea, level: nurse, ward: 7b, beds: [3, 4] }
          - { person: cho, level: nurse-in-charge, ward: 7b }
          - { person: dev, level: doctor, ward: 7b }
          - { person: rex, level: rapid-response, ward: all }
      - &admit { admit: { ward: 7b, bed: 1 } }
      - chart: { temperature: 39.5 }
        expect: { notifications: [{ level: nurse, recipients: ann }] }
      - chart: { potassium: 6.5 }
        expect: { notifications: [{ level: doctor, recipients: [ann, cho, dev], no_responder: none }] }
      - at: "10:05"
        expect: { notifications: [{ level: rapid-response, recipients: [ann, cho, dev, rex] }] }

  - name: A ward with no rota keeps its usual times, and names the hospital's team once a page reaches them
    steps:
      - *staff
      - admit: 8a
      - chart: { potassium: 6.5 }
        expect: { notifications: [{ level: doctor, recipients: none, no_responder: none }] }
      - { decline: sam, expect: { notifications: none } }
      - { accept: kim, expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: kim } } } }
      - { at: "10:09:59", expect: { notifications: none } }
      - { at: "10:10", expect: { notifications: [{ level: rapid-response, recipients: rex }] } }

  - name: It goes up early there only if the shared staff at its level decline
    steps:
      - shifts:
          - { person: pool, level: nurse, ward: all }
          - { person: dev, level: doctor, ward: all }
          - { person: rex, level: rapid-response, ward: all }
      - admit: 8a
      - { chart: { potassium: 6.5 }, expect: { notifications: [{ level: doctor, recipients: [dev, pool] }] } }
      - { decline: pool, expect: { notifications: none } }
      - { decline: dev, expect: { notifications: [{ level: rapid-response, recipients: rex }] } }
      - { decline: rex, expect: { notifications: [{ no_responder: all-declined }] } }

  - name: A decline there goes up one level, since the ward has staff whom no page can name
    steps:
      - shifts:
          - { person: pool, level: nurse, ward: all }
          - { person: dev, level: doctor, ward: all }
      - admit: 8a
      - chart: { temperature: 39.5 }
      - decline: pool
        expect: { notifications: [{ level: nurse-in-charge, recipients: none, no_responder: none }] }
      - { patient: B, admit: 8a }
      - { patient: B, chart: { potassium: 6.5 } }
      - patient: B
        decline: dev
        expect: { notifications: [{ level: rapid-response, recipients: pool, no_responder: none }] }

  - name: If the top level declines what the doctor has not answered, the page says that they declined
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - { at: "10:05", expect: { notifications: [{ level: rapid-response }] } }
      - { decline: rex, expect: { notifications: [{ no_responder: all-declined }] } }

  - name: With no rota, a nurse holds nothing, and an acceptance that ends with a shift pages again
    steps:
      - shifts:
          - { person: pool, level: nurse, ward: all, until: "10:01" }
          - { person: dev, level: doctor, ward: all, until: "10:08" }
      - admit: 8a
      - chart: { potassium: 6.5 }
      - accept: pool
      - { at: "10:01", expect: { notifications: [{ why: shift-change, recipients: dev }] } }
      - accept: dev
      - { at: "10:08", expect: { notifications: [{ at: "10:08", level: rapid-response, recipients: none }] } }

  - name: With nobody on duty at its level, it goes up at once
    steps:
      - shifts:
          - { person: cho, level: nurse-in-charge, ward: 7b }
          - { person: rex, level: rapid-response, ward: all }
      - *admit
      - chart: { temperature: 39.5 }
        expect: { notifications: [{ level: nurse-in-charge, recipients: cho }] }
      - chart: { potassium: 6.5 }
        expect: { notifications: [{ level: rapid-response, recipients: [cho, rex], no_responder: none }] }

  - name: With nobody above either, it goes to the whole ward, and to whoever then comes on duty
    steps:
      - &nurses
        shifts:
          - { person: ann, level: nurse, ward: 7b, beds: [1, 2] }
          - { person: bea, level: nurse, ward: 7b, beds: [3, 4] }
      - *admit
      - chart: { potassium: 6.5 }
        expect:
          notifications: [{ level: rapid-response, recipients: [ann, bea], no_responder: nobody-on-duty }]
      - { at: "10:05", expect: { notifications: [{ recipients: [ann, bea], no_responder: nobody-on-duty }] } }
      - at: "10:06"
        shifts: { person: rex, level: rapid-response, ward: all }
        expect: { notifications: [{ why: shift-change, recipients: rex, no_responder: none }] }
      - { at: "10:10", expect: { notifications: [{ recipients: [ann, rex] }] } }

  - name: A warning with no doctor never becomes a call for rapid response, and pages no more often
    steps:
      - *nurses
      - shifts: { person: rex, level: rapid-response, ward: all }
      - *admit
      - concern: { reason: Confused, level: doctor }
        expect: { notifications: [{ level: doctor, recipients: [ann, bea], no_responder: nobody-on-duty }] }
      - { at: "10:29", expect: { notifications: none } }
      - { at: "10:30", expect: { notifications: [{ level: doctor, recipients: [ann, bea] }] } }
      - acknowledge: all
        expect: { notifications: none, alert: { concern: { no_responder: none } } }

  - name: A warning on a ward whose rota has run out keeps its level
    steps:
      - { at: "09:00", shifts: { person: ann, level: nurse, ward: 7b, until: "10:00" } }
      - *admit
      - at: "10:30"
        chart: { temperature: 39.5 }
        expect: { notifications: [{ level: nurse, recipients: none, no_responder: nobody-on-duty }] }

  - name: One page reaches the people of all its alerts
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5, temperature: 39.5 }
        expect:
          notifications: [{ with: "threshold:TEMPERATURE:high", recipients: [ann, cho, dev] }]
          alert: { "threshold:TEMPERATURE:high": { recipients: ann } }

  - name: An alert with no responder leads the page, so that the fallback gets it
    steps:
      - admit: 7b
      - chart: { potassium: 6.5 }
      - acknowledge: all
      - chart: { temperature: 41 }
      - shifts: { person: ann, level: nurse, ward: 7b }
        expect: { notifications: [{ rule: "threshold:TEMPERATURE:high", no_responder: nobody-on-duty }] }

  - name: A page that stands for a whole ward's monitors is for every bed's nurse
    steps:
      - *staff
      - *admit
      - { patient: B, admit: { ward: 7b, bed: 3 } }
      - { at: "10:01", source: gateway, monitor: { spo2: 97 }, taken: "10:00", for: 58s }
      - { patient: B, source: gateway, monitor: { spo2: 97 }, taken: "10:00", for: 59s }
      - { at: "10:03", expect: { notifications: [{ rule: "signal-lost:SPO2", recipients: [ann, bea] }] } }

  - name: Accepting holds the escalation for ten minutes, once for each person
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - at: "10:02"
        accept: dev
        expect:
          notifications: none
          events: [{ kind: accepted, recipients: [ann, cho, dev] }]
          alert: { "threshold:POTASSIUM:high": { accepted_by: dev, acknowledged: false } }
      - { at: "10:11", accept: dev }
      - { at: "10:11:59", expect: { notifications_so_far: 1 } }
      - at: "10:12"
        expect:
          notifications: [{ level: rapid-response, why: unanswered }]
          alert: { "threshold:POTASSIUM:high": { accepted_by: none } }
      - { accept: dev, expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: dev } } } }
      - { at: "10:17", expect: { notifications: [{ why: unanswered }] } }
      - accept: rex
      - { at: "10:26:59", expect: { notifications: none } }
      - { at: "10:27", expect: { notifications: [{ why: unanswered }] } }

  - name: No number of people can hold it more than three times
    policy: { hospital: { escalation: { accepted: 20m } } }
    steps:
      - admit: 8a
      - chart: { potassium: 6.5 }
      - accept: one
      - { at: "10:20", accept: two, expect: { notifications: [{ at: "10:20" }] } }
      - { at: "10:40", accept: three, expect: { notifications: [{ at: "10:40" }] } }
      - { at: "11:00", accept: four, expect: { notifications: [{ at: "11:00" }] } }
      - { at: "11:05", expect: { notifications: [{ at: "11:05" }] } }

  - name: A nurse, or someone whose level is not known, does not hold what is for the doctor
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - { accept: visitor, expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: visitor } } } }
      - { accept: ann, expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: ann } } } }
      - { at: "10:05", expect: { notifications: [{ level: rapid-response }] } }

  - name: The first to accept has it, unless someone more senior takes it over
    steps:
      - *staff
      - shifts: { person: dia, level: doctor, ward: 7b }
      - *admit
      - chart: { potassium: 6.5 }
      - accept: ann
      - { accept: bea, expect: { refused: ann has already accepted } }
      - accept: dev
      - { accept: dia, expect: { refused: dev has already accepted } }
      - at: "10:09"
        accept: rex
        expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: rex } } }
      - { at: "10:10", expect: { notifications: [{ why: unanswered }] } }

  - name: Where nobody is on duty for rapid response, the doctor can hold what is for them
    steps:
      - *nurses
      - shifts: { person: dev, level: doctor, ward: 7b }
      - *admit
      - concern: { reason: Stridor, critical: true, level: rapid-response }
        expect: { notifications: [{ recipients: [ann, bea, dev], no_responder: nobody-on-duty }] }
      - { accept: dev, expect: { alert: { concern: { no_responder: none } } } }
      - { at: "10:09", acknowledge: all }
      - { at: "10:59", expect: { notifications_so_far: 1 } }

  - name: A worsening is never held, and goes as high as the alert would have gone
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - accept: dev
      - at: "10:07"
        chart: { potassium: 7.8 }
        expect:
          notifications: [{ why: worse, level: rapid-response }]
          alert: { "threshold:POTASSIUM:high": { accepted_by: none } }
      - { accept: { by: rex, as_seen_at: "10:00" }, expect: { refused: has worsened } }
      - { decline: { by: rex, as_seen_at: "10:00" }, expect: { refused: has worsened } }
      - { at: "10:11:59", expect: { notifications: none } }

  - name: When all at a level decline it goes up at once, and at the top it goes to everyone
    steps:
      - *staff
      - shifts: { person: dia, level: doctor, ward: 7b }
      - *admit
      - chart: { potassium: 6.5 }
      - { at: "10:01", decline: ann, expect: { notifications: none } }
      - { decline: dev, expect: { notifications: none } }
      - decline: dia
        expect: { notifications: [{ why: declined, level: rapid-response, recipients: [cho, rex] }] }
      - decline: rex
        expect:
          notifications: [{ recipients: [ann, bea, cho, dev, dia, rex], no_responder: all-declined }]
      - { decline: cho, expect: { notifications: none } }
      - { at: "10:06", expect: { notifications: [{ why: unanswered, no_responder: all-declined }] } }
      - acknowledge: all
        expect: { notifications: none, alert: { "threshold:POTASSIUM:high": { no_responder: none } } }

  - name: Someone who has declined is asked again after half an hour, or when it worsens
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - decline: dev
      - { at: "10:29", expect: { alert: { "threshold:POTASSIUM:high": { recipients: [ann, cho, rex] } } } }
      - { at: "10:30", expect: { notifications: [{ recipients: [ann, cho, dev, rex] }] } }
      - decline: dev
      - at: "10:31"
        chart: { potassium: 7.8 }
        expect: { notifications: [{ why: worse, recipients: [ann, cho, dev, rex] }] }

  - name: Declining after accepting calls the others back, and late retries of either change nothing
    steps:
      - *staff
      - shifts: { person: dia, level: doctor, ward: 7b }
      - *admit
      - chart: { potassium: 6.5 }
      - { at: "10:01", accept: { by: dev, as_seen_at: "10:00" } }
      - at: "10:02"
        decline: { by: dev, as_seen_at: "10:00" }
        expect: { notifications: [{ why: declined, level: doctor, recipients: [ann, cho, dia] }] }
      - accept: { by: dev, as_seen_at: "10:00" }
        expect: { alert: { "threshold:POTASSIUM:high": { accepted_by: none, declined_by: dev } } }
      - accept: dev
      - decline: { by: dev, as_seen_at: "10:00" }
        expect:
          notifications: none
          alert: { "threshold:POTASSIUM:high": { accepted_by: dev, declined_by: none } }

  - name: A decline pages nobody while someone holds the alert, or once it is acknowledged
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - { at: "10:06", accept: dev }
      - { decline: rex, expect: { notifications: none } }
      - { acknowledge: all, expect: { notifications: none } }
      - { decline: cho, expect: { notifications: none } }

  - name: A new ward starts afresh, with its own people
    steps:
      - *staff
      - shifts: { person: eve, level: doctor, ward: icu }
      - *admit
      - chart: { potassium: 6.5 }
      - decline: ann
      - accept: dev
      - at: "10:02"
        transfer: icu
        expect:
          notifications: [{ why: moved, recipients: eve }]
          alert: { "threshold:POTASSIUM:high": { accepted_by: none, declined_by: none } }
      - transfer: 8a
        expect: { notifications: [{ why: moved, recipients: none }] }

  - name: A new bed pages only its own nurse
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - transfer: { ward: 7b, bed: 3 }
        expect:
          notifications: [{ why: moved, recipients: bea }]
          alert: { "threshold:POTASSIUM:high": { recipients: [bea, cho, dev] } }
      - { transfer: { ward: 7b, bed: 4 }, expect: { notifications: none } }

  - name: At the end of a shift, the next person gets one page for the patient
    steps:
      - &night
        at: "07:00"
        shifts:
          - { person: ann, level: nurse, ward: 7b }
          - { person: night, level: doctor, ward: 7b, until: "08:00" }
          - { person: day, level: doctor, ward: 7b, from: "08:00" }
          - { person: rex, level: rapid-response, ward: all }
      - *admit
      - { at: "07:58", chart: { potassium: 6.5, sodium: 115 } }
      - at: "08:00"
        expect:
          notifications: [{ kind: reassigned, why: shift-change, level: doctor, recipients: day }]
          alert: { "threshold:SODIUM:low": { recipients: [ann, day] } }
      - { at: "08:03", expect: { notifications: [{ recipients: [ann, day, rex] }] } }

  - name: An acknowledged critical alert pages the next person, and an acknowledged warning is only shown as theirs
    steps:
      - *night
      - *admit
      - { patient: B, admit: 7b }
      - { patient: C, admit: 7b }
      - { at: "07:45", chart: { potassium: 6.5 } }
      - acknowledge: all
      - { patient: B, concern: { reason: Confused, level: doctor } }
      - { patient: B, acknowledge: all }
      - { patient: C, chart: { potassium: 6.5 } }
      - { patient: C, review: Insulin and glucose }
      - at: "08:00"
        expect:
          notifications: [{ patient: A, recipients: day }]
          alert: { "threshold:POTASSIUM:high": { acknowledged: true } }
      - { patient: B, expect: { alert: { concern: { recipients: [ann, day], acknowledged: true } } } }
      - { patient: C, expect: { alert: { "threshold:POTASSIUM:high": { recipients: [ann, day] } } } }

  - name: An acceptance ends with the shift of the person who gave it
    steps:
      - *night
      - *admit
      - { at: "07:57", chart: { potassium: 6.5 } }
      - accept: night
      - at: "08:00"
        expect:
          notifications: [{ recipients: day, level: doctor }]
          alert: { "threshold:POTASSIUM:high": { accepted_by: none } }
      - { at: "08:02", expect: { notifications: [{ level: rapid-response }] } }

  - name: Someone who comes on while it is accepted is paged only when it passes to them
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - accept: dev
      - { shifts: { person: dia, level: doctor, ward: 7b }, expect: { notifications: none } }
      - { at: "10:02", end_shift: dev, expect: { notifications: [{ recipients: dia }] } }

  - name: An early hand-over pages the person who takes over, and leaving with nobody to follow goes up
    steps:
      - *staff
      - *admit
      - chart: { potassium: 6.5 }
      - { end_shift: { person: dev, to: dia }, expect: { notifications: [{ recipients: dia }] } }
      - { end_shift: ann, expect: { notifications: none } }
      - { end_shift: dia, expect: { notifications: [{ recipients: rex, level: rapid-response }] } }
      - end_shift: rex
        expect: { notifications: [{ recipients: [bea, cho], no_responder: nobody-on-duty }] }

  - name: The ward is told when the last doctor leaves an acknowledged critical alert
    steps:
      - *nurses
      - shifts: { person: dev, level: doctor, ward: 7b, until: "11:00" }
      - *admit
      - chart: { potassium: 6.5 }
      - acknowledge: all
      - { at: "11:00", expect: { notifications: [{ recipients: [ann, bea], no_responder: nobody-on-duty }] } }
      - { at: "11:01", acknowledge: all }
      - { at: "13:00", expect: { notifications: none } }
