/** Ships what workloads print, and what the node did for them, to the logs topic. */
@NullMarked
package dev.slipway.node.output;

import org.jspecify.annotations.NullMarked;
