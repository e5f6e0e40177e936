# Two gateways and two orchestrators. docs/operations.md says which Secrets they need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: slipway
resources: [namespace.yaml, gateway.yaml, orchestrator.yaml]

images:
  - {name: slipway, newName: registry.example/slipway, newTag: 0.2.0}

configMapGenerator:
  - name: slipway
    literals:
      - KAFKA_SERVERS=kafka-1.example:9093,kafka-2.example:9093,kafka-3.example:9093
      - REGISTRY_URL=https://schemas.example
      - CA_FILE=/etc/slipway/ca.pem
      - SPRING_CONFIG_IMPORT=/opt/slipway/deploy/kafka/secured.yaml
      - SLIPWAY_TOPICS_REPLICAS=3
      # The other half is for RocksDB and the JVM itself.
      - SLIPWAY_JAVA_OPTS=-XX:MaxRAMPercentage=50
      - LOGGING_STRUCTURED_FORMAT_CONSOLE=logstash
