/** Starts programs that outlive the worker, finds them again, and stops them with all their descendants. */
@NullMarked
package dev.slipway.node.driver.detached;

import org.jspecify.annotations.NullMarked;
