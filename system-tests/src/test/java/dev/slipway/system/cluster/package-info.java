/** The services as separate processes on a secured Kafka, and the files in {@code deploy} that set that up. */
package dev.slipway.system.cluster;
