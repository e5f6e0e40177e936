/** Reads this node's assignments from Kafka and publishes what it has to say. */
@NullMarked
package dev.slipway.node.kafka;

import org.jspecify.annotations.NullMarked;
