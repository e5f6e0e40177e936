/** What a decision reads, and the writes and messages that it returns instead of making them. */
@NullMarked
package dev.slipway.orchestrator.state;

import org.jspecify.annotations.NullMarked;
