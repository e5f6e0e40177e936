/** What users and gateways are told: rows, health, snapshots and events. */
@NullMarked
package dev.slipway.orchestrator.projection;

import org.jspecify.annotations.NullMarked;
