/** An environment as it is stored, and the one applier that changes its instances and volumes. */
@NullMarked
package dev.slipway.orchestrator.environment;

import org.jspecify.annotations.NullMarked;
