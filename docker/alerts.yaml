# Prometheus alert rules, for workers scraped as job "rowpost".
# Every worker of a queue reports the same depth and age, so the rules drop the worker's own labels.
groups:
  - name: rowpost
    rules:
      - alert: RowpostNoWorker
        expr: absent(up{job="rowpost"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Rowpost worker answers, and the queues grow until one does.

      - alert: RowpostSourceUnreachable
        expr: rowpost_source_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Worker {{ $labels.instance }} can't read its database. Its console says why."

      - alert: RowpostReloadRefused
        expr: rowpost_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Worker {{ $labels.instance }} refused its new configuration, and still runs the old one. Its log says why."

      - alert: RowpostBacklogOld
        expr: >-
          max by (job, queue) (rowpost_queue_oldest_pending_seconds) > 300
          unless max by (job, queue) (rowpost_queue_paused) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Queue {{ $labels.queue }} is {{ $value | humanizeDuration }} behind. Run rowpost doctor."

      - alert: RowpostSinkDown
        expr: max by (job, queue) (rowpost_breaker_state{state="closed"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No worker can deliver queue {{ $labels.queue }}. Events wait; rowpost doctor gives the cause."

      - alert: RowpostFailedEvents
        expr: max by (job, queue) (rowpost_queue_depth{status="failed"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Queue {{ $labels.queue }} has {{ $value }} failed events. rowpost doctor gives the cause and the next step."

      # A route's only event doesn't count while it is being tried. Endpoints have the next rule.
      - alert: RowpostRouteDown
        expr: >-
          max by (job, queue) (max_over_time(rowpost_queue_awaiting_route[5m])) > 0
          unless max by (job, queue) (max_over_time(rowpost_queue_endpoints_failing[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A route of queue {{ $labels.queue }} is down. rowpost doctor gives the query that names it."

      - alert: RowpostEndpointsFailing
        expr: max by (job, queue) (rowpost_queue_endpoints_failing) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Queue {{ $labels.queue }} has {{ $value }} failing endpoints. Read last_error in rowpost.endpoints."

      - alert: RowpostEndpointDisabled
        expr: max by (job, queue) (delta(rowpost_queue_endpoints_disabled[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "An endpoint of queue {{ $labels.queue }} was disabled in the last hour. rowpost.endpoints names it."

      - alert: RowpostPaused
        expr: max by (job, queue) (rowpost_queue_paused) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Queue {{ $labels.queue }} has been paused for an hour, and still captures."

      - alert: RowpostQueueLarge
        expr: max by (job, queue) (rowpost_queue_size_bytes) > 10 * 2^30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Queue {{ $labels.queue }} takes {{ $value | humanize1024 }}B of the source's disk."

      - alert: RowpostProblems
        expr: max by (job) (rowpost_problems{severity="error"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "rowpost.problems lists {{ $value }} errors, each with its fix. Run rowpost doctor."
