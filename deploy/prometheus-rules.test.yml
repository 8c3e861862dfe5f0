# Run with: promtool test rules deploy/prometheus-rules.test.yml
rule_files: [prometheus-rules.yml]

tests:
  - name: one replica is enough
    interval: 1m
    input_series:
      - series: up{job="wardwatch", instance="a"}
        values: 1x9 0x20
      - series: up{job="wardwatch", instance="b"}
        values: 1x19 0x10
    alert_rule_test:
      - { alertname: WardwatchDown, eval_time: 19m, exp_alerts: [] }
      - alertname: WardwatchDown
        eval_time: 21m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No replica answers. Tell the wards to score by hand.

  - name: a restart is not reported
    interval: 1m
    input_series:
      - series: up{job="wardwatch", instance="a"}
        values: 1x9 0x20
    alert_rule_test:
      - { alertname: WardwatchReplicaDown, eval_time: 12m, exp_alerts: [] }
      - alertname: WardwatchReplicaDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: ticket, job: wardwatch, instance: a }
            exp_annotations:
              summary: a does not answer, or refuses the scrape's key.

  - name: an outage that comes and goes is reported
    interval: 1m
    input_series:
      - series: wardwatch_degraded{instance="a"}
        values: 0x9 1 0 1 0
    alert_rule_test:
      - { alertname: WardwatchDegraded, eval_time: 9m, exp_alerts: [] }
      - alertname: WardwatchDegraded
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: a cannot commit to PostgreSQL. Only provisional alerts go out.

  - name: a lock that lasts is reported
    interval: 1m
    input_series:
      - series: wardwatch_locked_encounters
        values: 0 1 0 1 1 1
    alert_rule_test:
      - { alertname: WardwatchPatientLocked, eval_time: 2m, exp_alerts: [] }
      - alertname: WardwatchPatientLocked
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: A PostgreSQL session holds a lock on a patient's record, so their warnings and escalations wait. End it.

  - name: a reconnection is not reported
    interval: 1m
    input_series:
      - series: wardwatch_uncovered_alerts
        values: 0 1 1 0 2 2 2
    alert_rule_test:
      - { alertname: WardwatchAlertsReachNobody, eval_time: 2m, exp_alerts: [] }
      - alertname: WardwatchAlertsReachNobody
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Open alerts reach no working destination or subscriber. Check the pager gateway and the wards' boards.

  - name: warnings may wait
    interval: 1m
    input_series:
      - series: wardwatch_longest_wait_seconds{severity="critical"}
        values: 0+60x30
      - series: wardwatch_longest_wait_seconds{severity="warning"}
        values: 9000x30
    alert_rule_test:
      - { alertname: WardwatchCriticalAlertUnanswered, eval_time: 20m, exp_alerts: [] }
      - alertname: WardwatchCriticalAlertUnanswered
        eval_time: 21m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: A critical alert has escalated to the top, and nobody has acknowledged it.

  - name: repeats are not readings
    interval: 1m
    input_series:
      - series: wardwatch_ingested_items_total{outcome="accepted"}
        values: 0+9x10 90x40
      - series: wardwatch_ingested_items_total{outcome="duplicate"}
        values: 0+9x50
    alert_rule_test:
      - { alertname: WardwatchNoReadings, eval_time: 39m, exp_alerts: [] }
      - alertname: WardwatchNoReadings
        eval_time: 46m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No reading has arrived for half an hour. Check the feeds.

  - name: catching up after a start is not reported
    interval: 1m
    input_series:
      - series: wardwatch_timer_lag_seconds{instance="a"}
        values: 900 0 0 40 40 40
    alert_rule_test:
      - { alertname: WardwatchTimersLate, eval_time: 1m, exp_alerts: [] }
      - alertname: WardwatchTimersLate
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: Escalations and overdue alerts are late on a.

  - name: delivery slows after 20 minutes
    interval: 1m
    input_series:
      - series: wardwatch_delivery_seconds_bucket{le="0.1"}
        values: 0+60x20 1200x30
      - series: wardwatch_delivery_seconds_bucket{le="10"}
        values: 0+60x50
      - series: wardwatch_delivery_seconds_bucket{le="+Inf"}
        values: 0+60x50
    alert_rule_test:
      - { alertname: WardwatchDeliverySlow, eval_time: 20m, exp_alerts: [] }
      - alertname: WardwatchDeliverySlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: One alert event in ten takes over 5 s to reach a subscriber.

  - name: a subscriber stops confirming
    interval: 1m
    input_series:
      - series: wardwatch_subscriber_lag_events
        values: 0+1000x20
    alert_rule_test:
      - { alertname: WardwatchSubscriberBehind, eval_time: 10m, exp_alerts: [] }
      - alertname: WardwatchSubscriberBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A subscriber is far behind. "wardwatch subscriptions" lists the named ones.

  - name: callers' own mistakes are not reported
    interval: 1m
    input_series:
      - series: wardwatch_calls_total{code="not_found"}
        values: 0+9x40
      - series: wardwatch_calls_total{code="internal"}
        values: 0x19 1+1x20
    alert_rule_test:
      - { alertname: WardwatchCallsFailing, eval_time: 19m, exp_alerts: [] }
      - alertname: WardwatchCallsFailing
        eval_time: 31m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Calls keep failing on a bug or a limit. See the log.

  - name: a few rejections are usual
    interval: 1m
    input_series:
      - series: wardwatch_ingested_items_total{outcome="accepted"}
        values: 0+100x60
      - series: wardwatch_rejected_items_total{reason="wrong-unit"}
        values: 0+1x29 50+50x30
    alert_rule_test:
      - { alertname: WardwatchReadingsRejected, eval_time: 29m, exp_alerts: [] }
      - alertname: WardwatchReadingsRejected
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Over one item is rejected for every twenty taken. "wardwatch rejections" says why.

  - name: a feed falls silent, and two replicas say so
    interval: 1m
    input_series:
      - series: wardwatch_feed_silent{feed="LAB@ELM",instance="a"}
        values: 0x9 1x10
      - series: wardwatch_feed_silent{feed="LAB@ELM",instance="b"}
        values: 0x9 1x10
    alert_rule_test:
      - { alertname: WardwatchFeedSilent, eval_time: 9m, exp_alerts: [] }
      - alertname: WardwatchFeedSilent
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: page, feed: LAB@ELM }
            exp_annotations:
              summary: Nothing is coming from LAB@ELM, and its wards have been told.

  - name: commits slow after 20 minutes
    interval: 1m
    input_series:
      - series: wardwatch_commit_seconds_bucket{le="0.1"}
        values: 0+60x20 1200x30
      - series: wardwatch_commit_seconds_bucket{le="2.5"}
        values: 0+60x50
      - series: wardwatch_commit_seconds_bucket{le="+Inf"}
        values: 0+60x50
    alert_rule_test:
      - { alertname: WardwatchCommitsSlow, eval_time: 20m, exp_alerts: [] }
      - alertname: WardwatchCommitsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: One commit in a hundred takes over 1 s. Check PostgreSQL's disk and its standby.

  - name: a failover is not reported
    interval: 1m
    input_series:
      - series: wardwatch_redis_reachable{instance="a"}
        values: 1 0 0 1 0x6
    alert_rule_test:
      - { alertname: WardwatchRedisUnreachable, eval_time: 2m, exp_alerts: [] }
      - alertname: WardwatchRedisUnreachable
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: ticket, instance: a }
            exp_annotations:
              summary: a is running without Redis.

  - name: clinical alerts are for the wards
    interval: 1m
    input_series:
      - series: wardwatch_alerts_raised_total{family="news2"}
        values: 0+1x10
      - series: wardwatch_alerts_raised_total{family="technical"}
        values: 0x5 1x5
    alert_rule_test:
      - { alertname: WardwatchTechnicalAlert, eval_time: 5m, exp_alerts: [] }
      - alertname: WardwatchTechnicalAlert
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A patient's scores may be wrong or missing. Their technical alert says why.

  - name: a clock that is out in either direction is reported
    interval: 1m
    input_series:
      - series: wardwatch_clock_skew_seconds{instance="a"}
        values: 0.2x9 -90x10
      - series: wardwatch_clock_correction_seconds{instance="a"}
        values: 0x9 -90x10
    alert_rule_test:
      - { alertname: WardwatchClockSkewed, eval_time: 9m, exp_alerts: [] }
      - { alertname: WardwatchDatabaseClockJumped, eval_time: 9m, exp_alerts: [] }
      - alertname: WardwatchClockSkewed
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: ticket, instance: a }
            exp_annotations:
              summary: The clocks of a and PostgreSQL disagree. Check NTP on both.
      - alertname: WardwatchDatabaseClockJumped
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: PostgreSQL's clock has jumped, and the replicas are keeping the time from before. Put it right.

  - name: a certificate is reported two weeks ahead, and pages on its last day
    interval: 1m
    input_series:
      - series: wardwatch_certificate_expiry_timestamp_seconds{instance="a"}
        values: 2000000x9 1000000x9 80000x9
    alert_rule_test:
      - { alertname: WardwatchCertificateExpiring, eval_time: 9m, exp_alerts: [] }
      - { alertname: WardwatchCertificateExpiresToday, eval_time: 19m, exp_alerts: [] }
      - alertname: WardwatchCertificateExpiring
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: ticket, instance: a }
            exp_annotations:
              summary: The certificate of a expires within two weeks. Renew it.
      - alertname: WardwatchCertificateExpiresToday
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: The certificate of a has less than a day left. Feeds and boards will then fail.

  - name: a rolling upgrade is reported only if it stalls
    interval: 1m
    input_series:
      - series: wardwatch_build_info{instance="a", version="0.2.0", release="0.2.0"}
        values: 1x70
      - series: wardwatch_build_info{instance="b", version="0.3.0", release="0.3.0"}
        values: 1x70
    alert_rule_test:
      - { alertname: WardwatchVersionsMixed, eval_time: 30m, exp_alerts: [] }
      - alertname: WardwatchVersionsMixed
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Replicas have run different versions for an hour. Finish the upgrade.

  - name: one fault on MLLP is not reported, and a run of them is
    interval: 1m
    input_series:
      - series: wardwatch_mllp_messages_total{outcome="accepted"}
        values: 0+100x70
      - series: wardwatch_mllp_messages_total{outcome="try-again"}
        values: 0x4 1x24 1+5x40
      - series: wardwatch_mllp_messages_total{outcome="do-not-resend"}
        values: 0x4 1x24 1+20x40
      - series: wardwatch_mllp_dropped_connections_total{reason="not-allowed"}
        values: 0x4 1x24 1+1x40
    alert_rule_test:
      - { alertname: WardwatchMllpMessagesDeferred, eval_time: 16m, exp_alerts: [] }
      - { alertname: WardwatchMllpMessagesRefused, eval_time: 21m, exp_alerts: [] }
      - { alertname: WardwatchMllpConnectionsDropped, eval_time: 21m, exp_alerts: [] }
      - alertname: WardwatchMllpMessagesDeferred
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: HL7 senders keep being told to try again, so their results are waiting. Their acknowledgements say why.
      - alertname: WardwatchMllpMessagesRefused
        eval_time: 60m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Over one HL7 message in twenty is refused. "wardwatch feeds" says why.
      - alertname: WardwatchMllpConnectionsDropped
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: ticket, reason: not-allowed }
            exp_annotations:
              summary: MLLP connections keep being dropped as not-allowed. The log has the sender's address.

  - name: an identity provider that stays down is reported
    interval: 1m
    input_series:
      - series: wardwatch_identity_provider_up{instance="a"}
        values: 1x4 0x1 1x2 0x10
    alert_rule_test:
      - { alertname: WardwatchSignInFailing, eval_time: 12m, exp_alerts: [] }
      - alertname: WardwatchSignInFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: The identity provider is failing a, so staff may not be able to sign in. See the log.

  - name: a gap in the rota is a ticket a day ahead, and a page once it has begun, unless it is of the nurse in charge
    interval: 1m
    input_series:
      - series: wardwatch_rota_next_gap_seconds{instance="a",ward="7b",level="doctor"}
        values: 604800x9 600-60x10 0x10
      - series: wardwatch_rota_next_gap_seconds{instance="a",ward="7b",level="nurse"}
        values: 604800x31
      - series: wardwatch_rota_next_gap_seconds{instance="a",ward="7b",level="nurse-in-charge"}
        values: 604800x9 0x10 604800x10
    alert_rule_test:
      - { alertname: WardwatchRotaGapAhead, eval_time: 9m, exp_alerts: [] }
      - { alertname: WardwatchRotaGap, eval_time: 16m, exp_alerts: [] }
      - alertname: WardwatchRotaGapAhead
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: ticket, ward: 7b, level: doctor }
            exp_annotations:
              summary: Ward 7b has a gap for a doctor within a day. Run wardwatch rota gaps.
          - exp_labels: { severity: ticket, ward: 7b, level: nurse-in-charge }
            exp_annotations:
              summary: Ward 7b has a gap for a nurse-in-charge within a day. Run wardwatch rota gaps.
      - { alertname: WardwatchRotaGapAhead, eval_time: 26m, exp_alerts: [] }
      - alertname: WardwatchRotaGap
        eval_time: 26m
        exp_alerts:
          - exp_labels: { severity: page, ward: 7b, level: doctor }
            exp_annotations:
              summary: Ward 7b has beds with no doctor on duty. Run wardwatch rota gaps.

  - name: a failing destination is reported at once, and once
    interval: 1m
    input_series:
      - series: wardwatch_destination_failing{instance="a", destination="pager"}
        values: 0x4 1x5
      - series: wardwatch_destination_failing{instance="b", destination="pager"}
        values: 0x4 1x5
    alert_rule_test:
      - { alertname: WardwatchDestinationFailing, eval_time: 4m, exp_alerts: [] }
      - alertname: WardwatchDestinationFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: page, destination: pager }
            exp_annotations:
              summary: pager is taking no messages. "wardwatch destinations" says why.

  - name: a takeover is not reported, but a destination that nobody takes over is
    interval: 1m
    input_series:
      - series: wardwatch_destination_unattended{instance="a", destination="pager"}
        values: 0 1 0 0 1x5
    alert_rule_test:
      - { alertname: WardwatchDestinationUnattended, eval_time: 1m, exp_alerts: [] }
      - alertname: WardwatchDestinationUnattended
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: page, destination: pager }
            exp_annotations:
              summary: No replica is delivering to pager. See the replicas' logs.

  - name: a stuck message is reported, unless its destination is failing
    interval: 1m
    input_series:
      - series: wardwatch_destination_longest_wait_seconds{instance="a", destination="pager"}
        values: 0+40x5
      - series: wardwatch_destination_longest_wait_seconds{instance="a", destination="spare"}
        values: 0+40x5
      - series: wardwatch_destination_failing{instance="a", destination="spare"}
        values: 1x5
    alert_rule_test:
      - { alertname: WardwatchDestinationBehind, eval_time: 1m, exp_alerts: [] }
      - alertname: WardwatchDestinationBehind
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: page, destination: pager }
            exp_annotations:
              summary: pager takes some messages, but one has waited over a minute.

  - name: one refusal is reported
    interval: 1m
    input_series:
      - series: wardwatch_destination_attempts_total{instance="a", destination="pager", result="refused"}
        values: 0x4 1x5
    alert_rule_test:
      - { alertname: WardwatchDestinationRefusing, eval_time: 4m, exp_alerts: [] }
      - alertname: WardwatchDestinationRefusing
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: page, destination: pager }
            exp_annotations:
              summary: pager has refused a message for good. The log gives the cause.

  - name: files may differ while replicas are restarted in turn
    interval: 1m
    input_series:
      - series: wardwatch_destination_files_differ{instance="a", destination="pager"}
        values: 1x40
    alert_rule_test:
      - { alertname: WardwatchDestinationFilesDiffer, eval_time: 20m, exp_alerts: [] }
      - alertname: WardwatchDestinationFilesDiffer
        eval_time: 31m
        exp_alerts:
          - exp_labels: { severity: ticket, destination: pager }
            exp_annotations:
              summary: The replicas' files differ on pager, so a takeover would change who is paged.

  - name: a worker that confirms nothing is reported
    interval: 1m
    input_series:
      - series: wardwatch_stalled_workers{instance="a"}
        values: 0x4 1x5
    alert_rule_test:
      - { alertname: WardwatchWorkerStalled, eval_time: 4m, exp_alerts: [] }
      - alertname: WardwatchWorkerStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: The worker of a named subscription takes pages and confirms none. Check the pager gateway.
