# Slipway's services as separate containers on one machine, with monitoring. docs/operations.md has the steps.
# Each role has a login of its own, with the same password at Kafka and at the registry.
name: slipway

x-slipway: &slipway
  image: slipway:0.2.0
  build:
    context: ../..
    dockerfile: deploy/image/Containerfile
  pull_policy: build
  restart: unless-stopped
  stop_grace_period: 45s
  # They need their rights before they start, and should stop first.
  depends_on:
    kafka-acls: {condition: service_completed_successfully}
    schema-store: {condition: service_started}

x-settings: &settings
  SPRING_KAFKA_BOOTSTRAP_SERVERS: kafka:9092
  SPRING_KAFKA_SECURITY_PROTOCOL: SASL_PLAINTEXT
  SPRING_KAFKA_PROPERTIES_SASL_MECHANISM: PLAIN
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
      # The two without a login are on this container's own loopback.
      KAFKA_LISTENERS: SERVICES://:9092,READERS://:19092,CONTROLLER://localhost:9093,INNER://localhost:9094
      KAFKA_ADVERTISED_LISTENERS: SERVICES://kafka:9092,READERS://127.0.0.1:19092,INNER://localhost:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: SERVICES:SASL_PLAINTEXT,READERS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,INNER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_LISTENER_NAME_SERVICES_PLAIN_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        user_gateway="${GATEWAY_PASSWORD:?set it to a long random string}"
        user_orchestrator="${ORCHESTRATOR_PASSWORD:?set it to a long random string}"
        user_node="${NODE_PASSWORD:?set it to a long random string}"
        user_registry="${REGISTRY_PASSWORD:?set it to a long random string}"
        user_reader="${READER_PASSWORD:?set it to a long random string}";
      KAFKA_LISTENER_NAME_READERS_PLAIN_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        user_reader="${READER_PASSWORD}";
      KAFKA_AUTHORIZER_CLASS_NAME: org.apache.kafka.metadata.authorizer.StandardAuthorizer
      KAFKA_SUPER_USERS: User:ANONYMOUS;User:registry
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
    ports: ["127.0.0.1:19092:19092"]
    volumes: [kafka:/var/lib/kafka/data]

  # Gives each login the rights of its role, and ends.
  kafka-acls:
    image: apache/kafka:4.1.0
    network_mode: service:kafka
    environment:
      KAFKA_ACLS: /opt/kafka/bin/kafka-acls.sh
    entrypoint:
      - sh
      - -ec
      - for role in gateway orchestrator node reader; do sh /grant $$role User:$$role --bootstrap-server localhost:9094; done
    volumes: ["../kafka/grant:/grant:ro"]

  # Asks for the logins. The registry proper shares its network, and listens on that loopback alone.
  schema-registry:
    image: nginx:1.28-alpine
    restart: unless-stopped
    configs:
      - {source: registry-users, target: /etc/nginx/registry-users}
    ports: ["127.0.0.1:8081:8081"]
    volumes: ["./registry-proxy.conf:/etc/nginx/conf.d/default.conf:ro"]

  # Keeps its schemas in Kafka, so one volume holds both.
  schema-store:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    network_mode: service:schema-registry
    depends_on: [kafka]
    environment:
      SCHEMA_REGISTRY_HOST_NAME: 127.0.0.1
      SCHEMA_REGISTRY_LISTENERS: http://127.0.0.1:8082
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: SASL_PLAINTEXT://kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_SECURITY_PROTOCOL: SASL_PLAINTEXT
      SCHEMA_REGISTRY_KAFKASTORE_SASL_MECHANISM: PLAIN
      SCHEMA_REGISTRY_KAFKASTORE_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="registry" password="${REGISTRY_PASSWORD}";
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1

  gateway:
    <<: *slipway
    command: [gateway]
    environment:
      <<: *settings
      SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="gateway" password="${GATEWAY_PASSWORD}";
      SLIPWAY_SCHEMA_REGISTRY_USERNAME: gateway
      SLIPWAY_SCHEMA_REGISTRY_PASSWORD: ${GATEWAY_PASSWORD}
      SLIPWAY_GATEWAY_ADMIN_TOKEN: ${SLIPWAY_TOKEN:?set it to a long random string}
      SLIPWAY_NODE_CREDENTIAL: ${SLIPWAY_NODE_CREDENTIAL:?set it to a long random string}
    ports: ["127.0.0.1:7480:7480"]
    volumes: [gateway:/var/lib/slipway]

  orchestrator:
    <<: *slipway
    command: [orchestrator, --slipway.orchestrator.instance-id=only, --slipway.orchestrator.standby-replicas=0]
    environment:
      <<: *settings
      SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="orchestrator" password="${ORCHESTRATOR_PASSWORD}";
      SLIPWAY_SCHEMA_REGISTRY_USERNAME: orchestrator
      SLIPWAY_SCHEMA_REGISTRY_PASSWORD: ${ORCHESTRATOR_PASSWORD}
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
      SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="node" password="${NODE_PASSWORD}";
      SLIPWAY_SCHEMA_REGISTRY_USERNAME: node
      SLIPWAY_SCHEMA_REGISTRY_PASSWORD: ${NODE_PASSWORD}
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

configs:
  registry-users:
    content: |
      gateway:{PLAIN}${GATEWAY_PASSWORD}
      orchestrator:{PLAIN}${ORCHESTRATOR_PASSWORD}
      node:{PLAIN}${NODE_PASSWORD}
      reader:{PLAIN}${READER_PASSWORD}

secrets:
  metrics-token:
    environment: SLIPWAY_METRICS_TOKEN

volumes:
  kafka:
  gateway:
  orchestrator:
  node:
  prometheus:
