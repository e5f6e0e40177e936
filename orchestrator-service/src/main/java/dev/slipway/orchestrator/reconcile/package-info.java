/** Compares instances with what should be, and returns the actions that are safe now. Nothing here changes anything. */
@NullMarked
package dev.slipway.orchestrator.reconcile;

import org.jspecify.annotations.NullMarked;
