package dev.slipway.schemas.topic;

/** How many brokers hold a partition, and how many of them must have a record before it is acknowledged. */
public record Replication(int replicas, int minInsyncReplicas) {}
