/** Runs: one-off commands and scheduled jobs, which make no version and change no status. */
@NullMarked
package dev.slipway.orchestrator.run;

import org.jspecify.annotations.NullMarked;
