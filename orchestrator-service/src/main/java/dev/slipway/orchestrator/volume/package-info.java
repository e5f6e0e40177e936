/** What a plan has no use for, and its deletion. */
@NullMarked
package dev.slipway.orchestrator.volume;

import org.jspecify.annotations.NullMarked;
