# Slipway's services as separate containers on one machine, with monitoring. docs/operations.md has the steps.
# Kafka and the registry ask for no credentials here, so their ports are not published.
name: slipway

x-slipway: &slipway
  image: slipway:0.1.0
  build:
    context: ../..
    dockerfile: deploy/image/Containerfile
  pull_policy: build
  restart: unless-stopped
  stop_grace_period: 45s
  # They start in any order, but should stop first.
  depends_on: [kafka, schema-registry]

x-settings: &settings
  SPRING_KAFKA_BOOTSTRAP_SERVERS: kafka:9092
  SLIPWAY_SCHEMA_REGISTRY_URL: http://schema-registry:8081
  SLIPWAY_JAVA_OPTS: -Xmx512m

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    stop_grace_period: 45s
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With no replica to rely on, the broker flushes before it acknowledges.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: [kafka:/var/lib/kafka/data]

  # Keeps its schemas in Kafka, so one volume holds both.
  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    depends_on: [kafka]
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1

  gateway:
    <<: *slipway
    command: [gateway]
    environment:
      <<: *settings
      SLIPWAY_GATEWAY_ADMIN_TOKEN: ${SLIPWAY_TOKEN:?set it to a long random string}
      SLIPWAY_NODE_CREDENTIAL: ${SLIPWAY_NODE_CREDENTIAL:?set it to a long random string}
    ports: ["127.0.0.1:7480:7480"]
    volumes: [gateway:/var/lib/slipway]

  orchestrator:
    <<: *slipway
    command: [orchestrator, --slipway.orchestrator.instance-id=only, --slipway.orchestrator.standby-replicas=0]
    environment: *settings
    volumes: [orchestrator:/var/lib/slipway]

  # For trying things out: it runs only processes, and they end with its container.
  node:
    <<: *slipway
    init: true
    command:
      - node
      - --id=local
      - --slipway.node.gateway-url=http://gateway:7480
      - --slipway.node.allow-processes=true
      - --slipway.node.allow-containers=false
      - --slipway.node.stop-workloads-on-exit=true
      - --slipway.node.listen-host=0.0.0.0
      - --slipway.node.ports.from=20000
      - --slipway.node.ports.to=20019
      - --slipway.node.monitor.host=0.0.0.0
      - --slipway.node.monitor.port=7482
    environment:
      <<: *settings
      SLIPWAY_NODE_CREDENTIAL: ${SLIPWAY_NODE_CREDENTIAL:?set it to a long random string}
    ports: ["127.0.0.1:20000-20019:20000-20019"]
    volumes: [node:/var/lib/slipway]

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    secrets: [metrics-token]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../grafana/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/slipway.json
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/slipway.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/slipway.yaml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/slipway.json:ro
    ports: ["127.0.0.1:3000:3000"]

secrets:
  metrics-token:
    environment: SLIPWAY_METRICS_TOKEN

volumes:
  kafka:
  gateway:
  orchestrator:
  node:
  prometheus:
