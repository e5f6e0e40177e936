/** An environment's queue, status, versions and sessions. */
@NullMarked
package dev.slipway.orchestrator.environment;

import org.jspecify.annotations.NullMarked;
