/** Deployments from their acceptance to their end. */
@NullMarked
package dev.slipway.orchestrator.deployment;

import org.jspecify.annotations.NullMarked;
