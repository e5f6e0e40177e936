# Prometheus alert rules. They expect scrape jobs whose names start with "slipway"; see docs/monitoring.md.
# Every gateway reports the whole cluster, hence the max() around its gauges.
groups:
  - name: slipway
    rules:
      - alert: SlipwayTargetDown
        expr: up{job=~"slipway.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes. Check the process and the scraper's token."

      - alert: SlipwayKafkaUnreachable
        expr: slipway_kafka_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Kafka, and refuses deployments."

      - alert: SlipwayOrchestratorNotRunning
        expr: slipway_orchestrator_running == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is still restoring its state, or its Streams client has died."

      - alert: SlipwayRequestsNotRead
        expr: max(slipway_unreached_request_age_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No orchestrator is reading the deployments that were accepted.

      - alert: SlipwayConsumerBehind
        expr: max by (consumer, topic) (slipway_consumer_lag_records) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.consumer }} is behind on {{ $labels.topic }}."

      - alert: SlipwayNodeLost
        expr: max(slipway_nodes{state=~"LOST|UNKNOWN"}) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A node is silent. `slipway nodes` says which.

      - alert: SlipwayEnvironmentDown
        expr: max by (environment) (slipway_environment_health{health="DOWN"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The environment {{ $labels.environment }} is down.

      - alert: SlipwayEnvironmentDegraded
        expr: max by (environment) (slipway_environment_health{health="DEGRADED"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The environment {{ $labels.environment }} is degraded.

      - alert: SlipwayDiskNearlyFull
        expr: max by (node) (slipway_node_disk_free_bytes / slipway_node_disk_bytes) < 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The disk of node {{ $labels.node }} is nearly full.

      - alert: SlipwayDeploymentsFailing
        expr: >-
          sum(increase(slipway_deployments_finished_total{outcome="FAILED"}[30m])) >= 3
          and sum(increase(slipway_deployments_finished_total{outcome="FAILED"}[30m]))
          > sum(increase(slipway_deployments_finished_total{outcome="SUCCEEDED"}[30m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More deployments have failed than succeeded in the last half hour.

      - alert: SlipwayQueueLong
        expr: max(slipway_deployments{state="QUEUED"}) > 50
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 50 deployments are waiting for their turn.

      - alert: SlipwayDeadLetters
        expr: sum(increase(slipway_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The orchestrator could not read or apply a record. `slipway dead-letters` says why.

      - alert: SlipwayApiErrors
        expr: >-
          sum(rate(slipway_http_requests_seconds_count{status=~"5.."}[5m]))
          / sum(rate(slipway_http_requests_seconds_count[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the API's answers are server errors.
