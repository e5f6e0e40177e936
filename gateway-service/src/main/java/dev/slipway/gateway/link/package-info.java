/** The gateway's end of the link. It relays between one node and Kafka, and decides nothing. */
@NullMarked
package dev.slipway.gateway.link;

import org.jspecify.annotations.NullMarked;
