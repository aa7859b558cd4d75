# promtool test rules docker/alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy queue, with one worker down and its breaker left open
    interval: 1m
    input_series:
      - {series: 'up{job="rowpost",instance="a"}', values: 1x70}
      - {series: 'up{job="rowpost",instance="b"}', values: 0x70}
      - {series: 'rowpost_source_up{job="rowpost",instance="a"}', values: 1x70}
      - {series: 'rowpost_config_last_reload_successful{job="rowpost",instance="a"}', values: 0x60 1x9}
      - {series: 'rowpost_breaker_state{job="rowpost",instance="a",queue="q",state="closed"}', values: 1x70}
      - {series: 'rowpost_breaker_state{job="rowpost",instance="b",queue="q",state="closed"}', values: 0x70}
      - {series: 'rowpost_queue_oldest_pending_seconds{job="rowpost",instance="a",queue="q"}', values: 2x70}
      - {series: 'rowpost_queue_paused{job="rowpost",instance="a",queue="q"}', values: 0x70}
      - {series: 'rowpost_queue_depth{job="rowpost",instance="a",queue="q",status="pending"}', values: 500x70}
      - {series: 'rowpost_queue_depth{job="rowpost",instance="a",queue="q",status="failed"}', values: 0x70}
      - {series: 'rowpost_queue_size_bytes{job="rowpost",instance="a",queue="q"}', values: 1e9x70}
      - {series: 'rowpost_queue_endpoints_failing{job="rowpost",instance="a",queue="q"}', values: 0x70}
      - {series: 'rowpost_queue_endpoints_disabled{job="rowpost",instance="a",queue="q"}', values: 4x70}
      - {series: 'rowpost_queue_awaiting_route{job="rowpost",instance="a",queue="q"}', values: 0x70}
      - {series: 'rowpost_problems{job="rowpost",instance="a",severity="notice"}', values: 1x70}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 65m, exp_samples: []}

  - name: everything wrong, and a paused queue's backlog is expected
    interval: 1m
    input_series:
      - {series: 'up{job="rowpost",instance="a"}', values: 0x70}
      - {series: 'rowpost_source_up{job="rowpost",instance="a"}', values: 0x70}
      - {series: 'rowpost_config_last_reload_successful{job="rowpost",instance="a"}', values: 1x30 0x39}
      - {series: 'rowpost_breaker_state{job="rowpost",instance="a",queue="q",state="closed"}', values: 0x70}
      - {series: 'rowpost_queue_oldest_pending_seconds{job="rowpost",instance="a",queue="q"}', values: 900x70}
      - {series: 'rowpost_queue_oldest_pending_seconds{job="rowpost",instance="b",queue="q"}', values: 900x70}
      - {series: 'rowpost_queue_oldest_pending_seconds{job="rowpost",instance="a",queue="paused"}', values: 900x70}
      - {series: 'rowpost_queue_paused{job="rowpost",instance="a",queue="paused"}', values: 1x70}
      - {series: 'rowpost_queue_depth{job="rowpost",instance="a",queue="q",status="failed"}', values: 3x70}
      - {series: 'rowpost_queue_size_bytes{job="rowpost",instance="a",queue="q"}', values: 2e10x70}
      - {series: 'rowpost_queue_endpoints_failing{job="rowpost",instance="a",queue="q"}', values: 2x70}
      - {series: 'rowpost_queue_endpoints_disabled{job="rowpost",instance="a",queue="q"}', values: 4x30 5x39}
      - {series: 'rowpost_queue_awaiting_route{job="rowpost",instance="a",queue="q"}', values: 9x70}
      - {series: 'rowpost_queue_awaiting_route{job="rowpost",instance="a",queue="routed"}', values: 1x60 0 1x9}
      - {series: 'rowpost_queue_endpoints_failing{job="rowpost",instance="a",queue="routed"}', values: 0x70}
      - {series: 'rowpost_problems{job="rowpost",instance="a",severity="error"}', values: 1x70}
    promql_expr_test:
      - expr: count by (alertname, queue) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="RowpostNoWorker"}', value: 1}
          - {labels: '{alertname="RowpostSourceUnreachable"}', value: 1}
          - {labels: '{alertname="RowpostReloadRefused"}', value: 1}
          - {labels: '{alertname="RowpostBacklogOld",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostSinkDown",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostFailedEvents",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostRouteDown",queue="routed"}', value: 1}
          - {labels: '{alertname="RowpostEndpointsFailing",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostEndpointDisabled",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostPaused",queue="paused"}', value: 1}
          - {labels: '{alertname="RowpostQueueLarge",queue="q"}', value: 1}
          - {labels: '{alertname="RowpostProblems"}', value: 1}
