# Each alert, first quiet and then firing: promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="slipway-node", instance="a"}', values: 1x10 0x30}
      - {series: 'up{job="other", instance="b"}', values: 0x40}
    alert_rule_test:
      - {alertname: SlipwayTargetDown, eval_time: 11m}
      - alertname: SlipwayTargetDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, job: slipway-node, instance: a}
            exp_annotations:
              summary: a does not answer scrapes. Check the process and the scraper's token.

  - interval: 1m
    input_series:
      - {series: 'slipway_kafka_up{instance="a"}', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: SlipwayKafkaUnreachable, eval_time: 11m}
      - alertname: SlipwayKafkaUnreachable
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a cannot reach Kafka, and refuses deployments.

  - interval: 1m
    input_series:
      - {series: 'slipway_orchestrator_running{instance="a"}', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: SlipwayOrchestratorNotRunning, eval_time: 19m}
      - alertname: SlipwayOrchestratorNotRunning
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a is still restoring its state, or its Streams client has died.

  - interval: 1m
    input_series:
      - {series: 'slipway_unreached_request_age_seconds', values: 0x10 60+60x30}
    alert_rule_test:
      - {alertname: SlipwayRequestsNotRead, eval_time: 11m}
      - alertname: SlipwayRequestsNotRead
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No orchestrator is reading the deployments that were accepted.

  - interval: 1m
    input_series:
      - {series: 'slipway_consumer_lag_records{consumer="orchestrator", topic="slipway.requests"}', values: 6x10 5000x30}
    alert_rule_test:
      - {alertname: SlipwayConsumerBehind, eval_time: 14m}
      - alertname: SlipwayConsumerBehind
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, consumer: orchestrator, topic: slipway.requests}
            exp_annotations:
              summary: The orchestrator is behind on slipway.requests.

  - interval: 1m
    input_series:
      - {series: 'slipway_nodes{state="LOST"}', values: 0x10 1x30}
      - {series: 'slipway_nodes{state="ONLINE"}', values: 3x40}
    alert_rule_test:
      - {alertname: SlipwayNodeLost, eval_time: 11m}
      - alertname: SlipwayNodeLost
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A node is silent. `slipway nodes` says which.

  - interval: 1m
    input_series:
      - {series: 'slipway_environment_health{environment="shop", health="DOWN"}', values: 0x10 1x30}
      - {series: 'slipway_environment_health{environment="blog", health="DEGRADED"}', values: 0x10 1x30}
      - {series: 'slipway_node_disk_bytes{node="edge"}', values: 100x40}
      - {series: 'slipway_node_disk_free_bytes{node="edge"}', values: 50x10 4x30}
    alert_rule_test:
      - {alertname: SlipwayEnvironmentDown, eval_time: 14m}
      - alertname: SlipwayEnvironmentDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, environment: shop}
            exp_annotations:
              summary: The environment shop is down.
      - {alertname: SlipwayEnvironmentDegraded, eval_time: 19m}
      - alertname: SlipwayEnvironmentDegraded
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, environment: blog}
            exp_annotations:
              summary: The environment blog is degraded.
      - {alertname: SlipwayDiskNearlyFull, eval_time: 19m}
      - alertname: SlipwayDiskNearlyFull
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, node: edge}
            exp_annotations:
              summary: The disk of node edge is nearly full.

  - interval: 1m
    input_series:
      - {series: 'slipway_deployments_finished_total{outcome="FAILED"}', values: 0+1x10 13+3x30}
      - {series: 'slipway_deployments_finished_total{outcome="SUCCEEDED"}', values: 0+2x10 20x30}
    alert_rule_test:
      - {alertname: SlipwayDeploymentsFailing, eval_time: 10m}
      - alertname: SlipwayDeploymentsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More deployments have failed than succeeded in the last half hour.

  - interval: 1m
    input_series:
      - {series: 'slipway_deployments{state="QUEUED"}', values: 50x10 51x30}
    alert_rule_test:
      - {alertname: SlipwayQueueLong, eval_time: 24m}
      - alertname: SlipwayQueueLong
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than 50 deployments are waiting for their turn.

  - interval: 1m
    input_series:
      - {series: 'slipway_dead_letters_total', values: 4x10 5x30}
    alert_rule_test:
      - {alertname: SlipwayDeadLetters, eval_time: 10m}
      - alertname: SlipwayDeadLetters
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The orchestrator could not read or apply a record. `slipway dead-letters` says why.

  - interval: 1m
    input_series:
      - {series: 'slipway_http_requests_seconds_count{status="200"}', values: 0+100x40}
      - {series: 'slipway_http_requests_seconds_count{status="503"}', values: 0+1x10 60+50x30}
    alert_rule_test:
      - {alertname: SlipwayApiErrors, eval_time: 10m}
      - alertname: SlipwayApiErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than 5% of the API's answers are server errors.
