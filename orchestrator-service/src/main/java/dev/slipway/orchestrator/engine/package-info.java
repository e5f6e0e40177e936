/** The way in: from one input to one decision. */
@NullMarked
package dev.slipway.orchestrator.engine;

import org.jspecify.annotations.NullMarked;
