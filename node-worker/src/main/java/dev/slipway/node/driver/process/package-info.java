/** Runs a workload as an ordinary process. */
@NullMarked
package dev.slipway.node.driver.process;

import org.jspecify.annotations.NullMarked;
