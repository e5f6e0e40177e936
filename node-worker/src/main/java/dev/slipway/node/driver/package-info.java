/** The seam for each kind of workload. */
@NullMarked
package dev.slipway.node.driver;

import org.jspecify.annotations.NullMarked;
