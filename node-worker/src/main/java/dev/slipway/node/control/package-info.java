/** The worker's one way to the control plane, whether that is Kafka or a link. */
@NullMarked
package dev.slipway.node.control;

import org.jspecify.annotations.NullMarked;
