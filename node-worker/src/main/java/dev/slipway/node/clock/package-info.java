/** The time by which the worker gives up on others. */
@NullMarked
package dev.slipway.node.clock;

import org.jspecify.annotations.NullMarked;
