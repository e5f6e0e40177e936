# The frameworks' settings. The gateway's own, with their defaults, are in GatewaySettings.
spring:
  application.name: slipway-gateway
  jmx.enabled: false
  lifecycle.timeout-per-shutdown-phase: 10s
  mvc:
    formcontent.filter.enabled: false
    # Every wait has a shorter limit of its own.
    async.request-timeout: 10m
  servlet.multipart.enabled: false
  web.resources.add-mappings: false
  cloud:
    function.autodetect: false
    function.scan.enabled: false
    stream:
      default-binder: kafka
      # The publisher retries, and knows when it has succeeded.
      binding-retry-interval: 0
      default.producer:
        use-native-encoding: true
        header-mode: none
      bindings:
        requests.destination: slipway.requests
        heartbeats.destination: slipway.heartbeats
        tokens.destination: slipway.tokens
        audit.destination: slipway.audit
        usage.destination: slipway.usage
        notifications.destination: slipway.notifications
        status:
          destination: slipway.deployment-status,slipway.environment-status,slipway.node-status,slipway.run-status
          group: slipway.notifier
          consumer:
            multiplex: true
            use-native-decoding: true
            header-mode: none
            max-attempts: 1
      kafka:
        default.producer.sync: true
        bindings.status.consumer:
          start-offset: earliest
          configuration:
            isolation.level: read_committed
            allow.auto.create.topics: false
            # How soon another gateway sends in place of one that has died.
            session.timeout.ms: 10000
        binder:
          auto-create-topics: false
          required-acks: all
          producer-properties:
            enable.idempotence: true
            max.request.size: 4194304
            linger.ms: 0
            max.block.ms: 5000
            request.timeout.ms: 5000
            delivery.timeout.ms: 8000

server:
  port: 7480
  # Each open connection holds a buffer of this size.
  max-http-request-header-size: 16KB
  tomcat:
    accept-count: 1000
    # Also how long the reader of a stream may take nothing before it is cut off.
    connection-timeout: 60s

management:
  endpoint.health:
    probes.enabled: true
    group.readiness.include: readinessState, gateway
  health.binders.enabled: false

springdoc:
  api-docs.path: /v1/openapi.json
  paths-to-match: /v1/**
  writer-with-order-by-keys: true
  override-with-generic-response: false

logging.level:
  org.apache.kafka: warn
  org.springframework.kafka: warn
  org.springframework.web.servlet.PageNotFound: error
  org.springdoc: error

# Shows which deployment a line of text is about.
logging.pattern.correlation: "%replace(%X){'.+', '[$0] '}"
