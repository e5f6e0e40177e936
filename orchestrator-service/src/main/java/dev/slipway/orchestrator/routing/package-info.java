/** What each node's proxy serves, what it says of that, and what its counts say of a canary. */
@NullMarked
package dev.slipway.orchestrator.routing;

import org.jspecify.annotations.NullMarked;
