/** Hands requests to the orchestrator, once for each idempotency key. */
@NullMarked
package dev.slipway.gateway.request;

import org.jspecify.annotations.NullMarked;
