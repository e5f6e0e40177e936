/** The node's end of the link: one outbound connection to a gateway, in place of Kafka and the registry. */
@NullMarked
package dev.slipway.node.link;

import org.jspecify.annotations.NullMarked;
