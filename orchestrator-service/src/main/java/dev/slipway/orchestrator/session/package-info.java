/** Drafts of plans, and how they merge with what has been deployed meanwhile. */
@NullMarked
package dev.slipway.orchestrator.session;

import org.jspecify.annotations.NullMarked;
