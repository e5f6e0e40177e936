/** What a decision reads and what it gives: typed keys, immutable values, writes and messages. */
@NullMarked
package dev.slipway.orchestrator.state;

import org.jspecify.annotations.NullMarked;
