/** Asks a workload whether it is up. */
@NullMarked
package dev.slipway.node.health;

import org.jspecify.annotations.NullMarked;
