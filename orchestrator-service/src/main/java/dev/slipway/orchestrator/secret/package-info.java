/** An environment's secrets. */
@NullMarked
package dev.slipway.orchestrator.secret;

import org.jspecify.annotations.NullMarked;
