/** Shows admins the records that the orchestrator could not read or apply. */
@NullMarked
package dev.slipway.gateway.deadletter;

import org.jspecify.annotations.NullMarked;
