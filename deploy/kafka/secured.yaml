# Settings for any service whose Kafka wants TLS and SCRAM, and whose registry wants TLS and a password.
# Name this file in SPRING_CONFIG_IMPORT, and set the variables that it uses.
spring:
  ssl.bundle.pem.cluster.truststore.certificate: file:${CA_FILE}
  kafka:
    bootstrap-servers: ${KAFKA_SERVERS}
    security.protocol: SASL_SSL
    ssl.bundle: cluster
    properties:
      sasl.mechanism: SCRAM-SHA-512
      sasl.jaas.config: >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="${KAFKA_USERNAME}" password="${KAFKA_PASSWORD}";

slipway.schema-registry:
  url: ${REGISTRY_URL}
  ssl-bundle: cluster
  username: ${REGISTRY_USERNAME}
  password: ${REGISTRY_PASSWORD}
