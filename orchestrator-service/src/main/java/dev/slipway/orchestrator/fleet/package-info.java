/** Which nodes there are, and which of them are alive. */
@NullMarked
package dev.slipway.orchestrator.fleet;

import org.jspecify.annotations.NullMarked;
