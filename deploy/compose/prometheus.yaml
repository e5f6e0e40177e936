global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: slipway-gateway
    metrics_path: /actuator/prometheus
    authorization: {credentials_file: /run/secrets/metrics-token}
    static_configs: [{targets: ["gateway:7480"]}]
  - job_name: slipway-orchestrator
    metrics_path: /actuator/prometheus
    static_configs: [{targets: ["orchestrator:7481"]}]
  - job_name: slipway-node
    metrics_path: /actuator/prometheus
    static_configs: [{targets: ["node:7482"]}]
