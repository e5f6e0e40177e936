/** Runs a workload as a stack in OpenStack Heat. */
@NullMarked
package dev.slipway.node.driver.heat;

import org.jspecify.annotations.NullMarked;
