spring:
  application:
    name: slipway-node
  main:
    banner-mode: "off"
  cloud:
    stream:
      default-binder: kafka
      # The publisher tries again by itself, and must hear that a binding failed.
      binding-retry-interval: 0
      function:
        autodetect: false
      bindings:
        # One producer serves all of a node's topics: each message names its own.
        reports:
          destination: slipway.stage-events
          producer:
            use-native-encoding: true
            header-mode: none
      kafka:
        binder:
          auto-create-topics: false
          required-acks: all
        bindings:
          reports:
            producer:
              use-topic-header: true
              close-timeout: 1
              configuration:
                acks: all
                enable.idempotence: true
                linger.ms: 0
                max.request.size: 4259840
                buffer.memory: 8388608
                max.block.ms: 5000
                request.timeout.ms: 10000
                delivery.timeout.ms: 15000
    function:
      scan:
        enabled: false

logging:
  level:
    org.apache.kafka: warn
    org.springframework.integration: warn
    org.springframework.kafka.support.LoggingProducerListener: "off"

# Shows which deployment a line of text is about.
logging.pattern.correlation: "%replace(%X){'.+', '[$0] '}"
