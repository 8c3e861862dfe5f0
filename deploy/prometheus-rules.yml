# Alerting rules for the people who run Wardwatch. They expect every replica under the scrape job "wardwatch".
# "page" means that wards are missing alerts now; "ticket" can wait for the morning.
# docs/runbook.md says what each rule means, and what to do.
groups:
  - name: wardwatch
    rules:
      - alert: WardwatchDown
        expr: absent(up{job="wardwatch"} == 1)
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No replica answers. Tell the wards to score by hand.

      - alert: WardwatchReplicaDown
        expr: up{job="wardwatch"} == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the scrape's key."

      # An outage that comes and goes would restart a plain "for".
      - alert: WardwatchDegraded
        expr: avg_over_time(wardwatch_degraded[2m]) > 0.25
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot commit to PostgreSQL. Only provisional alerts go out."

      - alert: WardwatchPatientLocked
        expr: max(wardwatch_locked_encounters) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: A PostgreSQL session holds a lock on a patient's record, so their warnings and escalations wait. End it.

      # Every replica reports the alerts of the whole hospital, so these take the largest and not the sum.
      - alert: WardwatchAlertsReachNobody
        expr: max(wardwatch_uncovered_alerts) > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Open alerts reach no working destination or subscriber. Check the pager gateway and the wards' boards.

      - alert: WardwatchCriticalAlertUnanswered
        expr: max(wardwatch_longest_wait_seconds{severity="critical"}) > 20 * 60
        labels: { severity: page }
        annotations:
          summary: A critical alert has escalated to the top, and nobody has acknowledged it.

      - alert: WardwatchNoReadings
        expr: sum(rate(wardwatch_ingested_items_total{outcome="accepted"}[30m])) == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: No reading has arrived for half an hour. Check the feeds.

      - alert: WardwatchTimersLate
        expr: wardwatch_timer_lag_seconds > 30
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Escalations and overdue alerts are late on {{ $labels.instance }}.

      - alert: WardwatchDeliverySlow
        expr: histogram_quantile(0.9, sum by (le) (rate(wardwatch_delivery_seconds_bucket[5m]))) > 5
        for: 10m
        labels: { severity: page }
        annotations:
          summary: One alert event in ten takes over 5 s to reach a subscriber.

      - alert: WardwatchSubscriberBehind
        expr: max(wardwatch_subscriber_lag_events) > 5000
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: A subscriber is far behind. "wardwatch subscriptions" lists the named ones.

      - alert: WardwatchCallsFailing
        expr: sum(rate(wardwatch_calls_total{code=~"internal|unknown|resource_exhausted"}[5m])) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Calls keep failing on a bug or a limit. See the log.

      - alert: WardwatchReadingsRejected
        expr: >-
          sum(rate(wardwatch_rejected_items_total[15m]))
          > 0.05 * sum(rate(wardwatch_ingested_items_total[15m]))
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Over one item is rejected for every twenty taken. "wardwatch rejections" says why.

      - alert: WardwatchFeedSilent
        expr: max by (feed) (wardwatch_feed_silent) == 1
        labels: { severity: page }
        annotations:
          summary: "Nothing is coming from {{ $labels.feed }}, and its wards have been told."

      - alert: WardwatchCommitsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(wardwatch_commit_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: One commit in a hundred takes over 1 s. Check PostgreSQL's disk and its standby.

      - alert: WardwatchRedisUnreachable
        expr: wardwatch_redis_reachable == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is running without Redis."

      - alert: WardwatchTechnicalAlert
        expr: sum(increase(wardwatch_alerts_raised_total{family="technical"}[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: A patient's scores may be wrong or missing. Their technical alert says why.

      - alert: WardwatchClockSkewed
        expr: abs(wardwatch_clock_skew_seconds) > 5
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "The clocks of {{ $labels.instance }} and PostgreSQL disagree. Check NTP on both."

      - alert: WardwatchDatabaseClockJumped
        expr: max(abs(wardwatch_clock_correction_seconds)) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: PostgreSQL's clock has jumped, and the replicas are keeping the time from before. Put it right.

      - alert: WardwatchCertificateExpiring
        expr: wardwatch_certificate_expiry_timestamp_seconds - time() < 14 * 24 * 3600
        labels: { severity: ticket }
        annotations:
          summary: The certificate of {{ $labels.instance }} expires within two weeks. Renew it.

      - alert: WardwatchCertificateExpiresToday
        expr: wardwatch_certificate_expiry_timestamp_seconds - time() < 24 * 3600
        labels: { severity: page }
        annotations:
          summary: The certificate of {{ $labels.instance }} has less than a day left. Feeds and boards will then fail.

      - alert: WardwatchVersionsMixed
        expr: count(count by (version, release) (wardwatch_build_info)) > 1
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: Replicas have run different versions for an hour. Finish the upgrade.

      - alert: WardwatchMllpMessagesDeferred
        expr: sum(rate(wardwatch_mllp_messages_total{outcome="try-again"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: HL7 senders keep being told to try again, so their results are waiting. Their acknowledgements say why.

      - alert: WardwatchMllpMessagesRefused
        expr: >-
          sum(rate(wardwatch_mllp_messages_total{outcome="do-not-resend"}[15m]))
          > 0.05 * sum(rate(wardwatch_mllp_messages_total[15m]))
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Over one HL7 message in twenty is refused. "wardwatch feeds" says why.

      - alert: WardwatchMllpConnectionsDropped
        expr: sum by (reason) (rate(wardwatch_mllp_dropped_connections_total[5m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: MLLP connections keep being dropped as {{ $labels.reason }}. The log has the sender's address.

      - alert: WardwatchSignInFailing
        expr: wardwatch_identity_provider_up == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: The identity provider is failing {{ $labels.instance }}, so staff may not be able to sign in. See the log.

      - alert: WardwatchRotaGapAhead
        expr: |
          min by (ward, level) (wardwatch_rota_next_gap_seconds) < 86400
          unless min by (ward, level) (wardwatch_rota_next_gap_seconds{level=~"nurse|doctor"}) == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "Ward {{ $labels.ward }} has a gap for a {{ $labels.level }} within a day. Run wardwatch rota gaps."

      # The other two levels are often staffed only by day, and must not wake someone every night.
      - alert: WardwatchRotaGap
        expr: min by (ward, level) (wardwatch_rota_next_gap_seconds{level=~"nurse|doctor"}) == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "Ward {{ $labels.ward }} has beds with no {{ $labels.level }} on duty. Run wardwatch rota gaps."

      # A destination has already failed for 15 seconds when it is first reported, so this rule adds no wait.
      - alert: WardwatchDestinationFailing
        expr: max by (destination) (wardwatch_destination_failing) == 1
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.destination }} is taking no messages. "wardwatch destinations" says why.'

      - alert: WardwatchDestinationUnattended
        expr: min by (destination) (wardwatch_destination_unattended) == 1
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No replica is delivering to {{ $labels.destination }}. See the replicas' logs.

      - alert: WardwatchDestinationBehind
        expr: max by (destination) (wardwatch_destination_longest_wait_seconds) > 60 unless max by (destination) (wardwatch_destination_failing) == 1
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.destination }} takes some messages, but one has waited over a minute."

      - alert: WardwatchDestinationRefusing
        expr: sum by (destination) (increase(wardwatch_destination_attempts_total{result="refused"}[15m])) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.destination }} has refused a message for good. The log gives the cause."

      - alert: WardwatchDestinationFilesDiffer
        expr: max by (destination) (wardwatch_destination_files_differ) == 1
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: The replicas' files differ on {{ $labels.destination }}, so a takeover would change who is paged.

      - alert: WardwatchWorkerStalled
        expr: max(wardwatch_stalled_workers) > 0
        labels: { severity: page }
        annotations:
          summary: The worker of a named subscription takes pages and confirms none. Check the pager gateway.
