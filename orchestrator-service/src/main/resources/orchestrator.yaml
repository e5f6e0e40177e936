server:
  port: 7481

spring:
  application:
    name: slipway-orchestrator
  main:
    banner-mode: off
  cloud:
    function:
      definition: orchestrate
      scan:
        enabled: false
    stream:
      bindings:
        orchestrate-in-0:
          destination: slipway.requests,slipway.stage-events,slipway.fleet-changes
          consumer:
            multiplex: true
        orchestrate-in-1:
          destination: slipway.heartbeats
      kafka:
        streams:
          binder:
            # Names the consumer group and the changelog topics, so it never changes.
            application-id: slipway.orchestrator
            auto-create-topics: false
            configuration:
              processing.guarantee: exactly_once_v2
              # Records are taken in the order of their times, also those that have yet to be fetched. So no request
              # overtakes the return of a node, and no echo a stage event. No input waits for a record that is not there.
              max.task.idle.ms: 0
              # Only for records that sent nothing. GroupCommit commits the rest.
              commit.interval.ms: 300000
              producer.transaction.timeout.ms: 10000
              # A record ends a poll at once, so this only bounds how late a timer fires.
              poll.ms: 100
              # A broker that hangs has been replaced by then.
              request.timeout.ms: 10000
              # With replicas, a transaction often has to wait a moment for the end of the one before it.
              producer.retry.backoff.ms: 5
              # Nobody sees a record before the commit, which sends at once. Until then, batches may as well fill.
              producer.linger.ms: 100
              producer.batch.size: 131072
              # A second request would only be refused for as long as the first one is.
              producer.max.in.flight.requests.per.connection: 1
              producer.max.request.size: 4259840
              # Most of a fail-over. It is the least that a broker allows by default.
              consumer.session.timeout.ms: 6000
              consumer.heartbeat.interval.ms: 1000

management:
  health:
    binders:
      enabled: false
  endpoint:
    health:
      probes:
        enabled: true
      group:
        liveness:
          include: livenessState,streamsAlive
        readiness:
          include: readinessState,streamsRunning
          # Names the partitions that are stuck.
          show-details: always

# Shows which deployment a line of text is about.
logging.pattern.correlation: "%replace(%X){'.+', '[$0] '}"

# Where the services share their settings, as in a standalone server, a limit has to be raised only once.
slipway.orchestrator:
  max-queued-deployments: ${slipway.gateway.limits.queued-deployments:100}
  max-open-sessions: ${slipway.gateway.limits.open-sessions:50}
  max-workloads: ${slipway.gateway.limits.workloads:200}
  max-instances: ${slipway.gateway.limits.instances:5000}
