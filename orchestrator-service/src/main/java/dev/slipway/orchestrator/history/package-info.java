/** Versions and finished deployments, and their pruning. */
@NullMarked
package dev.slipway.orchestrator.history;

import org.jspecify.annotations.NullMarked;
