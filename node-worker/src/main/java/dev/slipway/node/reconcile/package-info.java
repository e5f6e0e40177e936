/** Takes each generation from its assignment to running, keeps it so, and removes it. */
@NullMarked
package dev.slipway.node.reconcile;

import org.jspecify.annotations.NullMarked;
