asyncapi: 3.1.0
info:
  title: Slipway's public topics
  version: "1"
  description: >-
    The status of deployments, environments, nodes and runs. Keys are UTF-8 strings, and values are Avro in the Confluent
    wire format. Read with `isolation.level=read_committed`. topics.md, beside this file, has the rules.
defaultContentType: application/vnd.apache.avro+binary

servers:
  kafka:
    host: "{bootstrapServer}"
    protocol: kafka
    description: Under `slipway up`, connection.json has the addresses of Kafka and of the schema registry.
    variables:
      bootstrapServer:
        description: A broker's host and port.

channels:
  deploymentStatus:
    address: slipway.deployment-status
    description: >-
      Each deployment as a whole, whenever it changes. The snapshot with `finishedAt` is its last. A tombstone means
      that it has been pruned from the history.
    bindings:
      kafka:
        partitions: 3
        topicConfiguration:
          cleanup.policy: [compact]
          max.message.bytes: 4259840
    messages:
      DeploymentStatus:
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            $ref: ./avro/DeploymentStatus.avsc
        bindings:
          kafka:
            key:
              type: string
              description: The deployment's ID.
            schemaIdLocation: payload
            schemaIdPayloadEncoding: confluent
            schemaLookupStrategy: TopicNameStrategy

  environmentStatus:
    address: slipway.environment-status
    description: >-
      Each environment as a whole, whenever it changes. A deleted one stays, with the status DELETED.
    bindings:
      kafka:
        partitions: 3
        topicConfiguration:
          cleanup.policy: [compact]
          max.message.bytes: 4259840
    messages:
      EnvironmentStatus:
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            $ref: ./avro/EnvironmentStatus.avsc
        bindings:
          kafka:
            key:
              type: string
              description: The environment's name.
            schemaIdLocation: payload
            schemaIdPayloadEncoding: confluent
            schemaLookupStrategy: TopicNameStrategy

  nodeStatus:
    address: slipway.node-status
    description: >-
      Each node as a whole, every 20 s and whenever it changes. A tombstone means that it has been
      forgotten.
    bindings:
      kafka:
        partitions: 1
        topicConfiguration:
          cleanup.policy: [compact]
          max.message.bytes: 4259840
    messages:
      NodeStatus:
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            $ref: ./avro/NodeStatus.avsc
        bindings:
          kafka:
            key:
              type: string
              description: The node's ID.
            schemaIdLocation: payload
            schemaIdPayloadEncoding: confluent
            schemaLookupStrategy: TopicNameStrategy

  runStatus:
    address: slipway.run-status
    description: >-
      Each run as a whole, whenever it changes. The snapshot with `finishedAt` is its last. A tombstone means that it
      has been pruned.
    bindings:
      kafka:
        partitions: 1
        topicConfiguration:
          cleanup.policy: [compact]
          max.message.bytes: 4259840
    messages:
      RunStatus:
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            $ref: ./avro/RunStatus.avsc
        bindings:
          kafka:
            key:
              type: string
              description: The run's ID.
            schemaIdLocation: payload
            schemaIdPayloadEncoding: confluent
            schemaLookupStrategy: TopicNameStrategy

  stageEvents:
    address: slipway.stage-events
    description: >-
      What nodes say of their instances, before the orchestrator has judged it. Events can come twice. For one node
      and generation, the highest `incarnation` and `sequence` of the latest `workerId` is the newest.
    bindings:
      kafka:
        partitions: 6
        topicConfiguration:
          cleanup.policy: [delete]
          retention.ms: 604800000
          max.message.bytes: 4259840
    messages:
      StageEvent:
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema:
            $ref: ./avro/StageEvent.avsc
        bindings:
          kafka:
            key:
              type: string
              description: The environment's name.
            schemaIdLocation: payload
            schemaIdPayloadEncoding: confluent
            schemaLookupStrategy: TopicNameStrategy

operations:
  publishDeploymentStatus:
    action: send
    channel:
      $ref: "#/channels/deploymentStatus"
  publishEnvironmentStatus:
    action: send
    channel:
      $ref: "#/channels/environmentStatus"
  publishNodeStatus:
    action: send
    channel:
      $ref: "#/channels/nodeStatus"
  publishRunStatus:
    action: send
    channel:
      $ref: "#/channels/runStatus"
  publishStageEvents:
    action: send
    channel:
      $ref: "#/channels/stageEvents"
